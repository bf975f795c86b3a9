import assert from "node:assert/strict";
import fs from "node:fs";
import { causes, commands, hook, md, names, plain, setupOf } from "./world.ts";

const PLUGINS = "/home/.claude/plugins";
const KIT = `${PLUGINS}/cache/acme/kit/1`;
const RECORDS = `${PLUGINS}/installed_plugins.json`;
const KNOWN = `${PLUGINS}/known_marketplaces.json`;
const MANIFEST = ".claude-plugin/plugin.json";

/** The files of `kit@acme`, installed and enabled for the user. */
function kit(files = {}, entry = {}, settings = {}) {
  return {
    "~/.claude/settings.json": { enabledPlugins: { "kit@acme": true }, ...settings },
    [KNOWN]: { acme: { source: { source: "github" }, installLocation: "/market" } },
    "/market/.claude-plugin/marketplace.json": { plugins: [{ name: "kit", source: "./kit", ...entry }] },
    [RECORDS]: { version: 2, plugins: { "kit@acme": [{ scope: "user", installPath: KIT }] } },
    [`${KIT}/README`]: "",
    ...Object.fromEntries(Object.entries(files).map(([name, content]) => [`${KIT}/${name}`, content])),
  };
}
const rootOf = async (files, settings?) => (await setupOf(files, settings)).plugins[0]?.root;

Deno.test("a plugin's items take its manifest's name, and their bare names where free", async () => {
  const { agents, skills } = await setupOf({
    ...kit({
      [MANIFEST]: { name: "tools" },
      "agents/db/file.md": md("name: reviewer\nhooks: {}", "In ${CLAUDE_PLUGIN_ROOT} and ${CLAUDE_PLUGIN_DATA}"),
      "skills/a tip/SKILL.md": md("name: hint"),
      "commands/git/sync.md": md("description: Syncs"),
      "commands/taken.md": "No description",
    }),
    ".claude/commands/taken.md": "Mine",
  });
  assert.deepEqual([agents[0].name, agents[0].prompt], ["tools:db:reviewer", `In ${KIT} and ${PLUGINS}/data/kit-acme`]);
  assert.deepEqual(skills.map(({ name, aliases, unlisted }) => [name, aliases, !!unlisted]), [
    ["taken", [], false],
    ["tools:a-tip", ["tools:hint", "a-tip", "hint"], false],
    ["tools:git:sync", ["git:sync"], false],
    ["tools:taken", [], true],
  ]);
});

Deno.test("a plugin's agent with broken front matter loads under its file name, never with all tools", async () => {
  const { agents } = await setupOf(kit({
    "agents/a.md": md('name: x\ndescription: d\nuser: "hi"\n<example>\ntools: Read'),
    "agents/b.md": "---\nname: y\ntools: Read\nNever closed",
    "agents/c.md": md("description: a: b\n  tools: Read"),
    "agents/d.md": md('description: a: b\ntools: Read\nuser: "hi"\n<example>\n disallowedTools: Read'),
  }));
  assert.deepEqual(agents.map(({ name, tools }) => [name, tools]), [
    ["kit:a", ["Read"]],
    ["kit:b", []],
    ["kit:c", []],
    ["kit:d", []],
  ]);
});

Deno.test("only true enables a plugin, and the higher scope decides", async () => {
  assert.equal(await rootOf(kit({}, {}, { enabledPlugins: {} })), undefined);
  const off = { ...kit(), ".claude/settings.json": { enabledPlugins: { "kit@acme": false } } };
  assert.equal(await rootOf(off), undefined);
  assert.equal(await rootOf(off, { trusted: false }), KIT);
});

Deno.test("the first record that applies here decides, in any form of the records", async () => {
  const elsewhere = { scope: "project", projectPath: "/other", installPath: "/market" };
  const forms = [
    { "kit@acme": [elsewhere, { scope: "local", projectPath: "/repo", installPath: KIT }, { installPath: "/repo" }] },
    { "kit@acme": { installPath: KIT } },
    [{ name: "kit", marketplace: "acme", installPath: KIT }],
  ];
  for (const plugins of forms) assert.equal(await rootOf({ ...kit(), [RECORDS]: { plugins } }), KIT);
});

Deno.test("with no record, the newest cached copy that is not orphaned loads", async () => {
  const old = (folder) => [fs.mkdirSync(folder), fs.utimesSync(folder, 1, 1)];
  const files = { ...kit(), [RECORDS]: {}, [`${KIT}0`]: old, [`${KIT}1/.orphaned_at`]: "1" };
  assert.equal(await rootOf(files), KIT);
});

Deno.test("a folder marketplace is read in place, and a delisted plugin is not read", async () => {
  const known = { acme: { source: { source: "directory", path: "/market" }, installLocation: "/market" } };
  assert.equal(await rootOf({ ...kit(), [KNOWN]: known, "/market/kit/README": "" }), "/market/kit");
  assert.match(causes(await setupOf(kit({}, { name: "other" }))), /no longer lists it/);
});

