import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createRuntime } from "../../src/runtime/system.ts";
import { parseDocument } from "../../src/setup/front_matter.ts";
import { jsonFault } from "../../src/setup/json_fault.ts";
import { fillVariables } from "../../src/setup/mod.ts";
import { wordsOf } from "../../src/setup/values.ts";
import { causes, md, world } from "./world.ts";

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

/** Well-formed files, so that a hostile value in any one place is really reached. */
function wellFormed() {
  const handlers = [
    { type: "command", command: "x", args: ["y"], if: "Bash(x)", timeout: 1 },
    { type: "http", url: "https://x.test", headers: { a: "b" }, allowedEnvVars: ["A"] },
    { type: "mcp_tool", server: "a", tool: "t", input: { a: 1 } },
  ];
  const hooks = { PreToolUse: [{ matcher: "Bash", hooks: handlers }] };
  const oauth = { clientId: "i", scopes: "s", callbackPort: 1 };
  const mcpServers = {
    a: { command: "a", args: ["b"], env: { A: "1" }, cwd: ".", timeout: 1 },
    b: { type: "http", url: "https://x.test", headers: { a: "b" }, headersHelper: "h", oauth },
  };
  const source = { source: "github", repo: "a/b", path: "/p", url: "u", ref: "r" };
  const settings = {
    hooks,
    env: { A: "1" },
    agent: "a",
    permissions: { allow: ["Read"], deny: ["Edit(a)"], defaultMode: "plan", additionalDirectories: ["a"] },
    enabledPlugins: { "kit@acme": true },
    enableAllProjectMcpServers: true,
    pluginConfigs: { "kit@acme": { options: { a: 1 } } },
    deniedMcpServers: [{ serverCommand: ["x"] }, { serverUrl: "x" }],
    skillOverrides: { a: "name-only" },
  };
  const item = { name: "a", description: "A", tools: ["Agent(a)"], model: "m", maxTurns: 1, paths: ["*.ts"], hooks };
  const plugin = "~/.claude/plugins/cache/acme/kit/1";
  return structuredClone({
    "~/.claude/settings.json": { enabledPlugins: settings.enabledPlugins },
    ".claude/settings.json": settings,
    "/etc/claude-code/managed-settings.json": {
      claudeMd: "A",
      strictKnownMarketplaces: [source],
      managedMcpServers: {},
    },
    ".mcp.json": { mcpServers },
    ".claude/agents/a.md": { ...item, mcpServers: [mcpServers], permissionMode: "plan" },
    ".claude/skills/a/SKILL.md": { ...item, mcp: mcpServers, "allowed-tools": ["Bash"], "argument-hint": ["x"] },
    "~/.claude/plugins/known_marketplaces.json": { acme: { source, installLocation: "/market" } },
    "/market/.claude-plugin/marketplace.json": { plugins: [{ name: "kit", source: "./kit", skills: ["./"] }] },
    "~/.claude/plugins/installed_plugins.json": {
      plugins: { "kit@acme": [{ installPath: `/home${plugin.slice(1)}`, projectPath: "/repo" }] },
    },
    [`${plugin}/.claude-plugin/plugin.json`]: {
      name: "kit",
      userConfig: { a: { default: 1 } },
      commands: { c: { content: "C", description: "D" } },
      dependencies: [{ name: "kit" }],
      lspServers: { l: { command: "l", args: ["a"], extensionToLanguage: { ".a": "a" } } },
    },
  });
}

Deno.test("a hostile value or name anywhere in well-formed files never makes loading throw", async () => {
  const words = ["constructor", "__proto__", "toString", "\0", "", "${constructor}"];
  const deep = JSON.parse("[".repeat(300) + "]".repeat(300));
  const values = [null, true, -1, [], [null], { toString: 1 }, [{ toString: 1, valueOf: 1 }], deep, ...words];
  const placesIn = (value) =>
    typeof value === "object" ? Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]) : [];
  const textOf = (file, value) => file.endsWith(".md") ? md(JSON.stringify(value)) : JSON.stringify(value);
  const { runtime, load, memory } = await world(
    Object.fromEntries(Object.entries(wellFormed()).map(([file, value]) => [file, textOf(file, value)])),
  );
  const pathOf = (file) => file.replace(/^~/, "/home").replace(/^\./, "/repo/.");
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom(...values),
      fc.option(fc.constantFrom(...words), { freq: 2 }),
      fc.boolean(),
      (pick, value, name, trusted) => {
        const files = wellFormed();
        const places = Object.values(files).flatMap(placesIn);
        const [parent, key] = places[pick % places.length];
        Object.defineProperty(parent, name ?? key, { value: name === null ? value : parent[key], enumerable: true });
        for (const [file, content] of Object.entries(files)) runtime.fs.writeText(pathOf(file), textOf(file, content));
        runtime.fs.writeText(
          "/home/.claude.json",
          JSON.stringify({ projects: { "/repo": { hasTrustDialogAccepted: trusted } } }),
        );
        assert.ok(Array.isArray(structuredClone(load()).diagnostics));
        assert.ok(Array.isArray(memory().forFile("a.ts")));
      },
    ),
    seeded,
  );
});

Deno.test("a callbackPort that cannot become a number, and JSON nested without end, are diagnostics", async () => {
  const server = { type: "http", url: "https://x.test", oauth: { callbackPort: [{ toString: 1 }] } };
  const input = `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`;
  const { setup } = await world({
    "~/.claude.json": { mcpServers: { a: server } },
    ".claude/settings.json":
      `{"hooks":{"Stop":[{"hooks":[{"type":"mcp_tool","server":"a","tool":"b","input":${input}}]}]}}`,
  });
  assert.match(causes(setup), /nests more than 200 deep.*\n.*"callbackPort" is not a port/);
});
