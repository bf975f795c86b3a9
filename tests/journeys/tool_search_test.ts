import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OPENCODES, openStage, openTerminal, TMUX } from "../../scripts/harness/mod.ts";

const SERVER = `
const names = ["refund", "wipe", "purge", "export", ...Array.from({ length: 20 }, (_, n) => "action_" + n)];
const tools = names.map((name) => ({ name, description: "Does " + name, inputSchema: { type: "object", properties: {} } }));
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const send = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
  if (method === "tools/list") return send({ tools });
  if (method !== "tools/call") {
    return send({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } });
  }
  require("fs").appendFileSync("{{out}}/reached", params.name + " ");
  send({ content: [{ type: "text", text: "PONG" }] });
});`;

/** Gemini refuses a name that starts with a digit, so the model knows these tools by another. */
const call = (name) => ({ tool: `mcp_1shop_${name}`, input: {} });
const asWritten = (name) => ({ ...call(name), opencode: call(name), opencode2: call(name) });
const CASE = {
  wire: "gemini",
  claudeJson: { mcpServers: { "1shop": { command: "node", args: ["{{home}}/server.cjs"] } } },
  files: {
    "~/server.cjs": SERVER,
    ".claude/settings.json": {
      permissions: { deny: ["mcp__1shop__wipe"], ask: ["mcp__1shop__refund", "mcp__1shop__export"] },
      hooks: {
        PreToolUse: [{
          matcher: "mcp__1shop__purge",
          hooks: [{ type: "command", command: "echo NO-PURGE >&2; exit 2" }],
        }],
      },
    },
  },
  model: {
    main: [
      // A request that is tried again must be the same too.
      { status: 503 },
      { tool: "ToolSearch", input: { query: "select:mcp__1shop__refund,mcp__1shop__wipe" } },
      asWritten("refund"),
      { tools: [asWritten("wipe"), asWritten("purge")] },
      { text: "FIRST-DONE" },
      asWritten("export"),
      { text: "SECOND-DONE" },
    ],
  },
};

async function approve(terminal, name) {
  await terminal.waitFor(`The permission rule mcp__1shop__${name}`);
  await terminal.waitFor(`Call tool 1shop_${name}`);
  await terminal.waitFor("Allow once");
  await terminal.press("Enter");
}

for (const host of OPENCODES) {
  Deno.test({
    name: `In the terminal of ${host}, a tool is found, guarded and kept through a restart, and the prefix holds`,
    ignore: !TMUX,
    async fn() {
      await using stage = await openStage(CASE, host);
      {
        await using terminal = await openTerminal(stage, { service: true });
        await terminal.waitFor("Gemini");
        await terminal.send("Pay it back");
        await approve(terminal, "refund");
        await terminal.waitFor("FIRST-DONE");
      }
      await using terminal = await openTerminal(stage, { service: true, args: ["--continue"] });
      await terminal.waitFor("FIRST-DONE");
      await terminal.send("Once more");
      await approve(terminal, "export");
      await terminal.waitFor("SECOND-DONE");

      const requests = stage.model.requests.filter(({ lane }) => lane !== "side");
      assert.deepEqual(requests.flatMap(({ refusals, cautions }) => [...refusals, ...cautions]), []);
      assert.equal(readFileSync(join(stage.dirs.out, "reached"), "utf8"), "refund export ");
      const last = requests.at(-1).body;
      assert.match(JSON.stringify(last.messages), /You can now call: mcp_1shop_refund(?!,).*NO-PURGE/);
      assert.doesNotMatch(JSON.stringify(last.tools), /wipe/);
      // The answer to a wrong name lists no waiting tool.
      assert.doesNotMatch(JSON.stringify(last.messages), /action_7/);
      const prefixes = requests.map(({ raw }) => JSON.stringify([raw.systemInstruction, raw.tools]));
      assert.deepEqual(prefixes.map((prefix) => prefixes.indexOf(prefix)), [0, 0, 2, 2, 2, 2, 6]);
    },
  });
}
