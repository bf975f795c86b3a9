import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createRuntime } from "../../src/runtime/system.ts";
import { parseDocument } from "../../src/setup/front_matter.ts";
import { jsonFault } from "../../src/setup/json_fault.ts";
import { fillVariables } from "../../src/setup/mod.ts";
import { wordsOf } from "../../src/setup/values.ts";
import { md, world } from "./world.ts";

const seeded = { seed: 7, numRuns: 200 };

Deno.test("a stray line in JSON is found at that line", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.nat(), (value, pick) => {
      const lines = JSON.stringify({ value }, null, 2).split("\n");
      const at = pick % (lines.length + 1);
      assert.deepEqual(jsonFault(lines.toSpliced(at, 0, "// note").join("\n")), {
        line: at + 1,
        fault: "comments are not allowed",
      });
    }),
    seeded,
  );
});

Deno.test("no description costs the entries beside it", async () => {
  const runtime = await createRuntime();
  fc.assert(
    fc.property(fc.string(), (description) => {
      const { fields, body } = parseDocument(runtime, md(`name: a\ndescription: ${description}\ntools: Read`));
      assert.deepEqual([fields.name, fields.tools, body], ["a", "Read", "Body"]);
    }),
    seeded,
  );
});

Deno.test("a tool list splits the same with commas, with spaces and as a list", () => {
  const rule = fc.stringMatching(/^[A-Z][a-z]{1,5}(\([a-z ,*:"']{1,9}\))?$/);
  fc.assert(
    fc.property(fc.array(rule), (rules) => {
      for (const written of [rules, rules.join(", "), rules.join(" ")]) assert.deepEqual(wordsOf(written), rules);
    }),
    seeded,
  );
});

Deno.test("a variable's value stays text, and an unknown name stays as written", () => {
  fc.assert(
    fc.property(fc.string(), (text) => {
      const value = `${text}\${B}$&`;
      assert.equal(fillVariables("${A} ${constructor}", { A: value, B: "b" }), `${value} \${constructor}`);
    }),
    seeded,
  );
});

Deno.test("whatever shape the files have, loading gives plain data and the good item", async () => {
  const keys = ("name description tools hooks Stop PreToolUse type command args env url oauth scopes mcp mcpServers " +
    "permissions allow enabledPlugins kit@acme acme plugins source skills commands userConfig default lspServers " +
    "dependencies paths argument-hint allowed-tools allowedMcpServers serverCommand projects version toString").split(
      " ",
    );
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 8 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 3, "", "./", "\0", "command", "http", "kit", { toString: 1 }),
      fc.array(tie("value"), { maxLength: 2 }),
      tie("fields"),
    ),
  }));
  const plugin = "~/.claude/plugins/cache/acme/kit/1";
  const json = [
    ".claude/settings.json",
    "~/.local/state/claude-bridge/trust.json",
    "~/.claude/plugins/installed_plugins.json",
    "~/.claude/plugins/known_marketplaces.json",
    `${plugin}/.claude-plugin/plugin.json`,
    `${plugin}/.mcp.json`,
    `${plugin}/hooks/hooks.json`,
  ];
  const markdown = [".claude/agents/a.md", ".claude/skills/a/SKILL.md", ".claude/rules/a.md", `${plugin}/agents/a.md`];
  await fc.assert(
    fc.asyncProperty(fields, fc.boolean(), async (value, trusted) => {
      const { setup, memory } = await world({
        ...Object.fromEntries(json.map((file) => [file, value])),
        ...Object.fromEntries(
          markdown.map((file) => [file, md(JSON.stringify({ name: "a", description: "A", ...value }))]),
        ),
        ".mcp.json": { mcpServers: { a: value } },
        ".claude/commands/good.md": "Good",
        "~/.claude/settings.json": { enabledPlugins: { "kit@acme": true }, enableAllProjectMcpServers: true },
      }, { trusted });
      assert.ok(structuredClone(setup).skills.some(({ name }) => name === "good"));
      assert.ok(Array.isArray(memory().forFile("a.ts")));
    }),
    { ...seeded, numRuns: 60 },
  );
});
