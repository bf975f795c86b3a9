import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { group, REGISTERED, user } from "./support.ts";

const RECORD = "~/.local/state/claude-bridge/trust.json";
const FILES = {
  ...REGISTERED,
  ".claude/settings.json": {
    env: { TOKEN: "SECRET" },
    permissions: { allow: ["Bash(ls *)"] },
    hooks: { Stop: [group("", "echo hidden\r\x1b[2Kecho fine", "echo key=SECRET;rm -r src")] },
  },
  ".claude/commands/status.md": "!`git status`",
  ".mcp.json": { mcpServers: { docs: { command: "sh", env: { KEY: "SECRET" } } } },
  "~/notes.md": "Private",
};

Deno.test("Trust shows all that would run, and records nothing without a yes", async (t) => {
  const { session, cli, path } = user(FILES, { trusted: false });
  symlinkSync(path("~/notes.md"), path("CLAUDE.md"));
  await t.assertSnapshot(await session({ line: "trust", typed: "" }));
  const { code, text } = await cli("trust");
  assert.equal(code, 1);
  assert.match(text, /Pass --yes/);
  assert.ok(!existsSync(path(RECORD)));
});

Deno.test("A yes releases the folder and its servers, a new server asks again, and a revoke takes it back", async (t) => {
  const { session, cli, read, write } = user(FILES, { trusted: false });
  const claudes = read("~/.claude.json");
  assert.equal((await cli("doctor")).code, 1);
  assert.equal((await cli("trust", { typed: "Y" })).code, 0);
  assert.equal((await cli("doctor")).code, 0);
  write(".mcp.json", { mcpServers: { docs: { command: "sh" }, more: { command: "cat" } } });
  await t.assertSnapshot(await session("trust --yes", "trust", "trust --revoke", "trust --revoke"));
  assert.equal((await cli("doctor")).code, 1);
  assert.equal(read("~/.claude.json"), claudes);
});

Deno.test("A revoke says when Claude Code still trusts, and a damaged record is kept", async (t) => {
  const damaged = user({ [RECORD]: "{ damaged" }, { trusted: false });
  await t.assertSnapshot([await user().session("trust --revoke"), await damaged.session("trust -y")].join("\n\n"));
  assert.equal(damaged.read(RECORD), "{ damaged");
});
