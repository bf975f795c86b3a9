import assert from "node:assert/strict";
import { shortHash } from "../../src/text/mod.ts";
import { openApp } from "../plugins/driver.ts";
import { REGISTERED, user } from "./support.ts";

const described = (name, length) => `---\nname: ${name}\ndescription: ${"d".repeat(length)}\n---\nText`;
const FILES = {
  ...REGISTERED,
  "CLAUDE.md": "m".repeat(5000),
  "~/.claude/agents/a.md": described("a", 2994),
  ".claude/skills/s/SKILL.md": described("s", 994),
  "~/.claude/skills/t/SKILL.md": described("t", 94),
};

Deno.test("doctor says what each source adds to a request, the heaviest first", async () => {
  const { cli } = user(FILES);
  const { text } = await cli("doctor", { weight: true });
  assert.match(
    text,
    /carries 9,\d{3} characters of this setup. The most:\n {2}5,\d{3} {2}CLAUDE.md\n {2}3,000 {2}user agents\n {2}1,000 {2}project skills and commands\nFound/,
  );
  assert.match((await cli("doctor --all", { weight: true })).text, /\n {4}100 {2}user skills and commands\n/);
});

Deno.test("doctor weighs an MCP server once a session has run it", async () => {
  const state = { mcpServers: { demo: { command: "true" } } };
  const look = Object.assign(() => "", { description: "d".repeat(4000) });
  await using app = await openApp(2, { files: { "~/.claude.json": state }, servers: { demo: { look } } });
  const { cli } = user({}, { env: { HOME: app.at("~/"), CLAUDE_BRIDGE_TRUST: app.at("") } });
  const doctor = async (flags) =>
    (await cli(`doctor --opencode 2 ${flags}`, { directory: app.at(""), weight: true })).text;
  assert.deepEqual(JSON.parse(await doctor("--json")).weight, { sources: [], unweighed: ["demo"] });
  await app.prompt();
  assert.match(await doctor(""), /\n {2}4,0\d\d {2}MCP server demo\n/);
});

const STORED = {
  "of version 1 open whole": ['{"version":1,"servers":{"demo":70,"gone":9}}', [{
    source: "MCP server demo",
    characters: 70,
  }]],
  "of a later version are ignored": ['{"version":2,"servers":{"demo":70}}', []],
  "that are cut short are ignored": ['{"version":1,"servers":{"de', []],
};

for (const [what, [text, sources]] of Object.entries(STORED)) {
  Deno.test(`Stored weights ${what}`, async () => {
    const { cli, path, write } = user({}, { claudeJson: { mcpServers: { demo: { command: "true" } } } });
    write(`~/.cache/claude-bridge/weights/${shortHash(path(""))}.json`, text);
    assert.deepEqual(JSON.parse((await cli("doctor --json", { weight: true })).text).weight.sources, sources);
  });
}
