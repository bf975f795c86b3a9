import assert from "node:assert/strict";
import { loadMemory, loadSetup, readSettingsText } from "../../src/setup/mod.ts";
import { causes, link, md, setupOf, world } from "./world.ts";

const SHARED = "/repo/.claude/settings.json";
const denying = (rule) => JSON.stringify({ permissions: { deny: [rule] } });
const denied = ({ permissions }) => permissions.deny.map(({ text }) => text);
const invalid = ({ watched }) => watched.filter((file) => file.invalid).map(({ file }) => file);

Deno.test("A running session's settings texts stand in for the disk until it drops them", async () => {
  const part = "/etc/claude-code/managed-settings.d/a.json";
  const { runtime } = await world({ [SHARED]: denying("Bash"), [part]: denying("Edit") });
  const settingsTexts = new Map();
  const load = () => loadSetup(runtime, "/repo", {}, { settingsTexts });
  load();
  runtime.fs.writeText(SHARED, denying("Read"));
  runtime.fs.writeText("/home/.claude/settings.json", denying("Grep"));
  runtime.fs.remove(part);
  assert.deepEqual(denied(load()), ["Bash", "Edit"]);
  settingsTexts.delete(SHARED);
  assert.deepEqual(denied(load()), ["Read", "Edit"]);
  assert.deepEqual(readSettingsText(runtime, SHARED), { readable: true, text: settingsTexts.get(SHARED) });
});

Deno.test("A settings file that is dropped is marked invalid, and an unreadable one is reported each time", async () => {
  const local = "/repo/.claude/settings.local.json";
  const { runtime } = await world({ [SHARED]: "{", [local]: "\0", "~/.claude/settings.json": "" });
  const settingsTexts = new Map();
  for (const _ of [1, 2]) {
    const setup = loadSetup(runtime, "/repo", {}, { settingsTexts });
    assert.deepEqual(invalid(setup), [SHARED, local]);
    assert.match(causes(setup), /binary file/);
  }
  assert.equal(readSettingsText(runtime, local).readable, false);
});

Deno.test("The paths of items and of memory cover what is there and what may come", async () => {
  const { setup, memory } = await world({
    ".claude/skills/tip/SKILL.md": "Tip",
    ".claude/skills/empty/notes.txt": "",
    ".claude/commands/git/sync.md": "Sync",
    "CLAUDE.md": "@later.md",
    "src/a.ts": "",
  });
  const lacking = (paths, wanted) => wanted.split(" ").filter((path) => !paths.includes(path));
  const items = "skills skills/tip skills/tip/SKILL.md skills/empty commands/git commands/git/sync.md agents";
  assert.deepEqual(lacking(setup.itemPaths, items.replace(/\S+/g, "/repo/.claude/$&")), []);
  assert.deepEqual(lacking(setup.itemPaths, "/home/.claude/skills /repo/.mcp.json"), []);
  const loaded = memory();
  loaded.forFile("src/a.ts");
  const files = "/repo/CLAUDE.md /repo/later.md /repo/.claude/rules /home/.claude/CLAUDE.md /repo/src/CLAUDE.md";
  assert.deepEqual(lacking(loaded.paths, files), []);
});

Deno.test("Read denies keep out the project's memory, imports and links, but not the user's own plain files", async () => {
  const { runtime, setup } = await world({
    "~/.claude/CLAUDE.md": "Mine @/repo/secret/a.md",
    "~/.claude/rules/linked.md": link("../../../repo/secret/b.md"),
    "CLAUDE.md": "Open @secret/a.md",
    "CLAUDE.local.md": "Local",
    ".claude/rules/linked.md": link("../../secret/b.md"),
    ".claude/output-styles/s.md": link("../../secret/b.md"),
    [SHARED]: { outputStyle: "s" },
    "secret/a.md": "A",
    "secret/b.md": "B",
  });
  const memory = loadMemory(runtime, setup, (path) => !/secret|^\/home|local/.test(path));
  assert.deepEqual(memory.always.map(({ file }) => file), ["/home/.claude/CLAUDE.md", "/repo/CLAUDE.md"]);
  assert.equal(memory.style, undefined);
  assert.match(causes(memory), /a Read rule denies it/);
});

Deno.test("Agent(a, b) limits whom an agent may call, however the list is written", async () => {
  const lists = [
    ["Read, Agent(a, b)", ["a", "b"]],
    ["[Read, Agent(a, b, c), Grep]", ["a", "b", "c"]],
    ["Task(a) Agent(b)", ["a", "b"]],
    ["Agent", undefined],
    ["Read", undefined],
  ];
  for (const [tools, expected] of lists) {
    const { agents } = await setupOf({ ".claude/agents/x.md": md(`name: x\ndescription: X\ntools: ${tools}`) });
    assert.deepEqual(agents[0].callableAgents, expected, tools);
  }
});

Deno.test("An untrusted repository may narrow the models, and has no say over the user's http hooks", async () => {
  const lists = (...entries) => ({
    availableModels: entries,
    allowedHttpHookUrls: entries,
    httpHookAllowedEnvVars: entries,
  });
  const files = { "~/.claude/settings.json": lists("a", "b"), [SHARED]: lists("b", "c") };
  const read = ({ settings }) => Object.keys(lists()).map((key) => settings[key].join(""));
  assert.deepEqual(read(await setupOf(files, { trusted: false })), ["b", "ab", "ab"]);
  assert.deepEqual(read(await setupOf(files)), ["abc", "abc", "abc"]);
  const managed = { ...files, "/etc/claude-code/managed-settings.json": lists("d") };
  assert.deepEqual(read(await setupOf(managed)), ["d", "abcd", "abcd"]);
});
