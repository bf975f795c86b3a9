import assert from "node:assert/strict";
import { join } from "node:path";
import {
  configure,
  openStage,
  runPrompt,
  searchPath,
  startModel,
  stringsIn,
  textOf,
  writeFile,
} from "../../scripts/harness/mod.ts";
import { builtServer, source } from "./support.ts";

Deno.test("Claude Code completes a discussion and a chunked review through the companion", async () => {
  const use = (name, input) => ({ tool: `mcp__companion__opencode_${name}`, input });
  await using stage = await openStage({
    files: { "big.js": source(2100) },
    claudeArgs: ["--allowedTools", "mcp__companion", "--mcp-config", "{{out}}/mcp.json"],
    model: [
      use("discuss", { message: "Tabs or spaces?" }),
      use("review", { code_or_file: "big.js" }),
      use("discuss", { message: "Which was worst?" }),
      { text: "Consulted." },
    ],
  }, "claude");
  const consulted = (body) => {
    const conversation = stringsIn(body.messages).join();
    const part = conversation.match(/You are reading part (\d)/)?.[1];
    return { text: part ? `FINDING-${part}` : `I know of [${[...new Set(conversation.match(/FINDING-\d/g))]}]` };
  };
  const model = startModel({ main: consulted, side: consulted });
  try {
    const env = {
      ...configure("opencode2", stage, model.url, []),
      PATH: searchPath("opencode2"),
    };
    const [command, ...args] = builtServer(stage);
    writeFile(join(stage.dirs.out, "mcp.json"), { mcpServers: { companion: { command, args, env } } });
    const run = await runPrompt(stage, "Ask for a second opinion");
    assert.equal(run.stdout.trim(), "Consulted.", run.stderr);
    const seen = textOf(stage.model.requests.findLast(({ lane }) => lane === "main").body);
    const findings = "I know of [FINDING-1,FINDING-2,FINDING-3]";
    assert.deepEqual(seen.match(/I know of \[.*\]/g), ["I know of []", findings, findings]);
  } finally {
    await model.close();
  }
});
