import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { offline, removeFolder, ROOT, temporaryFolder } from "../harness/mod.ts";

/** How many checks or tests ended in each way. */
export interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

/** Runs a Deno subcommand as one check. Its output is shown only if it fails. */
export function check(name: string, args: string[]): Tally {
  const { status, stdout, stderr } = spawnSync(Deno.execPath(), args, { cwd: ROOT, encoding: "utf8" });
  console.log(status === 0 ? `ok   ${name}` : `FAIL ${name}: deno ${args.join(" ")}\n${stdout}${stderr}`);
  return { passed: Number(status === 0), failed: Number(status !== 0), skipped: 0 };
}

/** Runs `deno test` with no network, and counts its tests. */
export function runTests(args: string[]): Tally {
  const folder = temporaryFolder("report");
  const report = join(folder, "junit.xml");
  const [program, ...rest] = offline([Deno.execPath(), "test", "-A", `--junit-path=${report}`, ...args]);
  const { status } = spawnSync(program!, rest, { cwd: ROOT, stdio: "inherit" });
  const tests = existsSync(report) ? readFileSync(report, "utf8").split("<testcase ").slice(1) : [];
  removeFolder(folder);
  const failed = tests.filter((test) => /<(failure|error)\b/.test(test)).length;
  const skipped = tests.filter((test) => test.includes("<skipped")).length;
  // A test file that does not load fails the run and is in no report.
  return { passed: tests.length - failed - skipped, failed: failed || Number(status !== 0), skipped };
}

/** Prints the closing line and exits. */
export function finish(tallies: Tally[]): never {
  const sum = (key: keyof Tally) => tallies.reduce((total, tally) => total + tally[key], 0);
  console.log(`${sum("passed")} passed, ${sum("failed")} failed${sum("skipped") ? `, ${sum("skipped")} skipped` : ""}`);
  Deno.exit(sum("failed") ? 1 : 0);
}
