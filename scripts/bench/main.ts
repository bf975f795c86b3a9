// Times a new build against baselines taken in the same run. A name picks each job that starts with it.
// Usage: deno task bench [--runs N] [NAME]...
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { temporaryBuild } from "../harness/build.ts";
import { goOffline, OPENCODES, provideAll } from "../harness/mod.ts";
import { DOCTOR_JOBS } from "./doctor.ts";
import type { Job, Row } from "./measure.ts";
import { OPENCODE_JOBS } from "./opencode.ts";
import { PLUGIN_JOBS } from "./plugin.ts";
import { WEIGHT_JOBS } from "./weight.ts";

/** A script that prints its own results. */
function script(file: string): Job {
  return () => {
    console.log();
    const { status } = spawnSync(Deno.execPath(), ["run", "-A", join(import.meta.dirname!, file)], {
      stdio: "inherit",
    });
    return status === 0 ? Promise.resolve([]) : Promise.reject(new Error(`Script "${file}" failed`));
  };
}

const JOBS: Record<string, Job> = {
  ...WEIGHT_JOBS,
  ...PLUGIN_JOBS,
  ...OPENCODE_JOBS,
  ...DOCTOR_JOBS,
  permissions: script("permissions.ts"),
  companion: script("companion.ts"),
};

const WIDTHS = [29, 14, 13, 13, 7];

function printLine(...cells: string[]): void {
  console.log(cells.map((cell, index) => cell.padEnd(WIDTHS[index] ?? 0)).join("").trimEnd());
}

function printRow(name: string, { against, unit, baseline, ours, target = "" }: Row): void {
  const round = (value: number) => String(Number(value.toPrecision(3)));
  printLine(name, against, `${round(baseline)} ${unit}`, `${round(ours)} ${unit}`, round(ours / baseline), target);
}

const { values: flags, positionals: wanted } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { runs: { type: "string", default: "9" } },
});
const picks = (word: string, name: string) => `${name}-`.startsWith(`${word}-`);
const unknown = wanted.find((word) => !Object.keys(JOBS).some((name) => picks(word, name)));
if (unknown) throw new Error(`Unknown job "${unknown}": use ${Object.keys(JOBS).join(", ")}`);
if (!(Number(flags.runs) >= 1)) throw new Error(`--runs takes a number from 1 up, not "${flags.runs}"`);

provideAll([...OPENCODES, "claude", "bun"]);
goOffline();
const bench = { built: await temporaryBuild(), runs: Number(flags.runs) };
printLine("job", "against", "baseline", "ours", "ratio", "target");
for (const [name, job] of Object.entries(JOBS)) {
  if (wanted.length && !wanted.some((word) => picks(word, name))) continue;
  try {
    for (const row of await job(bench)) printRow(row.on ? `${name} ${row.on}` : name, row);
  } catch (error) {
    console.error(`${name} failed: ${error}`);
    Deno.exitCode = 1;
  }
}
