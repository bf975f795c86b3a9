import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openStage, openTerminal, startServer, TMUX } from "../../scripts/harness/mod.ts";

const item = (fields, body = "Text") => `---\n${fields}\n---\n${body}\n`;
const BINARY = Uint8Array.from({ length: 4096 }, (_, index) => index * 7 % 256);

const SETUP = {
  files: {
    ".claude/agents/good-agent.md": item("name: good-agent\ndescription: Works"),
    ".claude/commands/good-command.md": item("description: A good command", "GOOD-BODY"),
    ".claude/skills/good-skill/SKILL.md": item("name: good-skill\ndescription: Works"),

    ".claude/agents/blue.md": item("name: blue\ndescription: A colour by name\ncolor: blue"),
    ".claude/agents/plaid.md": item("name: plaid\ndescription: No colour\ncolor: '#12'"),
    ".claude/agents/fields.md": item(
      "name: fields\ndescription: Odd\nmode: sideways\nmaxTurns: -1.5\nmodel: [a]\ncolor: 7",
    ),
    ".claude/agents/unclosed.md": '---\nname: [unclosed\ndescription: "',
    ".claude/agents/binary.md": BINARY,
    ".claude/agents/escaping.md": item("name: ../../escaped\ndescription: Leaves its folder"),
    ".claude/agents/proto.md": item("name: __proto__\ndescription: Not a plain key"),
    ".claude/commands/binary.md": BINARY,
    ".claude/commands/empty.md": "",
    ".claude/commands/fields.md": item("description: { a: 1 }\nagent: 7\nsubtask: perhaps\nmodel: 3"),
    ".claude/skills/binary/SKILL.md": BINARY,
    ".claude/skills/escaping/SKILL.md": item("name: ../../escaped\ndescription: Leaves its folder"),
    ".claude/settings.json": {
      hooks: { PreToolUse: [7, { matcher: "(", hooks: [{}] }] },
      permissions: { deny: ["Bash(", 7] },
    },
    ".claude/settings.local.json": '{ "hooks": ',
    ".mcp.json": {
      mcpServers: { none: null, odd: { type: "pigeon" }, args: { command: 7, args: "x" }, url: { type: "http" } },
    },
    "CLAUDE.md": "@CLAUDE.md @missing.md",
    "~/.claude/settings.json": { enableAllProjectMcpServers: true, enabledPlugins: { "gone@nowhere": true } },
    "~/.claude/plugins/installed_plugins.json": BINARY,
  },
  setup: `set -e; cd .claude
    { printf -- '---\\nname: huge\\ndescription: Huge\\n---\\n'; head -c 30000000 /dev/zero | tr '\\0' x; } > agents/huge.md
    cp agents/huge.md commands/huge.md
    ln -s self.md agents/self.md
    ln -s .. commands/loop
    ln -s nowhere commands/dangling.md
    mkfifo agents/pipe.md`,
  model: [{ text: "The model answered" }],
};

const ROUTES = {
  opencode: { config: "/config", agents: "/agent", commands: "/command" },
  opencode2: { config: "/api/config", agents: "/api/agent", commands: "/api/command" },
};

/** OpenCode 2 answers before its plugins have loaded, so this asks until the names are there. */
async function assertListed(server, route, wanted) {
  let missing;
  for (let tries = 0; tries < 150; tries++, await sleep(200)) {
    const names = (await server.api(route)).flatMap(({ id, name }) => [id, name]);
    missing = wanted.filter((name) => !names.includes(name));
    if (!missing.length) break;
  }
  assert.deepEqual(missing, [], `missing from ${route}`);
}

export function testBadInput(host) {
  Deno.test(`With a setup full of bad input, ${host} answers and lists the good items`, async () => {
    await using stage = await openStage(SETUP, host);
    await using server = await startServer(stage);
    await assertListed(server, ROUTES[host].agents, ["good-agent", "blue", "plaid"]);
    await assertListed(server, ROUTES[host].commands, ["good-command", "good-skill"]);
    assert.match(JSON.stringify(await server.api(ROUTES[host].config)), /claude-sonnet-4-5/);
    assert.deepEqual(
      readdirSync(stage.dirs.home, { recursive: true }).filter((path) => /(^|\/)escaped/.test(path)),
      [],
    );
  });

  Deno.test(
    `With a setup full of bad input, the terminal UI of ${host} offers a good command`,
    { ignore: !TMUX },
    async () => {
      await using stage = await openStage(SETUP, host);
      await using terminal = await openTerminal(stage);
      await terminal.waitFor("Sonnet");
      await terminal.type("/good-c");
      assert.match(await terminal.waitFor("A good command"), /\/good-command/);
    },
  );
}
