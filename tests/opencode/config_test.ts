import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createClaudeBridge } from "../../mod.ts";
import { project } from "../project.ts";

const agent = (name, fields = "") => `---\nname: ${name}\ndescription: Does ${name}\n${fields}\n---\nPrompt`;
const skill = (fields = "") => `---\ndescription: Helps\n${fields}\n---\nSee \${CLAUDE_PLUGIN_ROOT}/x`;

async function configured({ runtime, directory }, options = {}, config = {}) {
  await (await createClaudeBridge(options, runtime)({ directory, client: {} })).config(config);
  return config;
}

Deno.test("a setup becomes OpenCode 1's config", async (t) => {
  using place = await project({
    ".claude/agents/a.md": agent("reader", "tools: Read, Edit, mcp__db__query\ncolor: Blue\nmaxTurns: 3\nmodel: haiku"),
    ".claude/agents/b.md": agent("build", "disallowedTools: Write, Edit, mcp__db\ncolor: chartreuse"),
    ".claude/commands/go.md": "---\ndescription: Goes\nargument-hint: [a] [b]\nagent: reader\nsubtask: true\n---\n$1",
    ".claude/skills/lore/SKILL.md": skill("name: lore\nuser-invocable: false"),
    "~/.claude.json": {
      mcpServers: {
        db: { type: "http", url: "http://127.0.0.1/mcp", oauth: { clientId: "id", scopes: "a b", callbackPort: 8123 } },
      },
    },
  });
  await t.assertSnapshot(await configured(place, {}, { permission: { "db_*": "ask" } }));
});

Deno.test("a source's taken name gets its namespace, or else replaces the other with a warning", async () => {
  using place = await project({ "~/one/agents/a.md": agent("a"), "~/two/agents/b.md": agent("b") });
  const sources = [{ dir: place.at("~/one"), namespace: "one" }, { dir: place.at("~/two") }];
  const config = await configured(place, { sources }, { agent: { a: { prompt: "Own" }, b: { prompt: "Own" } } });
  assert.deepEqual(["a", "one/a", "b"].map((name) => config.agent[name].prompt), ["Own", "Prompt", "Prompt"]);
  assert.deepEqual(place.logged.map((line) => line.split(" ")[0]), ["info", "warn"]);
});

Deno.test("two bridges with different sources are served by one", async () => {
  using place = await project({ "~/one/agents/a.md": agent("a"), "~/two/agents/b.md": agent("b") });
  const input = { directory: place.directory, client: {} };
  const start = (dir) => createClaudeBridge({ sources: [{ dir: place.at(dir) }] }, place.runtime)(input);
  const [first, second] = [await start("~/one"), await start("~/two")];
  const config = {};
  await first.config(config);
  assert.deepEqual(second, {});
  assert.ok(config.agent.a && config.agent.b);
});

Deno.test("the skill cache is written once, and prunes only its own files", async () => {
  using place = await project({
    "~/kit/skills/a/SKILL.md": skill(),
    "~/kit/skills/b/SKILL.md": skill(),
    "~/kit/skills/c/SKILL.md": skill("disable-model-invocation: true"),
  });
  const options = { sources: [{ dir: place.at("~/kit") }], cacheRoot: place.at("~/cache") };
  const [[folder]] = await Promise.all([1, 2].map(async () => (await configured(place, options)).skills.paths));
  const file = join(folder, "a/SKILL.md");
  assert.deepEqual(readdirSync(folder).sort(), ["a", "b"]);
  assert.match(readFileSync(file, "utf8"), /name: "a".*See \/.*\/kit\/x$/s);

  const { ino } = statSync(file);
  place.runtime.fs.writeText(join(folder, "foreign/SKILL.md"), "mine");
  writeFileSync(join(folder, "b/notes.txt"), "mine");
  place.runtime.fs.remove(place.at("~/kit/skills/b"));
  await configured(place, options);
  assert.equal(statSync(file).ino, ino);
  assert.deepEqual(["b/SKILL.md", "b/notes.txt", "foreign/SKILL.md"].map((name) => existsSync(join(folder, name))), [
    false,
    true,
    true,
  ]);
});

Deno.test("a headersHelper's output joins a server's headers", async () => {
  const server = { type: "http", url: "http://127.0.0.1/mcp", headers: { A: "1" }, headersHelper: `echo '{"B": "2"}'` };
  using place = await project({ "~/.claude.json": { mcpServers: { db: server } } });
  assert.deepEqual((await configured(place)).mcp.db.headers, { A: "1", B: "2" });
});

Deno.test("the companion's OpenCode starts servers only for writing, and never the companion", async () => {
  const mcpServers = {
    db: { command: "db" },
    self: { command: "node", args: ["/x/claude-bridge/package/cli.js", "mcp"] },
  };
  using place = await project({ "~/.claude.json": { mcpServers } }, { CLAUDE_BRIDGE_COMPANION: "1" });
  assert.equal((await configured(place)).mcp, undefined);
  place.runtime.env.CLAUDE_BRIDGE_COMPANION_WRITE = "1";
  assert.deepEqual(Object.keys((await configured(place)).mcp), ["db"]);
});
