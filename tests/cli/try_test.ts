import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { answer, CONFIG, group, REGISTERED, user } from "./support.ts";

const withSettings = (settings, more, options) =>
  user({ ...REGISTERED, ".claude/settings.json": settings, ...more }, options);
const bash = (command) => ["try", "Bash", command];

Deno.test("A call shows its rules, each hook's answer and the verdict, and the tool never runs", async (t) => {
  const { session, path } = withSettings({
    permissions: { deny: ["Read(secret)"], ask: ["Bash(git push *)"], allow: ["Bash(git *)", "Bash(touch *)"] },
    hooks: { PreToolUse: [group("bash", "./guard.sh"), group("Write", "echo Oops >&2; exit 1")] },
  }, { "guard.sh": "#!/bin/sh\nif grep -q force; then echo Never force. >&2; exit 2; fi" });
  const commands = ["git push", "git push --force", "touch ran", "cat secret", "make"].map(bash);
  await t.assertSnapshot(await session(...commands, "try write notes.md", "try Read .env"));
  assert.ok(!existsSync(path("ran")));
});

Deno.test("Rules are decided on a hook's new input", async (t) => {
  const rewrite = answer("PreToolUse", { permissionDecision: "allow", updatedInput: { command: "rm -r src" } });
  const { session } = withSettings({
    permissions: { deny: ["Bash(rm *)"] },
    hooks: { PreToolUse: [group("", rewrite)] },
  });
  await t.assertSnapshot(await session(bash("ls")));
});

Deno.test("A question goes to PermissionRequest hooks, and OpenCode's own deny is never lifted", async (t) => {
  const config = {
    plugin: ["@scope/claude-bridge"],
    permission: { bash: { "rm *": "deny" } },
    permissions: [{ action: "shell", resource: "make", effect: "ask" }],
  };
  const { session } = withSettings({
    permissions: { allow: ["Bash(rm *)"] },
    hooks: { PermissionRequest: [group("Bash", answer("PermissionRequest", { decision: { behavior: "allow" } }))] },
  }, { [CONFIG]: config });
  await t.assertSnapshot(await session(bash("make"), bash("ls && rm x")));
});

Deno.test("Any event can be fired, with its usual fields under those from standard input", async (t) => {
  const events = ["Setup", "Stop", "PostToolUse", "UserPromptSubmit", "PreToolUse", "TeammateIdle"];
  const hooks = Object.fromEntries(events.map((event) => [event, [group("", "cat >> payloads")]]));
  hooks.FileChanged = [group(".envrc", "cat >> payloads")];
  const { cli, read } = withSettings({ hooks });
  await cli("try Setup");
  await cli("try Setup maintenance");
  await cli("try Stop", { piped: '\uFEFF{"stop_hook_active": true}\r\n' });
  await cli("try PostToolUse Edit a.ts", { piped: '{"tool_response": {"ok": true}}' });
  await cli("try UserPromptSubmit hello");
  await cli("try PreToolUse", { piped: '{"tool_name": "mcp__a__b", "tool_input": {"x": 1}}' });
  await cli("try Bash", { piped: '{"command": "ls"}' });
  await cli("try FileChanged .envrc");
  assert.match((await cli("try TeammateIdle")).text, /TeammateIdle never fires/);
  await t.assertSnapshot(read("payloads").replace(/"session_id".*?"permission_mode":"default",/g, ""));
});

Deno.test("Background hooks are waited for, and those that need a model say so", async (t) => {
  const background = { type: "command", command: "echo Late >&2; exit 2", async: true };
  const { session } = withSettings({
    hooks: {
      Stop: [group("", background, { type: "prompt", prompt: "Done?" })],
      SessionStart: [group("", "echo Hello")],
    },
  });
  await t.assertSnapshot(await session("try Stop", "try SessionStart"));
});

Deno.test("An untrusted repository runs nothing, whatever its OpenCode files say", async (t) => {
  const hooks = { PreToolUse: [group("", "touch ran")] };
  const { session, path } = withSettings({ hooks, permissions: { deny: ["Bash(rm *)"], allow: ["Bash"] } }, {
    ".opencode/plugins/x-hooks.ts": "export default createRepositoryHooks();",
    "opencode.json": { plugin: [["@scope/claude-bridge", { claudePlugins: { claudeConfigDir: "./own" } }]] },
  }, { trusted: false });
  await t.assertSnapshot(await session(bash("ls"), bash("rm x")));
  assert.ok(!existsSync(path("ran")));
});

Deno.test("A hook that is switched off, or whose matcher can match nothing, is explained", async (t) => {
  const hooks = { PreToolUse: [group("Bash(git:*)", "exit 2"), group("Edit", "exit 2")] };
  const tried = (settings) => withSettings(settings).session(bash("git push"));
  await t.assertSnapshot([await tried({ hooks }), await tried({ hooks, disableAllHooks: true })].join("\n\n"));
});

Deno.test("A secret variable that a hook prints is not shown", async () => {
  const hooks = { PreToolUse: [group("", 'echo "with $A_TOKEN and $DB_PASSWORD in $REGION" >&2; exit 2')] };
  const env = { A_TOKEN: "first-hidden", REGION: "eu-central" };
  const { cli } = withSettings({ hooks, env }, {}, { env: { DB_PASSWORD: "second-hidden" } });
  const { text } = await cli(bash("ls"));
  assert.match(text, /with \[redacted\] and \[redacted\] in eu-central/);
  assert.doesNotMatch(text, /hidden/);
});

Deno.test("A wait for standard input is not silent", async () => {
  const { text } = await withSettings({}).cli("try Stop", { piped: sleep(1100, "") });
  assert.match(text, /^\(stderr\) Waiting for a JSON payload.*Verdict/s);
});

Deno.test("An agent called by OpenCode's name for it meets the rule for Claude's", async () => {
  const { cli } = withSettings({ permissions: { deny: ["Agent(Explore)"] } });
  assert.match((await cli("try Agent explore")).text, /Verdict: deny/);
});
