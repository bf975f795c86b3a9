import { describeHook, summarizeRun } from "../hooks/mod.ts";
import type { Bridge } from "./state.ts";

/** What `/claude-bridge` shows: the doctor's summary, and the latest hook runs. */
export function statusReport({ recentRuns }: Bridge): string {
  const runs = recentRuns.slice(-10).map((run) =>
    `  ${run.event}  ${summarizeRun(run)}  ${run.ms} ms  ${describeHook(run.hook)}`
  );
  return [runs.length > 0 ? "Latest hook runs:" : "No hook has run yet.", ...runs].join("\n");
}