Deno.test("a plugin that is not installed gets the commands that install it", async () => {
  const { diagnostics: [{ remedy }] } = await setupOf({
    ".claude/settings.json": {
      enabledPlugins: { "kit@acme": true },
      extraKnownMarketplaces: { acme: { source: { source: "github", repo: "example/acme" } } },
    },
  });
  assert.match(remedy, /\/plugin marketplace add example\/acme, then \/plugin install kit@acme$/);
});

Deno.test("a bad manifest, a conflict or a missing dependency costs the plugin", async () => {
  for (
    const files of [
      kit({ [MANIFEST]: "{" }),
      kit({ [MANIFEST]: { name: "kit" } }, { strict: false, skills: ["./"] }),
      kit({ [MANIFEST]: { name: "kit", dependencies: [{ name: "base" }] } }),
    ]
  ) {
    const { plugins, diagnostics } = await setupOf(files);
    assert.deepEqual([plugins, diagnostics.length], [[], 1]);
  }
});

Deno.test("manifest paths replace commands but add skills, and may not leave the plugin", async () => {
  const setup = await setupOf(kit({
    [MANIFEST]: { name: "kit", commands: ["./extra/run.md", "../../../../../../../repo"], skills: "./more/one" },
    "extra/run.md": "",
    "commands/old.md": "",
    "more/one/SKILL.md": "",
    "skills/usual/SKILL.md": "",
  }));
  assert.deepEqual(names(setup.skills), ["kit:usual", "kit:one", "kit:run"]);
  assert.match(causes(setup), /leaves the plugin/);
});

Deno.test("an entry may pick skills from the marketplace's root, or give commands as a map", async () => {
  const entry = { source: "./", skills: ["./skills/a"], commands: { hi: { content: "Hello", argumentHint: "who" } } };
  const { skills } = await setupOf(kit({ "skills/a/SKILL.md": "", "skills/b/SKILL.md": "" }, entry));
  assert.deepEqual([names(skills), skills[1].body, skills[1].argumentHint], [["kit:a", "kit:hi"], "Hello", "who"]);
});

Deno.test("a plugin may be one skill, or lie among the skills", async () => {
  const { skills } = await setupOf({
    ...kit({ "SKILL.md": md("name: solo") }),
    [`~/.claude/skills/own/${MANIFEST}`]: { name: "own" },
    "~/.claude/skills/own/SKILL.md": "",
    "~/.claude/skills/own/commands/go.md": "",
  });
  assert.deepEqual(names(skills), ["own", "kit:solo", "own:go"]);
});

Deno.test("hooks add up, each file once and as written, and the entry's replace their event", async () => {
  const setup = await setupOf(kit({
    [MANIFEST]: { name: "kit", hooks: ["./hooks/hooks.json", hook("SessionEnd", "inline")] },
    "hooks/hooks.json": { hooks: { ...hook("PreToolUse", "${CLAUDE_PLUGIN_ROOT}/a"), ...hook("Stop", "own") } },
  }, { hooks: hook("Stop", "entry") }));
  assert.deepEqual(commands(setup.hooks), ["${CLAUDE_PLUGIN_ROOT}/a", "inline", "entry"]);
  assert.ok(setup.watched.some(({ file }) => file === `${KIT}/hooks/hooks.json`));
});

Deno.test("servers and language servers get the plugin's variables and the user's options", async (t) => {
  const userConfig = { region: { default: "us" }, tier: { default: 2 } };
  const config = (region) => ({ pluginConfigs: { "kit@acme": { options: { region } } } });
  const lspServers = { go: { command: "${CLAUDE_PLUGIN_ROOT}/ls", extensionToLanguage: { ".go": "go" } } };
  const files = {
    [MANIFEST]: {
      name: "kit",
      userConfig,
      mcpServers: { "my.db": { command: "db", args: ["${user_config.region}"] } },
    },
    ".mcp.json": { "my.db": { command: "old" }, web: { type: "sse", url: "https://web.test/${user_config.tier}" } },
    "bin/tool": "",
    "settings.json": { agent: "main" },
  };
  const { plugins, servers, languageServers, settings } = await setupOf({
    ...kit(files, { lspServers }, config("eu")),
    ".claude/settings.json": config("repository"),
  });
  assert.equal(settings.agent, "kit:main");
  const rest = [...servers, ...languageServers].map((server) => ({ ...server, plugin: undefined }));
  await t.assertSnapshot(plain([...plugins, ...rest]));
});

Deno.test("beside sources, plugins load only when asked for, and from where", async () => {
  assert.equal(await rootOf(kit(), { options: { sources: [] } }), undefined);
  assert.equal(await rootOf(kit(), { options: { sources: [], claudePlugins: true } }), KIT);
  const files = { "/fake/settings.json": { enabledPlugins: { "a@b": true } }, "/fake/plugins/cache/b/a/1/README": "" };
  const options = { claudePlugins: { claudeConfigDir: "/fake", cwd: "/elsewhere" } };
  assert.equal(await rootOf(files, { options }), "/fake/plugins/cache/b/a/1");
});
