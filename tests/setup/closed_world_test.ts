import assert from "node:assert/strict";
import { intendedKey, PERMISSION_SETTINGS, SETTINGS } from "../../src/claude/mod.ts";
import { causes, commands, hook, md, names, setupOf, world } from "./world.ts";

const USER = "~/.claude/settings.json";
const MANAGED = "/etc/claude-code/managed-settings.json";
const agent = (fields) => ({ ".claude/agents/a.md": md(`name: a\ndescription: A\n${fields}`) });
const skill = (fields) => ({ ".claude/skills/a/SKILL.md": md(fields) });
const settings = (values) => ({ [USER]: values });
const grouped = (event, more) => settings({ hooks: { [event]: [{ ...hook(event, "x")[event][0], ...more }] } });

/** Each case is some files, and how their one problem is reported. */
async function assertReports(cases) {
  for (const [files, level, words] of cases) {
    const found = (await setupOf(files)).diagnostics;
    assert.deepEqual(
      found.map(({ severity, unguarded }) => unguarded ? "unguarded" : severity),
      [level],
      JSON.stringify(files),
    );
    assert.match(`${found[0].cause} ${found[0].remedy}`, words);
  }
}

Deno.test("A misspelt or misplaced key that would have held a guard is shown as unguarded", () =>
  assertReports([
    [settings({ permisions: { deny: ["Bash"] } }), /"permissions"/],
    [settings({ Permissions: { deny: ["Bash"] } }), /"permissions"/],
    [settings({ permissions: { denny: ["Bash"] } }), /"deny"/],
    [settings({ permissions: { dney: ["Bash"] } }), /"deny"/],
    [settings({ "permissions.deny": ["Bash"] }), /into "permissions"/],
    [settings({ disallowedTools: ["Bash"] }), /into "permissions", as "deny"/],
    [settings({ blockReadsOutsideWorkingDirectories: true }), /into "permissions"/],
    [settings({ permissions: { hooks: hook("Stop", "x") } }), /top level/],
    [settings({ hook: hook("PreToolUse", "x") }), /"hooks"/],
    [settings({ hooks: hook("pre_tool_use", "x") }), /PreToolUse/],
    [settings({ hooks: hook("UserPromptSubmt", "x") }), /UserPromptSubmit/],
    [settings({ hooks: hook("PreToolUse", "x", { on_failure: "block" }) }), /"onFailure"/],
    [grouped("PreToolUse", { matchers: "Bash" }), /"matcher"/],
    [settings({ allowManagedHooksOnly: true }), /only in managed/],
    [agent("disallowed_tools: Bash"), /"disallowedTools"/],
    [agent("disallowed-tools: Bash"), /"disallowedTools"/],
    [agent("allowed-tools: Read"), /"tools"/],
    [agent("Tools: Read"), /"tools"/],
    [skill("disallowed_tools: Bash"), /"disallowed-tools"/],
    [skill("disableModelInvocation: true"), /"disable-model-invocation"/],
  ].map(([files, words]) => [files, "unguarded", words])));

Deno.test("What is not carried over, or has no row, is named as loudly as it matters", () =>
  assertReports([
    [settings({ deniedModelz: [] }), "warning", /"deniedModels"/],
    [settings({ somethingNew: 1 }), "warning", /Check its spelling/],
    [settings({ constructor: 1 }), "warning", /"constructor"/],
    [settings({ apiKeyHelper: "x" }), "warning", /signs in/],
    [settings({ subagentStatusLine: {} }), "info", /does not have/],
    [{ [MANAGED]: { deniedModels: ["opus"] } }, "unguarded", /does not limit/],
    [settings({ env: { CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: "1" } }), "unguarded", /whole environment/],
    [settings({ env: { ANTHROPIC_BASE_URL: "x" } }), "warning", /provider/],
    [settings({ env: { BASH_DEFAULT_TIMEOUT_MS: "1" } }), "info", /own limits/],
    [settings({ env: { CLAUDE_SOMETHING_NEW: "1" } }), "info", /does not act on it/],
    [grouped("Notification", { matchers: "x" }), "info", /"matcher"/],
    [agent("books: many"), "info", /Check its spelling/],
    [agent("tools: Read\nallowed-tools: Read"), "info", /"tools"/],
    [agent("memory: user"), "warning", /no effect in OpenCode/],
    [skill("tools: Read"), "info", /"tools"/],
  ]));

Deno.test("What is carried over, harmless or switched off is not reported", async () => {
  const env = { DISABLE_TELEMETRY: "1", MCP_TIMEOUT: "1", NODE_ENV: "x", CLAUDE_CODE_SUBPROCESS_ENV_SCRUB: "0" };
  const values = { $schema: "x", "//": "Note", theme: "dark", sandbox: { enabled: false }, env };
  const setup = await setupOf({ ...settings(values), ...skill("license: MIT\ndisallowedTools: Bash") });
  assert.equal(causes(setup), "");
  assert.equal(setup.skills[0].disallowedTools[0].tool, "Bash");
});

