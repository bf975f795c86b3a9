// Runs the project in fixtures/demo on a real OpenCode. Only the model is scripted: the account quotes what it was sent.
// Usage: deno task demo [--host opencode|opencode2]
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { temporaryBuild } from "./harness/build.ts";
import {
  type Case,
  faultsOf,
  goOffline,
  oneOf,
  OPENCODES,
  openStage,
  PROGRAMS,
  provideAll,
  type RequestBody,
  ROOT,
  runPrompt,
  type Stage,
  stringsIn,
  textOf,
} from "./harness/mod.ts";

const PROJECT = join(ROOT, "fixtures/demo");
const PROMPT = "/release 1.2.0";
const JOB = "Look for unfinished work in src/";
const DELETE = "rm -rf data";

function filesIn(folder: string): Record<string, string> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(folder, name)).isFile()
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

/** What the last tool call gave back. */
function lastResult(body: RequestBody): string {
  const blocks = body.messages.flatMap(({ content }) => typeof content === "string" ? [] : content);
  return stringsIn(blocks.findLast((block) => block.type === "tool_result")?.content).join("\n");
}

function quote(text: string, pattern: RegExp): string {
  return `"${text.match(pattern)?.[0]}"`;
}

const DEMO: Case = {
  files: filesIn(PROJECT),
  model: {
    main: [
      { tool: "Agent", input: { subagent_type: "reviewer", description: "Review the code", prompt: JOB } },
      { tool: "Bash", input: { command: DELETE } },
    ],
    [JOB]: [
      { tool: "Read", input: { file_path: "{{project}}/src/price.js" } },
      (body) => ({ text: `Unfinished in src/price.js: ${lastResult(body).match(/TODO: (.*)/)?.[1]}.` }),
    ],
  },
  expect: [
    { model: "main", request: 1, sees: "Prepare release 1.2.0. The last one was 1.1.0." },
    { model: JOB, sees: "You review code", offered: ["Read", "Grep"], withheld: ["Bash", "Edit", "Write"] },
    { model: "main", request: 2, sees: "round to whole cents" },
    { model: "main", request: 3, sees: "Leave it alone." },
    { exists: "data/orders.csv" },
  ],
};

function account({ model, dirs }: Stage): string {
  const request = (lane: string, index: number) =>
    model.requests.filter((request) => request.lane === lane)[index]!.body;
  const reviewer = request(JOB, 0);
  return `
1. Command  .claude/commands/release.md
   You type        ${PROMPT}
   The model gets  ${quote(textOf(request("main", 0)), /Prepare release .*/)}

2. Agent    .claude/agents/reviewer.md
   Its prompt      ${quote(textOf(reviewer), /You review .*/)}
   Its tools       ${reviewer.tools?.map((tool) => tool.name).sort().join(", ")} (the main agent has ${
    request("main", 0).tools?.length
  })
   It reports      ${quote(lastResult(request("main", 1)), /Unfinished .*/)}

3. Guard    .claude/hooks/protect-data.sh
   The model runs  ${DELETE}
   It is told      ${quote(lastResult(request("main", 2)), /The data folder [^"\\\n]*/)}
   Afterwards      data/orders.csv ${existsSync(join(dirs.project, "data/orders.csv")) ? "is still there" : "is gone"}`;
}

const { values: flags } = parseArgs({ args: Deno.args, options: { host: { type: "string", default: "opencode" } } });
const host = oneOf("host", flags.host, OPENCODES);
provideAll([host]);
goOffline();

console.log(
  `Running fixtures/demo, a Claude Code project, in OpenCode ${PROGRAMS[host].version} with a scripted model.`,
);
await using stage = await openStage(DEMO, host, { plugins: [pathToFileURL(await temporaryBuild()).href] });
const run = await runPrompt(stage, PROMPT);
const faults = faultsOf(stage, [run]);
if (faults.length) {
  console.error(["The demo did not go as it should:", ...faults, run.stdout, run.stderr].join("\n"));
  Deno.exitCode = 1;
} else {
  console.log(account(stage));
}
