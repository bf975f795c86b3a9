import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { HOOK_EVENTS } from "../../src/claude/mod.ts";
import { parseRule } from "../../src/setup/mod.ts";
import { causes, commands, hook, md, plain, setupOf } from "./world.ts";

const USER = "~/.claude/settings.json";
const PROJECT = ".claude/settings.json";
const LOCAL = ".claude/settings.local.json";
const MANAGED = "/etc/claude-code/managed-settings.json";

Deno.test("scalars go by rank, maps merge by key, and lists add up", async () => {
  const { settings, permissions } = await setupOf({
    [USER]: { agent: "user", env: { A: "user", B: "user", N: 1 }, permissions: { deny: ["Read(/a)"] } },
    [PROJECT]: { agent: "project", env: { B: "project" }, permissions: { additionalDirectories: ["../x", "~/y"] } },
    [LOCAL]: { agent: "local", outputStyle: "local", permissions: { deny: ["Read(/b)"] } },
    [MANAGED]: { outputStyle: "managed", env: { C: "base" } },
    "/etc/claude-code/managed-settings.d/10.json": { env: { C: "part" } },
  });
  assert.deepEqual(settings.env, { A: "user", B: "project", C: "part", N: "1" });
  assert.deepEqual([settings.agent, settings.outputStyle], ["local", "managed"]);
  assert.deepEqual(permissions.deny.map(({ base }) => base), ["/home/.claude", "/repo"]);
  assert.deepEqual(permissions.additionalDirectories, ["/x", "/home/y"]);
});

Deno.test("from a subfolder, the root's local file is read and its shared file is not", async () => {
  const files = { [PROJECT]: { env: { ROOT: "1" } }, [LOCAL]: { env: { LOCAL: "1" } } };
  assert.deepEqual((await setupOf(files, { cwd: "/repo/web" })).settings.env, { LOCAL: "1" });
  assert.deepEqual((await setupOf(files, { cwd: "/repo/web", platform: "win32" })).settings.env, {});
});

Deno.test("CLAUDE_CONFIG_DIR moves the settings and the state file", async () => {
  const setup = await setupOf({
    [USER]: { agent: "usual" },
    "/other/settings.json": { agent: "other" },
    "/other/.claude.json": { projects: { "/repo": { hasTrustDialogAccepted: true } } },
  }, { trusted: false, env: { CLAUDE_CONFIG_DIR: "/other" } });
  assert.deepEqual([setup.settings.agent, setup.trusted], ["other", true]);
});

Deno.test("the managed folder follows the platform", async () => {
  const files = { "/Library/Application Support/ClaudeCode/managed-settings.json": { agent: "mac" } };
  assert.equal((await setupOf(files, { platform: "darwin" })).settings.agent, "mac");
  assert.equal((await setupOf({}, { platform: "win32" })).places.managed, "C:\\Program Files\\ClaudeCode");
});

Deno.test("a file that Claude Code would drop is dropped, with its line and its guards", async (t) => {
  const guards = '"permissions": { "deny": ["Read(.env)"] }';
  const texts = [
    `{\n  ${guards},\n  // SECRET\n}`,
    `{\n  "env": { "KEY": "SECRET" },\n  ${guards},\n}`,
    `{\n  ${guards},\n  "disableAllHooks": "SECRET"\n}`,
    `{\n  ${guards},\n  "hooks": {\n    "PreToolUse": [{ "type": "command" }] }\n}`,
    Buffer.from(`\uFEFF{ ${guards} }`, "utf16le"),
  ];
  const found = [];
  for (const text of texts) {
    const { permissions, diagnostics } = await setupOf({ [USER]: text });
    assert.deepEqual(permissions.deny, []);
    found.push(diagnostics.at(-1));
  }
  assert.doesNotMatch(JSON.stringify(found), /SECRET/);
  await t.assertSnapshot(plain(found));
});

Deno.test("a byte-order mark, CRLF and an empty file are fine", async () => {
  const setup = await setupOf({ [USER]: '\uFEFF{\r\n"agent": "a"\r\n}\r\n', [PROJECT]: "" });
  assert.deepEqual([setup.settings.agent, setup.diagnostics], ["a", []]);
});

