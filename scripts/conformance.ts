// Runs acceptance cases on a real host. Without --plugin, it loads a new build of the sources.
// Usage: deno task conformance [--host opencode|opencode2|claude]... [--wire anthropic|chat|responses|gemini]...
//          [--jobs N] [--retry] [--keep] [--record] [--plugin SPEC] [PATH]...
import { existsSync, writeFileSync } from "node:fs";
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
  HOSTS,
  judgeCase,
  knownDifferences,
  oneOf,
  OPENCODES,
  PROGRAMS,
  provideAll,
  RECORD,
  recordedRuns,
  type Verdict,
  type Wire,
  WIRES,
} from "./harness/mod.ts";
import { finish, type Tally } from "./test/steps.ts";

const { values: flags, positionals: paths } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    host: { type: "string", multiple: true, default: [...OPENCODES] },
    jobs: { type: "string", default: "1" },
    keep: { type: "boolean" },
    plugin: { type: "string", multiple: true },
    record: { type: "boolean" },
    retry: { type: "boolean" },
    wire: { type: "string", multiple: true, default: ["anthropic"] },
  },
});

const LABELS = { passed: "ok     ", differs: "differs", failed: "FAIL   ", skipped: "skipped" };

function print(label: string, { name, kept, notes, cautions = [] }: Verdict): void {
  console.log([label, name, kept].filter(Boolean).join(" "));
  for (const note of [...notes, ...cautions.map((caution) => `caution: ${caution}`)]) console.log(`        ${note}`);
}

async function runAll(files: string[], host: Host, wire: Wire, plugins: string[]): Promise<Verdict[]> {
  // The usual run leaves no case out: one that names a wire gets it.
  const options = { plugins, keep: flags.keep, wire: wire === "anthropic" ? undefined : wire };
  const queue = files.values();
  const verdicts: Verdict[] = [];
  async function work(): Promise<void> {
    for (const file of queue) {
      let verdict = await judgeCase(file, host, options);
      if (verdict.status === "failed" && flags.retry) {
        print("retrying", verdict);
        verdict = { ...await judgeCase(file, host, options), retried: true };
      }
      verdicts.push(verdict);
      print(LABELS[verdict.status], verdict);
    }
  }
  await Promise.all(Array.from({ length: Number(flags.jobs) }, work));
  return verdicts.sort((a, b) => a.name < b.name ? -1 : 1);
}

/** Prints one run's totals, and names the cases that need a look. */
function summarise(title: string, verdicts: Verdict[]): Tally {
  const having = (status: Verdict["status"]) => verdicts.filter((verdict) => verdict.status === status);
  const [passed, failed, differs, skipped] = [having("passed"), having("failed"), having("differs"), having("skipped")];
  const others = `${differs.length} known to differ, ${skipped.length} skipped`;
  console.log(`${title}: ${passed.length} passed, ${failed.length} failed, ${others}`);
  for (const { name, retried } of passed) if (retried) console.log(`  passed only when retried: ${name}`);
  for (const { name } of failed) console.log(`  failed: ${name}`);
  return { passed: passed.length, failed: failed.length, skipped: differs.length + skipped.length };
}

/** Replaces the results of one host on one wire, and keeps the others. With paths, it renews only those cases. */
function record(host: Host, wire: Wire, verdicts: Verdict[]): void {
  const runs = recordedRuns();
  const [version, earlier] = [PROGRAMS[host].version, runs[host]?.[wire]];
  if (paths.length && earlier?.version !== version) throw new Error(`Record a run of every case on ${version} first`);
  const renewed = Object.fromEntries(verdicts.map(({ name, status }) => [name, status]));
  const cases = paths.length ? { ...earlier?.cases, ...renewed } : renewed;
  (runs[host] ??= {})[wire] = { version, platform: Deno.build.os, cases };
  writeFileSync(RECORD, JSON.stringify(runs, null, 2) + "\n");
}

const hosts = flags.host.map((name) => oneOf("host", name, HOSTS));
const wires = flags.wire.map((name) => oneOf("wire", name, WIRES));
const files = findCases(paths.length ? paths.map((path) => resolve(CALLED_FROM, path)) : [CASES]);
const stale = knownDifferences().find((entry) =>
  !existsSync(join(CASES, `${entry.case}.json`)) || !HOSTS.includes(entry.host)
);
if (stale) throw new Error(`A known difference names no case or no host: ${JSON.stringify(stale)}`);
if (!files.length) throw new Error(`No cases in "${paths}"`);
if (!(Number(flags.jobs) >= 1)) throw new Error(`--jobs takes a number from 1 up, not "${flags.jobs}"`);
if (hosts.includes("claude") && wires.some((wire) => wire !== "anthropic")) {
  throw new Error("Claude Code speaks only --wire anthropic");
}

provideAll(hosts);
goOffline();
const plugins = flags.plugin ?? [pathToFileURL(await temporaryBuild()).href];
const tallies: Tally[] = [];
for (const host of hosts) {
  for (const wire of wires) {
    const verdicts = await runAll(files, host, wire, plugins);
    tallies.push(summarise(`${host} ${PROGRAMS[host].version}, ${wire} wire`, verdicts));
    if (flags.record) record(host, wire, verdicts);
  }
}
finish(tallies);
