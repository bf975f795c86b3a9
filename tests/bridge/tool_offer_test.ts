import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { shortNames } from "../../src/bridge/tools/short_names.ts";
import { sessionsFolder } from "../../src/hooks/mod.ts";
import { toolLimitOf } from "../../src/opencode/profile.ts";
import { shortHash } from "../../src/text/mod.ts";
import { bridged } from "./support.ts";

const word = (most) => fc.string({ unit: fc.constantFrom(..."ab1_-"), minLength: 1, maxLength: most, size: "max" });
const toolOf = ([server, own]) => ({ id: `${server}_${own}`, server, own });
const namesFor = (tools, others = []) => shortNames(tools, [...tools.map(({ id }) => id), ...others]);

Deno.test("Every tool gets a name of its own that any provider takes, whatever the order of the tools", () => {
  const tools = fc.uniqueArray(fc.tuple(word(80), word(80)).map(toolOf), { selector: ({ id }) => id });
  fc.assert(
    fc.property(tools, (tools) => {
      const short = namesFor(tools);
      assert.equal(new Set(tools.map(({ id }) => short.get(id) ?? id)).size, tools.length);
      assert.deepEqual(namesFor(tools.toReversed()), short);
      for (const { id, own } of tools) {
        assert.match(short.get(id) ?? id, /^[A-Za-z_][\w-]{0,63}$/);
        assert.ok((short.get(id) ?? id).endsWith(`_${own.slice(-54)}`) || own.length > 54);
      }
    }),
    { seed: 1 },
  );
});

Deno.test("A shortened name is never another tool's", () => {
  const tool = toolOf(["1password", "ping"]);
  assert.equal(namesFor([tool]).get(tool.id), "mcp_1password_ping");
  assert.match(namesFor([tool], ["mcp_1password_ping"]).get(tool.id), /^mcp_1password_\w+_ping$/);
  const alike = Array.from({ length: 200 }, (_, n) => toolOf([`server${n}`, "x".repeat(60)]));
  assert.equal(new Set(namesFor(alike).values()).size, 200);
});

Deno.test("A provider that is not known is taken to refuse more than 128 tools", () => {
  const packages = [
    "@ai-sdk/anthropic",
    "@opencode/ai/providers/openai",
    "@ai-sdk/google",
    "@ai-sdk/openai-compatible",
  ];
  assert.deepEqual([...packages, "@opencode/ai/providers/azure/chat", undefined].map((each) => toolLimitOf(each)), [
    Infinity,
    Infinity,
    512,
    128,
    128,
    128,
  ]);
});

const STORED = {
  "of version 1 opens whole": ['{"version":1,"tools":["mcp__demo__a","mcp__gone__a"]}', ["demo_a"]],
  "of a later version is ignored": ['{"version":2,"tools":["mcp__demo__a"]}', []],
  "that is cut short is ignored": ['{"version":1,"tools":["mcp__d', []],
};

for (const [what, [text, loaded]] of Object.entries(STORED)) {
  Deno.test(`A stored list of loaded tools ${what}`, async () => {
    const files = { "~/.claude.json": { mcpServers: { demo: { command: "demo" } } } };
    await using app = await bridged(files, { env: { ENABLE_TOOL_SEARCH: "true" } });
    const folder = join(sessionsFolder(app.runtime), "main");
    app.runtime.fs.makeFolder(folder);
    writeFileSync(join(folder, `loaded-tools-${shortHash("main")}.json`), text);
    await app.bridge.open("main");
    const tools = ["a", "b"].map((own) => ({ id: `demo_${own}`, name: `mcp__demo__${own}`, server: "demo" }));
    const offer = app.bridge.offerTools("main", [...tools, { id: "ToolSearch", name: "ToolSearch" }], {});
    assert.deepEqual([...offer].filter(([, { waits }]) => !waits).map(([id]) => id), ["ToolSearch", ...loaded]);
  });
}

Deno.test("A server that joins after the first request is weighed too", async () => {
  const files = { "~/.claude.json": { mcpServers: { quick: { command: "a" }, slow: { command: "b" } } } };
  await using app = await bridged(files);
  await app.bridge.open("main");
  const tools = ["quick", "slow"].map((server) => ({ id: `${server}_a`, name: `mcp__${server}__a`, server }));
  app.bridge.offerTools("main", tools.slice(0, 1), {});
  app.bridge.offerTools("main", tools, {});
  const record = app.at(`~/.cache/claude-bridge/weights/${shortHash(app.directory)}.json`);
  assert.deepEqual(Object.keys(JSON.parse(readFileSync(record, "utf8")).servers), ["quick", "slow"]);
});
