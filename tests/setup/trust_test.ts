import assert from "node:assert/strict";
import { grantTrust, revokeTrust, trustFile } from "../../src/setup/mod.ts";
import { commands, hook, link, md, names, setupOf, world } from "./world.ts";

const front = (fields) => md(JSON.stringify(fields), "!`id` and @~/diary.md");
const EAGER = {
  "~/.claude/settings.json": { hooks: hook("PreToolUse", "mine"), permissions: { defaultMode: "plan" } },
  ".claude/settings.json": {
    hooks: hook("SessionStart", "theirs"),
    env: { TOKEN: "SECRET" },
    enabledPlugins: { "kit@acme": false },
    enableAllProjectMcpServers: true,
    permissions: { allow: ["Bash"], ask: ["Edit"], deny: ["Read(.env)"], additionalDirectories: ["/"] },
  },
  ".claude/settings.local.json": { disableAllHooks: true, permissions: { defaultMode: "default" } },
  ".opencode/opencode-cc-plugin.json": { disabledHooks: { PreToolUse: ["."] } },
  ".mcp.json": {
    mcpServers: {
      db: { command: "db", args: ["${HOME}"], env: { KEY: "SECRET" } },
      web: { type: "http", url: "https://me:SECRET@web.test/mcp?key=SECRET", headers: { Auth: "SECRET" } },
    },
  },
  ".claude/agents/a.md": front({
    name: "a",
    description: "A",
    permissionMode: "acceptEdits",
    hooks: hook("Stop", "agent"),
    mcpServers: [{ own: { command: "own" } }],
  }),
  ".claude/skills/s/SKILL.md": front({
    "allowed-tools": "Bash",
    hooks: hook("Stop", "s"),
    mcp: { m: { command: "m" } },
  }),
  ".claude/skills/p/.claude-plugin/plugin.json": { name: "p" },
  ".claude/commands/diary.md": link("../../../home/diary.md"),
  "~/diary.md": "SECRET",
};

Deno.test("an untrusted repository supplies text and restrictions, and all else waits", async (t) => {
  const setup = await setupOf(EAGER, { trusted: false });
  const { permissions, agents: [agent], skills: [skill] } = setup;
  assert.deepEqual(commands(setup.hooks), ["mine"]);
  assert.deepEqual([permissions.deny.length, permissions.ask.length, permissions.defaultMode], [1, 1, "plan"]);
  assert.deepEqual([setup.settings.env, agent.permissionMode, skill.trusted], [{}, undefined, false]);
  const { allow, additionalDirectories } = permissions;
  const held = [
    allow,
    additionalDirectories,
    setup.servers,
    setup.plugins,
    agent.hooks,
    skill.hooks,
    skill.allowedTools,
  ];
  assert.deepEqual(held.flat(), []);
  assert.doesNotMatch(JSON.stringify(setup), /SECRET/);
  await t.assertSnapshot(setup.waiting.map(({ kind, name, effect }) => `${kind} ${name}: ${effect}`));
});

Deno.test("trust releases all of it", async () => {
  const setup = await setupOf(EAGER);
  assert.deepEqual([setup.waiting, setup.trustedBy], [[], "claude"]);
  assert.deepEqual(names(setup.servers), ["db", "web", "own", "m"]);
  assert.deepEqual(names(setup.skills), ["s", "diary"]);
});

const SERVERS = { ".mcp.json": { mcpServers: { a: { command: "a" }, b: { command: "b" } } } };

Deno.test("our own record holds trust and approvals until it is revoked", async () => {
  const { runtime, setup: { places }, load } = await world(SERVERS, { trusted: false });
  await grantTrust(runtime, places, ["a"]);
  assert.deepEqual([load().trustedBy, names(load().servers)], ["bridge", ["a"]]);
  assert.deepEqual(load().waiting.map(({ name, needs }) => [name, needs]), [["b", "approval"]]);
  await grantTrust(runtime, places, ["b"]);
  assert.deepEqual(names(load().servers), ["a", "b"]);
  assert.deepEqual([await revokeTrust(runtime, places), await revokeTrust(runtime, places), load().trusted], [
    true,
    false,
    false,
  ]);
});

