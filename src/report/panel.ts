import { type HookRun, summarizeRun } from "../hooks/mod.ts";
import { printable } from "../text/mod.ts";
import { hookTitle, shortener } from "./labels.ts";
import { createReport } from "./report.ts";
import { isNotable, summary } from "./text.ts";
import type { Examined, Item } from "./types.ts";

/** A row of the `/claude-bridge` panel. Every text is printable. */
export interface PanelRow {
  /** The heading that it stands under. */
  section: string;
  title: string;
  /** A word or two for how it fares. */
  status: string;
  /** The paragraphs that choosing it shows. */
  details: string[];
}

/** The kinds of item that have a section of their own. */
const SECTIONS: Partial<Record<Item["kind"], string>> = { hook: "Hooks", rule: "Rules" };
const ORDER = ["Summary", "Problems", "Latest runs", "Hooks", "Rules", "Also loaded"];

/**
 * All that `doctor --all` lists, and the latest hook runs.
 *
 * @param more Items about what only a running bridge knows.
 */
export function panelRows(examined: Examined, recentRuns: readonly HookRun[], more: Item[] = []): PanelRow[] {
  const report = createReport(examined, more);
  const short = shortener(examined.setup.places);
  const itemRow = (item: Item): PanelRow => {
    const { kind, name, file, line, status, diagnostics } = item;
    const section = isNotable(item) ? "Problems" : SECTIONS[kind] ?? "Also loaded";
    const title = section === SECTIONS[kind] ? name : `${kind} ${name}`;
    const place = file ? [line ? `${file}:${line}` : file] : [];
    const details = [...place, ...diagnostics.map(({ cause, remedy }) => `${cause} ${remedy}`)].map(short);
    // A shortened path would make a rule mean something else.
    return { section, title: kind === "rule" ? printable(title) : short(title), status, details };
  };
  const runRow = (run: HookRun): PanelRow => ({
    section: "Latest runs",
    title: short(hookTitle(run.hook)),
    status: `${summarizeRun(run)}, ${run.ms} ms`,
    details: [short(run.hook.file)],
  });
  const [found, unmatched, verdict] = summary(report);
  const rows = [
    {
      section: "Summary",
      title: verdict,
      status: report.trustedBy ? "trusted" : "not trusted",
      details: [found, unmatched],
    },
    ...report.items.map(itemRow),
    ...recentRuns.toReversed().map(runRow),
  ];
  return rows.sort((a, b) => ORDER.indexOf(a.section) - ORDER.indexOf(b.section));
}
