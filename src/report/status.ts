import { type HookRun, summarizeRun } from "../hooks/mod.ts";
import { createReport } from "./report.ts";
import { reportText } from "./text.ts";
import type { Examined } from "./types.ts";
import { hookTitle, shortener } from "./words.ts";

const SHOWN_RUNS = 10;

/** What `/claude-bridge` shows: the doctor's summary, and the latest hook runs. */
export function statusReport(examined: Examined, recentRuns: readonly HookRun[]): string {
  const { runtime, setup } = examined;
  const report = createReport(examined);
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