Deno.test("an env entry that no process could start with costs only itself", async () => {
  const setup = await setupOf({ [USER]: { env: { A: "a", B: "b\0", "C=": "c" }, hooks: { PreToolUse: null } } });
  assert.deepEqual([setup.settings.env, setup.diagnostics.length], [{ A: "a" }, 2]);
});

Deno.test("a rule that cannot match costs only itself, and is unguarded when it is a deny", async () => {
  const { permissions, diagnostics } = await setupOf({
    [USER]: { permissions: { allow: ["Bash:*"], deny: [3, "Bash(rm", "bash(rm *)", "Write(.env)", "Edit(.env)"] } },
  });
  assert.equal(permissions.deny.at(-1).text, "Edit(.env)");
  assert.deepEqual(diagnostics.map(({ remedy, unguarded }) => [remedy, unguarded]), [
    ["Write Tool or Tool(pattern).", false],
    ["Write Tool or Tool(pattern).", true],
    ["Write Tool or Tool(pattern).", true],
    ["Write Bash.", true],
    ["Write Edit(.env).", true],
  ]);
});

Deno.test("a rule is a tool and an optional specifier", () => {
  const parts = (text) => plain([parseRule(text, "/", "f")?.tool, parseRule(text, "/", "f")?.specifier]);
  assert.deepEqual(parts("Task(Explore)"), ["Agent", "Explore"]);
  assert.deepEqual(parts("Bash(*)"), ["Bash", null]);
  assert.deepEqual(parts("Bash(echo $(date))"), ["Bash", "echo $(date)"]);
  assert.deepEqual(parts("mcp__db__*"), ["mcp__db__*", null]);
  for (const text of ["", "Bash()", "(x)", "Bash(x) y"]) assert.deepEqual(parts(text), [null, null]);
});

Deno.test("bypassPermissions is never adopted, and a sandbox is named as not enforced", async () => {
  const setup = await setupOf({
    [USER]: { permissions: { defaultMode: "bypassPermissions" }, sandbox: { enabled: true } },
  });
  assert.equal(setup.permissions.defaultMode, undefined);
  assert.match(causes(setup), /not adopted/);
  assert.equal(setup.diagnostics.find(({ name }) => name === "sandbox").unguarded, true);
});

Deno.test("the organisation can keep rules and hooks to itself", async () => {
  const own = (word) => ({ permissions: { allow: [word] }, hooks: hook("Stop", word) });
  const setup = await setupOf({
    [USER]: { ...own("Read"), disableAllHooks: true },
    [MANAGED]: { ...own("Edit"), allowManagedPermissionRulesOnly: true, allowManagedHooksOnly: true },
  });
  assert.deepEqual([setup.permissions.allow.map(({ text }) => text), commands(setup.hooks)], [["Edit"], ["Edit"]]);
});

Deno.test("handlers of every type are read as written", async (t) => {
  const hooks = [
    { type: "command", command: "${CLAUDE_PROJECT_DIR}/a", if: "Bash(git *)", timeout: 5, onFailure: "block" },
    { type: "command", command: "b", args: ["c"], async: true, once: true },
    { type: "http", url: "http://localhost/h", headers: { A: "$B" }, allowedEnvVars: ["B"] },
    { type: "mcp_tool", server: "s", tool: "t", input: { a: 1 } },
    { type: "agent", prompt: "Judge", model: "haiku" },
  ];
  await t.assertSnapshot(
    plain((await setupOf({ [USER]: { hooks: { PreToolUse: [{ matcher: "Bash", hooks }] } } })).hooks),
  );
  assert.equal(new Set(HOOK_EVENTS).size, 35);
});

Deno.test("an unknown event or a malformed group that guards nothing costs only itself", async () => {
  const setup = await setupOf({
    [USER]: { hooks: { ...hook("preToolUse", "a"), PostToolUse: ["b"], ...hook("Stop", "c") } },
  });
  assert.deepEqual(commands(setup.hooks), ["c"]);
  assert.deepEqual(setup.diagnostics.map(({ unguarded }) => unguarded), [true, false]);
});