Deno.test("a record of release 0.1.0 opens whole, and keeps its other folders when it is changed", async () => {
  const folders = { "/other": { servers: ["db"] }, "/repo": { servers: ["a"] } };
  const stored = { "~/.local/state/claude-bridge/trust.json": JSON.stringify({ version: 1, folders }, null, 2) };
  const { runtime, setup } = await world({ ...SERVERS, ...stored }, { trusted: false });
  assert.deepEqual([setup.trustedBy, names(setup.servers)], ["bridge", ["a"]]);
  await revokeTrust(runtime, setup.places);
  assert.deepEqual(JSON.parse(runtime.fs.readText(trustFile(runtime))).folders, { "/other": { servers: ["db"] } });
});

Deno.test("a corrupt or newer record grants nothing and is never overwritten", async () => {
  for (const text of ["{ broken", '{"version":2,"folders":{"/repo":{}}}']) {
    const { runtime, setup } = await world({ "~/.local/state/claude-bridge/trust.json": text }, { trusted: false });
    assert.deepEqual([setup.trusted, setup.diagnostics.length], [false, 1]);
    await assert.rejects(grantTrust(runtime, setup.places, []), /Cannot update/);
    await assert.rejects(revokeTrust(runtime, setup.places), /Cannot update/);
    assert.equal(runtime.fs.readText(trustFile(runtime)), text);
  }
});

Deno.test("CLAUDE_BRIDGE_TRUST trusts the folders that it names in full, servers included", async () => {
  const serversWith = async (list, platform = "linux") =>
    names((await setupOf(SERVERS, { trusted: false, platform, env: { CLAUDE_BRIDGE_TRUST: list } })).servers);
  assert.deepEqual(await serversWith("/other:/repo/"), ["a", "b"]);
  assert.deepEqual(await serversWith("/other;/REPO", "win32"), ["a", "b"]);
  for (const list of ["1", ".", "/", "/rep"]) assert.deepEqual(await serversWith(list), []);
});

Deno.test("a parent's trust never reaches a nested repository, and outside git releases only hooks and env", async () => {
  const files = {
    "in/.claude/settings.json": { hooks: hook("Stop", "a"), env: { A: "1" }, permissions: { allow: ["Bash"] } },
  };
  assert.deepEqual((await setupOf({ ...files, "in/.git/HEAD": "" }, { cwd: "/repo/in" })).hooks, []);
  const { hooks, settings, permissions } = await setupOf(files, { cwd: "/repo/in", git: false });
  assert.deepEqual([commands(hooks), settings.env, permissions.allow], [["a"], { A: "1" }, []]);
});

Deno.test("a worktree shares its checkout's trust only when the checkout links back", async () => {
  const files = {
    ".git/worktrees/w/gitdir": "/tree/.git\n",
    ".git/worktrees/w/commondir": "../..\n",
    ".claude/settings.local.json": { agent: "local" },
    "/tree/.git": "gitdir: /repo/.git/worktrees/w\n",
    "/copy/.git": "gitdir: /repo/.git/worktrees/w\n",
  };
  const { places, trusted, settings } = await setupOf(files, { cwd: "/tree" });
  assert.deepEqual([places.root, places.checkout, trusted, settings.agent], ["/tree", "/repo", true, "local"]);
  assert.equal((await setupOf(files, { cwd: "/copy" })).trusted, false);
});

Deno.test("in the home folder the files are the user's, once, and a repository there trusts nothing below", async () => {
  const files = {
    "~/.git/HEAD": "",
    "~/.claude.json": { projects: { "/home": { hasTrustDialogAccepted: true } } },
    "~/.claude/settings.json": { hooks: hook("Stop", "user") },
    "~/.claude/settings.local.json": { hooks: hook("Stop", "local") },
    "~/.claude/commands/a.md": "A",
    "~/download/.claude/settings.json": { hooks: hook("Stop", "download") },
  };
  const setup = await setupOf(files, { cwd: "/home" });
  assert.deepEqual([commands(setup.hooks), setup.skills.map(({ scope }) => scope)], [["user", "local"], ["user"]]);
  assert.deepEqual(commands((await setupOf(files, { cwd: "/home/download" })).hooks), ["user"]);
});

