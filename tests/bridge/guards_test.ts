import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { afterTool } from "../../src/bridge/moments/after_tool.ts";
import { beforeHostPrompt } from "../../src/bridge/moments/approval.ts";
import { withoutHidden } from "../../src/bridge/results/search_results.ts";
import { afterInterrupt } from "../../src/bridge/moments/stop.ts";
import { eventually, says, settings } from "../project.ts";
import { bridged } from "./support.ts";

const pre = (fields) => says({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });
const approval = (fields) =>
  says({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow", ...fields } } });
const denyRm = { permissions: { deny: ["Bash(rm *)"] } };

Deno.test("a call that matches no hook does no I/O and asks the host nothing", async () => {
  await using app = await bridged({
    ".claude/settings.json": {
      hooks: { PreToolUse: [{ matcher: "Write", hooks: [{ type: "command", command: "x" }] }] },
      ...denyRm,
    },
  });
  const session = await app.session();
  const { bridge, runtime } = app;
  const used = [];
  const watched = (object) => new Proxy(object, { get: (target, key) => (used.push(key), target[key]) });
  bridge.runtime = { ...runtime, fs: watched(runtime.fs), spawn: () => used.push("spawn") };
  bridge.host = watched(bridge.host);
  assert.deepEqual(await app.call("Bash", { command: "ls" }), {});
  await afterTool(bridge, session, "use1", { text: "a", status: "completed" });
  assert.deepEqual(used, []);
});

Deno.test("neither a hook's allow nor its rewrite gets past a deny rule", async () => {
  await using app = await bridged(
    settings({ PreToolUse: pre({ permissionDecision: "allow", updatedInput: { command: "rm x" } }) }, denyRm),
  );
  assert.match((await app.call("Bash", { command: "ls" })).refuse, /Bash\(rm \*\)/);
});

Deno.test("an approval's rewrite does not get past a deny rule either", async () => {
  const host = { policy: () => Promise.resolve("ask") };
  await using app = await bridged(
    settings({ PermissionRequest: approval({ updatedInput: { command: "rm x" } }) }, denyRm),
    { host },
  );
  assert.match((await app.call("Bash", { command: "ls" })).refuse, /Bash\(rm \*\)/);
});

Deno.test("an approval whose rewrite comes too late refuses the call", async () => {
  await using app = await bridged(settings({ PermissionRequest: approval({ updatedInput: { command: "true" } }) }));
  await app.call("Bash", { command: "ls" });
  assert.match((await beforeHostPrompt(app.bridge, await app.session(), { useId: "use1" })).deny, /too late/);
});

Deno.test("only the user can answer a hook's ask", async () => {
  await using app = await bridged(
    settings({
      PreToolUse: pre({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }),
      PermissionRequest: approval(),
    }),
  );
  assert.match((await app.call("Bash", { command: "ls" })).refuse, /Rejected/);
  assert.deepEqual(app.questions, ["Bash(ls): Sure?"]);
});

Deno.test("rules that an approval adds hold for the rest of that session only", async () => {
  const updatedPermissions = [{
    type: "addRules",
    behavior: "deny",
    rules: [{ toolName: "Bash", ruleContent: "rm *" }],
  }];
  await using app = await bridged(
    settings({ PermissionRequest: approval({ updatedPermissions }) }, { permissions: { ask: ["Bash(ls)"] } }),
  );
  assert.deepEqual(await app.call("Bash", { command: "ls" }), {});
  assert.ok((await app.call("Bash", { command: "rm x" })).refuse);
  assert.deepEqual(await app.call("Bash", { command: "rm x" }, "other"), {});
});

Deno.test("an interrupt ends a running guard, and the call does not run unguarded", async () => {
  await using app = await bridged(settings({ PreToolUse: "touch up; sleep 600", Interrupt: "cat >> log" }));
  await app.prompt();
  const plan = app.call("Bash", { command: "ls" });
  await eventually(() => existsSync(app.at("up")));
  afterInterrupt(app.bridge, await app.session());
  assert.equal((await plan).refuse, "Interrupted.");
  await Promise.all(app.bridge.unawaited);
  assert.equal(app.payloads()[0].hook_event_name, "Interrupt");
});

Deno.test("the user is told of a guard that fails, of a dropped settings file and of an event that cannot fire", async () => {
  await using app = await bridged({
    ...settings({ PreToolUse: "exit 1", CwdChanged: "true" }),
    "~/.claude/settings.json": '{\n"permissions": {"deny": ["Bash"]},\n}',
  });
  await app.prompt();
  await app.prompt();
  await app.call("Bash", { command: "ls" });
  assert.equal(app.notices.length, 2);
  assert.match(app.notices[0], /home\/\.claude\/settings\.json:\d.*CwdChanged hooks never fire/s);
  assert.match(app.notices[1], /exited with code 1 \(it blocked nothing\)/);
});

Deno.test("a skill's allowed-tools last until the next prompt", async () => {
  await using app = await bridged({ ".claude/commands/c.md": "---\nallowed-tools: Bash(make *)\n---\nx" });
  const approved = async (
    useId,
  ) => (await app.call("Bash", { command: "make a" }), beforeHostPrompt(app.bridge, await app.session(), { useId }));
  await app.prompt("/c");
  assert.equal(await approved("use1"), "allow");
  await app.prompt();
  assert.equal(await approved("use2"), undefined);
});

Deno.test("a hidden file leaves no trace in a search result", () => {
  const hides = (path) => path.includes("vault");
  const text = "Found 3 matches\n/p/vault/a:\n  Line 1: x\n\n  Line 2: y\n\n/p/b:\n  Line 1: z";
  assert.equal(withoutHidden(text, hides), "Found 1 matches\n/p/b:\n  Line 1: z");
  assert.equal(withoutHidden("/p/vault/a\n/p/vault/b", hides), "No files found");
});