Deno.test("Every setting is found again from its name in snake case", () => {
  for (const table of [SETTINGS, PERMISSION_SETTINGS]) {
    for (const key of table.keys()) assert.equal(intendedKey(key.replace(/[A-Z]/g, "_$&").toLowerCase(), table), key);
  }
});

const KIT = "~/.claude/plugins/cache/acme/kit/1";
const EVERYTHING = {
  [USER]: { hooks: hook("Stop", "user"), enabledPlugins: { "kit@acme": true } },
  ".mcp.json": { mcpServers: { mine: { command: "mine" } } },
  ".claude/settings.json": { enableAllProjectMcpServers: true },
  ...agent(""),
  ...skill("allowed-tools: Bash"),
  "~/.claude/plugins/known_marketplaces.json": { acme: { source: { source: "github", repo: "Acme/plugins" } } },
  [`${KIT}/hooks/hooks.json`]: { hooks: hook("Stop", "kit") },
  [`${KIT}/agents/b.md`]: "B",
  [`${KIT}/commands/c.md`]: md("allowed-tools: Bash"),
  [`${KIT}/.mcp.json`]: { s: { command: "s" } },
};
const under = (policy) => setupOf({ ...EVERYTHING, [MANAGED]: policy });

Deno.test("strictPluginOnlyCustomization leaves only what plugins and the organisation supply", async () => {
  const loaded = ({ agents, skills, servers, hooks }) =>
    [...names([...agents, ...skills, ...servers]), ...commands(hooks)].join(" ");
  assert.equal(
    loaded(await under({ strictPluginOnlyCustomization: true, hooks: hook("Stop", "org") })),
    "kit:b kit:c plugin_kit_s org kit",
  );
  const partly = await under({ strictPluginOnlyCustomization: ["skills", "mcp"] });
  assert.equal(loaded(partly), "a kit:b kit:c plugin_kit_s user kit");
  assert.deepEqual(names(partly.shadowed), ["a"]);
});

Deno.test("The organisation's own plugins keep their hooks and allowed-tools under its locks", async () => {
  const locks = { allowManagedHooksOnly: true, allowManagedPermissionRulesOnly: true };
  const powers = ({ hooks, skills }) => [commands(hooks), skills.map(({ allowedTools }) => allowedTools.length)];
  assert.deepEqual(powers(await under(locks)), [[], [0, 0]]);
  const vouched = { ...locks, enabledPlugins: { "kit@acme": true }, extraKnownMarketplaces: { acme: {} } };
  assert.deepEqual(powers(await under(vouched)), [["kit"], [0, 1]]);
});

Deno.test("A plugin loads only from a marketplace that the organisation allows", async () => {
  const policies = [
    [{ strictKnownMarketplaces: [] }, 0],
    [{ strictKnownMarketplaces: [{ source: "github", repo: "acme/*" }] }, 1],
    [{ allowedMarketplaces: [{ source: "github", repo: "other/plugins" }] }, 0],
    [{ strictKnownMarketplaces: [{ source: "hostPattern", hostPattern: "^github\\.com$" }] }, 1],
    [{ blockedMarketplaces: [{ source: "git", url: "git@github.com:acme/plugins.git" }] }, 0],
    [{ blockedMarketplaces: [{ source: "pathPattern", pathPattern: ".*" }] }, 1],
  ];
  for (const [policy, count] of policies) {
    assert.equal((await under(policy)).plugins.length, count, JSON.stringify(policy));
  }
});

Deno.test("The organisation's claudeMd and managedMcpServers load, and nobody else's", async () => {
  const own = (name) => ({
    claudeMd: name,
    managedMcpServers: { [name]: { type: "http", url: "https://x.test" } },
    allowedMcpServers: [],
  });
  const { setup, memory } = await world({ [MANAGED]: own("org"), [USER]: own("user"), "CLAUDE.md": "project" });
  assert.deepEqual(memory().always.map(({ type, text }) => `${type} ${text}`), ["Managed org", "Project project"]);
  assert.deepEqual(names(setup.servers), ["org"]);
});

Deno.test("CLAUDE_CODE_DISABLE_CLAUDE_MDS leaves out every memory file", async () => {
  const files = {
    ...settings({ env: { CLAUDE_CODE_DISABLE_CLAUDE_MDS: "1" } }),
    "CLAUDE.md": "A",
    "src/CLAUDE.md": "B",
  };
  const memory = (await world(files)).memory();
  assert.deepEqual([memory.always, memory.forFile("src/a.ts")], [[], []]);
});

Deno.test("disableAutoMode takes back a defaultMode of auto, at either level", async () => {
  const modeUnder = async (policy) =>
    (await setupOf({ ...settings({ permissions: { defaultMode: "auto" } }), [MANAGED]: policy })).permissions
      .unpromptedMode;
  assert.equal(await modeUnder({}), "auto");
  assert.equal(await modeUnder({ disableAutoMode: "disable" }), undefined);
  assert.equal(await modeUnder({ permissions: { disableAutoMode: "disable" } }), undefined);
});
