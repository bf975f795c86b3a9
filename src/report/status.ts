import type { Bridge } from "../bridge/state.ts";
import { summarizeRun } from "../hooks/mod.ts";
import { createReport, hookTitle, reportText, shortener } from "./mod.ts";

const SHOWN_RUNS = 10;

/** What `/claude-bridge` shows: the doctor's summary, and the latest hook runs. */
export function statusReport({ runtime, setup, catalogue, host, options, recentRuns }: Bridge): string {
  const report = createReport({ runtime, setup, catalogue, version: host.version, memory: options.memory });
  const short = shortener(setup.places);
  const runs = recentRuns.slice(-SHOWN_RUNS)
    .map((run) => `  ${short(hookTitle(run.hook))}  ${summarizeRun(run)}, ${run.ms} ms`);
  return [
    reportText(report, { home: runtime.home, extent: "problems" }),
    "",
    runs.length > 0 ? "Latest hook runs:" : "No hook has run yet.",
    ...runs,
  ].join("\n");
}