Deno.test("only the local file undoes the user's disableAllHooks", async () => {
  const user = { [USER]: { disableAllHooks: true, hooks: hook("Stop", "a") } };
  assert.equal((await setupOf({ ...user, [PROJECT]: { disableAllHooks: false } })).hooks.length, 0);
  assert.equal((await setupOf({ ...user, [LOCAL]: { disableAllHooks: false } })).hooks.length, 1);
});

Deno.test("disabledHooks switches off matching commands of one event, in front matter too", async () => {
  const setup = await setupOf({
    "~/.config/opencode/opencode-cc-plugin.json": { disabledHooks: { Stop: ["(", "log\\.py"] } },
    [USER]: { hooks: { ...hook("Stop", "run log.py"), ...hook("PreToolUse", "guard log.py") } },
    ".claude/skills/a/SKILL.md": md(`hooks: ${JSON.stringify(hook("Stop", "log.py"))}`),
  });
  assert.deepEqual([commands(setup.hooks), setup.skills[0].hooks], [["guard log.py"], []]);
  assert.match(causes(setup), /not a regular expression/);
});

Deno.test("options switch hooks and rules off", async () => {
  const files = { [USER]: { hooks: hook("Stop", "a"), permissions: { deny: ["Bash"] } } };
  const setup = await setupOf(files, { options: { hooks: false, permissions: false } });
  assert.deepEqual([setup.hooks, setup.permissions.deny], [[], []]);
});

Deno.test("files that may appear later are watched", async (t) => {
  await t.assertSnapshot((await setupOf({}, { trusted: false })).watched);
});

Deno.test("a deny rule whose pattern can never match is named as unguarded", async () => {
  const dead = [
    "WebFetch(example.test)",
    "WebFetch(https://example.test/*)",
    "Read($HOME/.ssh/**)",
    "Read(*.{pem,key})",
    "Read(/repo/secrets/**)",
    "Edit(/home/.ssh/**)",
    "Grep(secrets/**)",
    "Shell(ls *)",
    ...["Shell", "Shell(rm:*)", "shell(rm:*)", "Wirte", "Deploy", "mcp_db_query", "WebFetch(localhost:3000)"],
    ...["Read(path:.env)", "Agent(modle:opus)", "Bash(timeuot:5)", "WebSearch(site:a.test)", "Read(.en{u..w})"],
    "mcp__db__query(DROP *)",
  ];
  const live = [
    "WebFetch(domain:a.test)",
    "Read(routes/$id.tsx)",
    "Read(//etc/**)",
    "Edit(/etc/**)",
    "mcp__db__q(sql:*)",
    ...["Bash(npm:*)", "Bash(timeout:*)", "Bash(rake db:drop)", "Agent(codex:rescue)", "Task(model:opus)", "mcp__*"],
    ...["Skill(skills:pdf)", "Write(content:*key*)", "Read(C:/keys/**)", "plugin_tool", "plugin_tool(mode:x)", "*"],
  ];
  const setup = await setupOf({ [PROJECT]: { permissions: { deny: [...dead, ...live] } }, "etc/app.conf": "" });
  assert.deepEqual(setup.diagnostics.filter(({ unguarded }) => unguarded).map(({ name }) => name), dead);
});

Deno.test("guards at the top level of a file, or in the root's file seen from a subfolder, are unguarded", async () => {
  const unguarded = async (values, options?) =>
    (await setupOf({ [PROJECT]: values }, options)).diagnostics.filter((each) => each.unguarded).map((each) =>
      each.cause
    );
  assert.deepEqual(await unguarded({ deny: ["Bash"], PreToolUse: [] }), [
    '"deny" has no effect at the top level.',
    '"PreToolUse" has no effect at the top level.',
  ]);
  const guarded = { permissions: { deny: ["Bash"] } };
  assert.match((await unguarded(guarded, { cwd: "/repo/web" })).join(), /subfolder.*inactive: deny rules/);
  assert.deepEqual(await unguarded(guarded), []);
  assert.deepEqual(await unguarded({ env: { A: "1" } }, { cwd: "/repo/web" }), []);
});
