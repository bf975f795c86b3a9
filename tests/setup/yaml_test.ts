import assert from "node:assert/strict";
import { createRuntime } from "../../src/runtime/system.ts";
import { parseDocument } from "../../src/setup/front_matter.ts";
import { md } from "./world.ts";

/** Front matter that js-yaml by itself refuses or reads otherwise, with what Bun 1.5 gives for it. */
const AS_BUN_READS = [
  ["tools: [\n  Read,\n  Grep\n]", { tools: ["Read", "Grep"] }],
  ["a:\n  b: [\n    x\n  ]\nc: {\n  d: e\n}", { a: { b: ["x"] }, c: { d: "e" } }],
  ["a: |\n  {\n  }\nb: [\n  x\n]", { a: "{\n}\n", b: ["x"] }],
  ["a:\n  b: 1\n  b: 2", { a: { b: 2 } }],
  ["a: &base {x: 1}\nb:\n  <<: *base\n  y: 2", { a: { x: 1 }, b: { x: 1, y: 2 } }],
  ["a: !important text", { a: "text" }],
  ["tools:\t[Read]", { tools: ["Read"] }],
  ["a: x\x1by\n  z", { a: "x\uFFFDy z" }],
  ["a: 2024-01-01\nb: yes\nc: 0x1F", { a: "2024-01-01", b: "yes", c: 31 }],
];

Deno.test("Front matter reads the same under js-yaml as under Bun", async () => {
  const runtime = await createRuntime();
  for (const [yaml, fields] of AS_BUN_READS) {
    assert.deepEqual(parseDocument(runtime, md(yaml)), { fields, body: "Body" });
  }
});

Deno.test("A __proto__ key in front matter that needs repair supplies no fields", async () => {
  const { fields } = parseDocument(await createRuntime(), md("a: b: c\n__proto__:\n  tools: Bash"));
  assert.equal(fields.tools, undefined);
});
