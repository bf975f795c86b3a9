// Writes docs/compatibility.md from the table of events and the recorded conformance run.
// Usage: deno task compatibility [--check]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventSupport, HOOK_EVENTS, type Support } from "../src/claude/mod.ts";
import { PROFILES } from "../src/opencode/profile.ts";
import { knownDifferences, ROOT } from "./harness/mod.ts";

type Results = Record<string, { version: string; platform: string; cases: Record<string, string> }>;

/** Each feature with the cases that show it. A case counts for the first feature that it fits. */
const FEATURES: [name: string, cases: RegExp][] = [
  ["Agents", /^agents\//],
  ["Commands", /^commands\//],
  ["Skills", /^skills\//],
  ["MCP servers", /^mcp\//],
  ["Plugins", /^plugins\//],
  ["Permission rules", /^permissions\//],
  ["Memory and output styles", /^memory\//],
  ["Hooks: matchers and sources", /^hooks\/(matcher|if|scopes|several|once|skill-hooks|agent-hooks)-/],
  ["Hooks: handlers and environment", /^hooks\/(env|io|timeout|async|exec|http|prompt-hook|mcp-tool-hook|on-failure)-/],
  ["Hooks: payloads and transcripts", /^hooks\/(tool|transcript)-/],
  ["Hooks: events and verdicts", /^hooks\//],
  ["The bridge's own decisions", /^policy\//],
];
const HOSTS = { opencode: "OpenCode 1", opencode2: "OpenCode 2", claude: "Claude Code" };
const LEVELS = { works: "works", differs: "differs", none: "no counterpart" };

const results: Results = JSON.parse(readFileSync(join(ROOT, "fixtures/conformance.json"), "utf8"));
const hosts = Object.entries(HOSTS).map(([id, name]) => ({ id, name, ...results[id]! }));
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

function score(cases: Record<string, string>, feature: string): string {
  const ran = Object.entries(cases)
    .filter(([name, status]) => status !== "skipped" && FEATURES.find(([, fits]) => fits.test(name))?.[0] === feature);
  return ran.length > 0 ? `${ran.filter(([, status]) => status === "passed").length} of ${ran.length}` : "";
}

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
  table(
    ["Feature", ...hosts.map(({ name, version }) => `${name} (${version})`)],
    FEATURES.map(([feature]) => [feature, ...hosts.map(({ cases }) => score(cases, feature))]),
  )
}

## Cases that a host cannot pass

${
  table(
    ["Case", "Host", "Reason"],
    knownDifferences().map((entry) => [`\`${entry.case}\``, HOSTS[entry.host], entry.reason]),
  )
}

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
