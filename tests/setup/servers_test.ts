import assert from "node:assert/strict";
import { causes, md, names, plain, setupOf } from "./world.ts";

const programs = (label, ...keys) => Object.fromEntries(keys.map((key) => [key, { command: label, args: [key] }]));
const state = (mcpServers, record = {}) => ({
  "~/.claude.json": { mcpServers, projects: { "/repo": { hasTrustDialogAccepted: true, ...record } } },
});
const whose = ({ servers }) => Object.fromEntries(servers.map(({ name, transport }) => [name, transport.command[0]]));

Deno.test("local beats project beats user, and a rejected server gives way", async () => {
  const setup = await setupOf({
    ...state(programs("user", "a", "b", "c", "d"), { mcpServers: programs("local", "a"), disabledMcpServers: ["d"] }),
    ".mcp.json": { mcpServers: programs("project", "a", "b", "c") },
    ".claude/settings.local.json": { enableAllProjectMcpServers: true, disabledMcpjsonServers: ["c"] },
  }, { cwd: "/repo/web" });
  assert.deepEqual(whose(setup), { a: "local", b: "project", c: "user" });
});

Deno.test("a project's server waits for approval in a trusted folder", async () => {
  const setup = await setupOf({
    ...state({}, { enabledMcpjsonServers: ["a"] }),
    ".mcp.json": { mcpServers: programs("run", "a", "b") },
  });
  assert.deepEqual(names(setup.servers), ["a"]);
  assert.deepEqual(setup.waiting, [
    { kind: "server", name: "b", file: "/repo/.mcp.json", effect: "run b", needs: "approval" },
  ]);
});

Deno.test("variables expand as in Claude Code", async () => {
  const args = ["${SET}", "${EMPTY:-x}", "${UNSET:-x}", "${UNSET}", "$SET", "${AGAIN}", "${CLAUDE_PROJECT_DIR}"];
  const setup = await setupOf({
    ...state({ a: { command: "a", args, env: { OWN: "${SET}" } } }),
    "~/.claude/settings.json": { env: { SET: "settings" } },
  }, { env: { SET: "shell", EMPTY: "", AGAIN: "${SET}" } });
  const { command, env } = setup.servers[0].transport;
  assert.deepEqual(command, ["a", "settings", "", "x", "${UNSET}", "$SET", "${SET}", "${CLAUDE_PROJECT_DIR}"]);
  assert.deepEqual(env, { SET: "settings", OWN: "settings", CLAUDE_PROJECT_DIR: "/repo" });
  assert.match(causes(setup), /UNSET is not set/);
});

Deno.test("a bad entry spares the others", async (t) => {
  const oauth = { clientId: "id", scopes: "a b", callbackPort: 8080 };
  const { servers, diagnostics } = await setupOf({
    ...state({
      shapeless: { args: 3 },
      typeless: { url: "https://web.test" },
      socket: { type: "ws", url: "wss://web.test" },
      nowhere: { type: "http", url: "web" },
      "the web": { type: "streamable-http", url: "https://web.test", headersHelper: "helper", oauth, timeout: 5000 },
    }),
    ".mcp.json": programs("unwrapped", "a"),
    ".claude/skills/s/SKILL.md": md("mcp:\n  up: { url: 'https://up.test' }\n  in: { command: [a, b], cwd: sub }"),
  });
  await t.assertSnapshot(plain({ servers, diagnostics: diagnostics.map(({ name, cause }) => `${name}: ${cause}`) }));
});

Deno.test("allowed and denied lists, and the organisation's own set, decide what starts", async () => {
  const remote = (host) => ({ type: "http", url: `https://${host}/mcp` });
  const files = state({ ...programs("run", "a", "b", "c"), in: remote("x.acme.test"), out: remote("other.test") });
  const started = async (more) => names((await setupOf({ ...files, ...more })).servers);
  const managed = (settings) => ({ "/etc/claude-code/managed-settings.json": settings });
  const allowedMcpServers = [{ serverCommand: ["run", "a"] }, { serverName: "b" }, {
    serverUrl: "https://*.acme.test/*",
  }];
  assert.deepEqual(await started(managed({ allowedMcpServers })), ["a", "in"]);
  assert.deepEqual(await started(managed({ allowedMcpServers: [] })), []);
  assert.deepEqual(await started(managed({ deniedMcpServers: allowedMcpServers })), ["c", "out"]);
  assert.deepEqual(await started({ "/etc/claude-code/managed-mcp.json": { mcpServers: programs("it", "z") } }), ["z"]);
});
