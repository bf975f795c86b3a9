// Writes docs/compatibility.md from the table of events and the recorded conformance run.
// Usage: deno task compatibility [--check]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventSupport, HOOK_EVENTS, type Support } from "../src/claude/mod.ts";
import { PROFILES } from "../src/opencode/profile.ts";
import {
  type Host,
  knownDifferences,
  OPENCODES,
  recordedRuns,
  ROOT,
  type Verdict,
  WIRE_FORMATS,
  WIRES,
} from "./harness/mod.ts";

/** Each feature with the cases that show it. A case counts for the first feature that it fits. */
const FEATURES: [name: string, cases: RegExp][] = [
  ["Agents", /^agents\//],
  ["Commands", /^commands\//],
  ["Skills", /^skills\//],
  ["MCP servers", /^mcp\//],
  ["Plugins", /^plugins\//],
  ["Permission rules", /^permissions\//],
  ["Approvals", /^approvals\//],
  ["Guards under strain", /^guards\//],
  ["The sandbox", /^sandbox\//],
  ["Claude's other tools", /^tools\//],
  ["Other providers and tool search", /^providers\//],
  ["Memory and output styles", /^memory\//],
  ["Hooks: matchers and sources", /^hooks\/(matcher|if|scopes|several|once|skill-hooks|agent-hooks)-/],
  ["Hooks: handlers and environment", /^hooks\/(env|io|timeout|async|exec|http|prompt-hook|mcp-tool-hook|on-failure)-/],
  ["Hooks: payloads and transcripts", /^hooks\/(tool|transcript)-/],
  ["Hooks: events and verdicts", /^hooks\//],
  ["The bridge's own decisions", /^policy\//],
];
const TITLES: Record<Host, string> = { opencode: "OpenCode 1", opencode2: "OpenCode 2", claude: "Claude Code" };
const LEVELS = { works: "works", differs: "differs", none: "no counterpart" };

const runs = recordedRuns();
const hosts = Object.entries(TITLES).map(([host, title]) => ({ title, ...runs[host as Host]!.anthropic! }));
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function featureOf(name: string): string {
  const [feature] = FEATURES.find(([, cases]) => cases.test(name)) ?? [];
  if (!feature) throw new Error(`The case "${name}" fits no feature in scripts/compatibility.ts`);
  return feature;
}

/** How many of the cases that ran have passed, for one feature or for all. */
function score(cases: Record<string, Verdict["status"]> = {}, feature?: string): string {
  const ran = Object.entries(cases)
    .filter(([name, status]) => status !== "skipped" && (!feature || featureOf(name) === feature));
  return ran.length > 0 ? `${ran.filter(([, status]) => status === "passed").length} of ${ran.length}` : "";
}

/** Leaves out the rows for which nothing has been recorded. */
const scores = (head: string[], rows: string[][]) => table(head, rows.filter((row) => row.slice(1).some(Boolean)));

const differences = knownDifferences().map(({ case: name, host, wire, reason }) => [
  `\`${name}\``,
  wire ? `${TITLES[host]}, ${WIRE_FORMATS[wire].title}` : TITLES[host],
  reason,
]);

function notes([first, second]: Support[]): string {
  const [one, two] = [first, second].map((support) => support && "note" in support ? support.note : "");
  return one === two ? one! : [one && `1: ${one}`, two && `2: ${two}`].filter(Boolean).join(" ");
}

const page = `# Compatibility

\`deno task compatibility\` writes this page from \`src/claude/events.ts\` and the run that \`deno task conformance --record\`
stored. What differs apart from events is in [Trust and limits](limits.md).

## Features

Cases passed on the real programs, on ${hosts[0]!.platform}. The Claude Code column checks the cases themselves.

${
  scores(
    ["Feature", ...hosts.map(({ title, version }) => `${title} (${version})`)],
    FEATURES.map(([feature]) => [feature, ...hosts.map(({ cases }) => score(cases, feature))]),
  )
}

## Providers' APIs

Cases passed with a scripted model that speaks each API. No real provider is called.

${
  scores(
    ["API", ...OPENCODES.map((host) => TITLES[host])],
    WIRES.map((wire) => [
      `${WIRE_FORMATS[wire].title} (\`--wire ${wire}\`)`,
      ...OPENCODES.map((host) => score(runs[host]?.[wire]?.cases)),
    ]),
  )
}

## Cases that a host cannot pass

${differences.length > 0 ? table(["Case", "Host", "Reason"], differences) : "None is known."}

## Hook events

A hook on an event with no counterpart is reported on screen and by \`claude-bridge doctor\`.

${
  table(
    ["Event", "OpenCode 1", "OpenCode 2", "Notes"],
    HOOK_EVENTS.map((event) => {
      const support = PROFILES.map((profile) => eventSupport(profile, event)!);
      return [event, ...support.map(({ level }) => LEVELS[level]), notes(support)];
    }),
  )
}
`;

const file = join(ROOT, "docs/compatibility.md");
if (!Deno.args.includes("--check")) writeFileSync(file, page);
else if (readFileSync(file, "utf8") !== page) {
  throw new Error("docs/compatibility.md is out of date: run `deno task compatibility`");
}
