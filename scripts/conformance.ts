// Runs acceptance cases on a real host. Without --plugin, it loads a new build of the sources.
// Usage: deno task conformance [--host opencode|opencode2|claude]... [--jobs N] [--keep] [--record] [--plugin SPEC] [PATH]...
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { temporaryBuild } from "./harness/build.ts";
import {
  CALLED_FROM,
  CASES,
  findCases,
  goOffline,
  type Host,
  hostNamed,
  HOSTS,
  judgeCase,
  knownDifferences,
  OPENCODES,
  PROGRAMS,
  provideAll,
  ROOT,
  type Verdict,
} from "./harness/mod.ts";

const { values: flags, positionals: paths } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    host: { type: "string", multiple: true, default: [...OPENCODES] },
    jobs: { type: "string", default: "1" },
    keep: { type: "boolean" },
    plugin: { type: "string", multiple: true },
    record: { type: "boolean" },
  },
});

const RECORD = join(ROOT, "fixtures/conformance.json");
const LABELS = { passed: "ok     ", differs: "differs", failed: "FAIL   ", skipped: "skipped" };

async function runAll(files: string[], host: Host, plugins: string[]): Promise<Verdict[]> {
  const queue = files.values();
  const verdicts: Verdict[] = [];
  async function work(): Promise<void> {
    for (const file of queue) {
      const verdict = await judgeCase(file, host, { plugins, keep: flags.keep });
      verdicts.push(verdict);
      console.log([LABELS[verdict.status], verdict.name, verdict.kept].filter(Boolean).join(" "));
      for (const note of verdict.notes) console.log(`        ${note}`);
    }
  }
  await Promise.all(Array.from({ length: Number(flags.jobs) }, work));
  return verdicts.sort((a, b) => a.name < b.name ? -1 : 1);
}

/** Replaces one host's results and keeps the others'. */
function record(host: Host, verdicts: Verdict[]): void {
  const earlier = existsSync(RECORD) ? JSON.parse(readFileSync(RECORD, "utf8")) : {};
  const cases = Object.fromEntries(verdicts.map(({ name, status }) => [name, status]));
  const results = { version: PROGRAMS[host].version, platform: Deno.build.os, cases };
  writeFileSync(RECORD, JSON.stringify({ ...earlier, [host]: results }, null, 2) + "\n");
}

const hosts = flags.host.map((name) => hostNamed(name, HOSTS));
const files = findCases(paths.length ? paths.map((path) => resolve(CALLED_FROM, path)) : [CASES]);
const stale = knownDifferences().find((entry) =>
  !existsSync(join(CASES, `${entry.case}.json`)) || !HOSTS.includes(entry.host)
);
if (stale) throw new Error(`A known difference names no case or no host: ${JSON.stringify(stale)}`);
if (!files.length) throw new Error(`No cases in "${paths}"`);
if (!(Number(flags.jobs) >= 1)) throw new Error(`--jobs takes a number from 1 up, not "${flags.jobs}"`);
if (flags.record && paths.length) throw new Error("--record runs every case, so it takes no paths");

provideAll(hosts);
goOffline();
const plugins = flags.plugin ?? [pathToFileURL(await temporaryBuild()).href];
for (const host of hosts) {
  const verdicts = await runAll(files, host, plugins);
  const count = (status: Verdict["status"]) => verdicts.filter((verdict) => verdict.status === status).length;
  const others = `${count("differs")} known to differ, ${count("skipped")} skipped`;
  console.log(`${host} ${PROGRAMS[host].version}: ${count("passed")} passed, ${count("failed")} failed, ${others}`);
  if (flags.record) record(host, verdicts);
  if (count("failed")) Deno.exitCode = 1;
}