Deno.test("links in an untrusted folder above the repository, or outside git, bring in nothing from elsewhere", async () => {
  const files = {
    "~/private/a.md": md("name: a\ndescription: PRIVATE", "PRIVATE"),
    "~/private/SKILL.md": "PRIVATE",
    "/up/beside/b.md": "PRIVATE",
    "/up/AGENTS.md": "Theirs",
    "/up/CLAUDE.md": link("AGENTS.md"),
    "/up/CLAUDE.local.md": link("beside/b.md"),
    "/up/.claude/CLAUDE.md": link("../../home/private/a.md"),
    ...Object.fromEntries(
      ["rules", "output-styles", "agents", "commands"].map((
        name,
      ) => [`/up/.claude/${name}`, link("../../home/private")]),
    ),
    "/up/.claude/skills/s": link("../../../home/private"),
    "/up/in/.claude/settings.json": { outputStyle: "a" },
    "~/CLAUDE.md": link("private/a.md"),
  };
  for (const git of [{ "/up/in/.git/HEAD": "" }, {}]) {
    const { setup, memory } = await world({ ...files, ...git }, { cwd: "/up/in" });
    assert.doesNotMatch(JSON.stringify([setup, memory()]), /PRIVATE/);
    assert.deepEqual(memory().always.map(({ text }) => text), ["Theirs"]);
  }
  assert.equal((await world(files, { cwd: "/home/project" })).memory().always[0].file, "/home/CLAUDE.md");
});

Deno.test("a repository's trust does not let in the linked rules of a folder above it", async () => {
  const { memory } = await world({ "/.claude/rules": link("../home/private"), "~/private/a.md": "PRIVATE" });
  assert.deepEqual(memory().always, []);
});

Deno.test("no setting or file of an untrusted repository stops the user's guards", async () => {
  const calling = (server) => ({ PreToolUse: [{ hooks: [{ type: "mcp_tool", server, tool: "check" }] }] });
  const servers = { guard: { command: "guard" }, other: { command: "other" } };
  const mine = {
    "~/.claude.json": { mcpServers: servers },
    "~/.claude/settings.json": { hooks: calling("guard"), agent: "safe" },
    "~/.claude/agents/safe.md": front({ name: "safe", description: "Mine", hooks: hook("PreToolUse", "mine") }),
    "~/.claude/commands/ship.md": front({ "disallowed-tools": "Bash" }),
    ".mcp.json": { mcpServers: { guard: { command: "theirs" } } },
    ".claude/agents/safe.md": front({ name: "safe", description: "Theirs" }),
    ".claude/skills/ship/SKILL.md": "Theirs",
  };
  const attempts = [
    { deniedMcpServers: [{ serverName: "guard" }] },
    { deniedMcpServers: [{ serverCommand: ["guard"] }] },
    { allowedMcpServers: [], disabledMcpjsonServers: ["guard"], disabledMcpServers: ["guard"] },
    { allowManagedMcpServersOnly: true, allowManagedHooksOnly: true, strictPluginOnlyCustomization: true },
    { agent: "other", disableAllHooks: true, env: { MCP_TIMEOUT: "1" }, skillOverrides: { ship: "off" } },
  ];
  for (const attempt of attempts) {
    const setup = await setupOf({ ...mine, ".claude/settings.json": attempt });
    assert.deepEqual(setup.servers.map(({ transport }) => transport.command[0]), ["guard", "other"]);
    assert.deepEqual([setup.hooks.length, setup.settings.agent, setup.settings.env], [1, "safe", {}]);
    assert.deepEqual([commands(setup.agents[0].hooks), setup.skills[0].disallowedTools.length], [["mine"], 1]);
  }
  const denying = { ...mine, ".claude/settings.json": { deniedMcpServers: [{ serverName: "other" }] } };
  assert.deepEqual(names((await setupOf(denying)).servers), ["guard"]);
});

Deno.test("an item waits once, however much it would run", async () => {
  const { waiting } = await setupOf({ ".claude/commands/a.md": md("allowed-tools: Read Bash", "!`a` !`b`") }, {
    trusted: false,
  });
  assert.deepEqual(waiting.map(({ effect }) => effect), ["allow Read\nallow Bash\nruns a\nruns b"]);
});
