import { type HookRun, summarizeRun } from "../hooks/mod.ts";
import { counted, printable } from "../text/mod.ts";
import { isFixable } from "./diagnostic.ts";
import { isFaulty } from "./items.ts";
import { hookTitle, PLAIN, shortener, type Style } from "./labels.ts";
import { createReport } from "./report.ts";
import { type Examined, type Item, type Report, type Status, STATUSES } from "./types.ts";
import { weightLines } from "./weight.ts";

/** The screen that a report fits. */
const ROWS = 40;
const COLUMNS = 100;
/** How many items are named for one cause. */
const EXAMPLES = 3;
const SHOWN_RUNS = 10;
const INDENT = " ".repeat(9);

const COLOURS: Record<Status, Parameters<Style>[0]> = {
  fails: "red",
  skipped: "red",
  waits: "yellow",
  differs: "yellow",
  off: "gray",
  works: "green",
};
const NOUNS: Record<Exclude<Item["kind"], "bridge">, string> = {
  hook: "hook",
  rule: "rule",
  agent: "agent",
  command: "command",
  skill: "skill",
  server: "MCP server",
  lsp: "language server",
  plugin: "plugin",
  memory: "memory file",
  settings: "setting",
};
const VOUCHERS = {
  home: "your home folder",
  claude: "trusted in Claude Code",
  bridge: "trusted by claude-bridge trust",
  environment: "trusted by CLAUDE_BRIDGE_TRUST",
};

/** How to word a report. */
export interface TextOptions {
  /** The home folder, which is shown as `~`. */
  home: string;
  /** `all` lists every item, `screen` as much as fits with the problems first, and `problems` only those that fit. */
  extent: "all" | "screen" | "problems";
  style?: Style;
}

const rowsOf = (lines: string[]) => lines.reduce((rows, line) => rows + (Math.ceil(line.length / COLUMNS) || 1), 0);

/** Whether an item is listed among the problems. A hook that is switched off is no fault, but it is why nothing fires. */
export const isNotable = ({ status, kind }: Item) => status === "off" ? kind === "hook" : status !== "works";

function groupBy<T>(items: T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** The closing lines of a report. */
export function summary({ items, unmatched }: Report): [found: string, unmatched: string, verdict: string] {
  const found = items.filter(({ kind }) => kind !== "bridge");
  const tally = (key: "kind" | "status", value: string) => found.filter((item) => item[key] === value).length;
  const kinds = Object.entries(NOUNS).filter(([kind]) => tally("kind", kind))
    .map(([kind, noun]) => counted(tally("kind", kind), noun));
  const statuses = STATUSES.filter((status) => tally("status", status))
    .map((status) => `${status}: ${tally("status", status)}`);
  const fixable = items.filter(({ diagnostics }) => diagnostics.some(isFixable)).length;
  const others = items.filter(isFaulty).length - fixable;
  const verdict = fixable
    ? `${counted(fixable, "problem")} to fix.`
    : others
    ? "Nothing for you to fix."
    : "No problems.";
  return [
    kinds.length ? `Found ${kinds.join(", ")} (${statuses.join(", ")}).` : "Found no Claude Code setup.",
    unmatched,
    others ? `${verdict} ${counted(others, "item")} will not work until OpenCode or a plugin changes.` : verdict,
  ];
}

/** A report for people. Items with the same diagnostics share one explanation. */
export function reportText(report: Report, { home, extent, style = PLAIN }: TextOptions): string {
  const { version, opencode, project, trustedBy, items } = report;
  const short = shortener({ project, home });
  const titleOf = ({ status, kind, name, nameInOpenCode: as, file, line }: Item) => {
    const place = file ? `  ${style("gray", short(line ? `${file}:${line}` : file))}` : "";
    const title = `${kind} ${name}${as && as !== name ? ` as ${as}` : ""}`;
    // A shortened path would make a rule mean something else.
    const shown = kind === "rule" ? printable(title) : short(title);
    return `${style(COLOURS[status], status.padEnd(INDENT.length))}${shown}${place}`;
  };
  /** Groups items by their diagnostics. A brief listing gives only the worst one, and names only a few items. */
  const explained = (listed: Item[], brief: boolean) => {
    const shownOf = ({ diagnostics }: Item) => brief ? diagnostics.slice(0, 1) : diagnostics;
    return groupBy(listed, (item) => JSON.stringify(shownOf(item))).map((group) => {
      const named = brief ? group.slice(0, EXAMPLES) : group;
      const lines = [
        ...named.map(titleOf),
        ...named.length < group.length ? [`${INDENT}and ${group.length - named.length} more`] : [],
        ...shownOf(group[0]!).map(({ cause, remedy }) => `${INDENT}${short(cause)} ${style("bold", short(remedy))}`),
      ];
      return { lines, named: named.length };
    });
  };

  const trust = trustedBy ? VOUCHERS[trustedBy] : "not trusted";
  const head = printable(`claude-bridge ${version} on OpenCode ${opencode}, in ${project} (${trust})`);
  const foot = [...weightLines(report.weight, extent !== "all", short), ...summary(report)];
  // Three rows go to the two blank lines and the note of what is left out.
  const room = ROWS - rowsOf([head, ...foot]) - 3;
  const mayFit = extent === "all" || extent === "screen" && items.length <= room;
  let body = mayFit ? explained(items, false).flatMap(({ lines }) => lines) : undefined;
  if (!body || extent !== "all" && rowsOf(body) > room) {
    body = [];
    let shown = 0;
    for (const { lines, named } of explained(items.filter(isNotable), true)) {
      if (body.length > 0 && rowsOf([...body, ...lines]) > room) break;
      body.push(...lines);
      shown += named;
    }
    const rest = items.length - shown;
    if (rest) body.push(`${counted(rest, "item")} not shown: claude-bridge doctor --all lists everything.`);
  }
  return [[head], body, foot].filter((lines) => lines.length > 0).map((lines) => lines.join("\n")).join("\n\n");
}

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
