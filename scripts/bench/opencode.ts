// The bridge inside the real OpenCodes, against the same OpenCode with no plugin.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Case, type OpenCode, OPENCODES, openStage, type Replier, runPrompt, type Stage } from "../harness/mod.ts";
import { compare, type Job } from "./measure.ts";
import { hooks, library, QUICK_HOOK } from "./setups.ts";

/** Gives the milliseconds from the start of the host to each request of the turn. */
async function requestTimes(stage: Stage, calls: number, hookRuns: number): Promise<number[]> {
  const record = join(stage.dirs.out, "ran");
  writeFileSync(record, "");
  stage.model.requests.length = 0;
  const run = await runPrompt(stage, "go");
  const requests = stage.model.requests.filter(({ lane }) => lane === "main");
  assert.equal(requests.length, calls + 1, `The turn ended early:\n${run.stderr}`);
  assert.equal(readFileSync(record, "utf8").split("\n").length - 1, hookRuns, "Hooks did not run");
  return requests.map(({ at }) => at - run.started);
}

/** Times a turn of `calls` shell calls, each with a hook before and after. `figure` picks from its request times. */
function turn(host: OpenCode, calls: number, figure: (times: number[]) => number): Job {
  const model: Replier = (_, count) =>
    count > calls ? { text: "done" } : { tool: "Bash", input: { command: `echo ${count}` } };
  const spec: Case = {
    files: { ...library(10), ...hooks("Bash", [QUICK_HOOK], ["PreToolUse", "PostToolUse"]) },
    model,
  };
  return async ({ built, runs }) => {
    await using bare = await openStage(spec, host, { plugins: [] });
    await using bridged = await openStage(spec, host, { plugins: [pathToFileURL(built).href] });
    const time = (stage: Stage, hookRuns: number) => async () => figure(await requestTimes(stage, calls, hookRuns));
    return [{ against: "no plugin", unit: "ms", ...await compare(runs, time(bare, 0), time(bridged, calls * 2)) }];
  };
}

/** The jobs by name. */
export const OPENCODE_JOBS: Record<string, Job> = Object.fromEntries(OPENCODES.flatMap((host) => [
  [`${host}-first-request`, turn(host, 0, (times) => times[0]!)],
  [`${host}-50-calls`, turn(host, 50, (times) => times.at(-1)! - times[0]!)],
]));
