import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shortNames } from "../../src/bridge/tools/short_names.ts";
import { toolLimitOf } from "../../src/opencode/profile.ts";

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
