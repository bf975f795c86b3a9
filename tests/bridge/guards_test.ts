import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { eventually, says, settings } from "../project.ts";
import { bridged } from "./support.ts";

const pre = (fields) => says({ hookSpecificOutput: { hookEventName: "PreToolUse", ...fields } });
const approval = (fields) =>
  says({ hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow", ...fields } } });
const denyRm = { permissions: { deny: ["Bash(rm *)"] } };

Deno.test("a call that matches no hook does no I/O and asks the host nothing", async () => {
  const used = [];
  const watched = (object) => new Proxy(object, { get: (target, key) => (used.push(key), target[key]) });
  const recorded = (...names) => Object.fromEntries(names.map((name) => [name, () => used.push(name)]));
  const hooks = { PreToolUse: [{ matcher: "Write", hooks: [{ type: "command", command: "x" }] }] };
  await using app = await bridged({ ".claude/settings.json": { hooks, ...denyRm } }, {
    adapters: (runtime) => ({ ...runtime, fs: watched(runtime.fs), ...recorded("spawn") }),
    host: recorded("history", "notify", "ask", "policy", "models", "register", "unfit"),
  });
  await app.bridge.open("main");
  used.length = 0;
  assert.equal(await app.refusal("Bash", { command: "ls" }), undefined);
  assert.deepEqual(used, []);
});

Deno.test("neither a hook's allow nor its rewrite gets past a deny rule", async () => {
  await using app = await bridged(
    settings({ PreToolUse: pre({ permissionDecision: "allow", updatedInput: { command: "rm x" } }) }, denyRm),
  );
  assert.match(await app.refusal("Bash", { command: "ls" }), /Bash\(rm \*\)/);
});

Deno.test("an approval's rewrite does not get past a deny rule either", async () => {
  const host = { policy: () => Promise.resolve("ask") };
  await using app = await bridged(
    settings({ PermissionRequest: approval({ updatedInput: { command: "rm x" } }) }, denyRm),
    { host },
  );
  assert.match(await app.refusal("Bash", { command: "ls" }), /Bash\(rm \*\)/);
});

Deno.test("an approval whose rewrite comes too late refuses the call", async () => {
  await using app = await bridged(settings({ PermissionRequest: approval({ updatedInput: { command: "true" } }) }));
  await app.begin("Bash", { command: "ls" });
  assert.match((await app.bridge.beforeHostPrompt("main", { useId: "use1" })).reason, /too late/);
});

Deno.test("only the user can answer a hook's ask", async () => {
  await using app = await bridged(
    settings({
      PreToolUse: pre({ permissionDecision: "ask", permissionDecisionReason: "Sure?" }),
      PermissionRequest: approval(),
    }),
  );
  assert.match(await app.refusal("Bash", { command: "ls" }), /Rejected/);
  assert.deepEqual(app.questions.map(({ reason }) => reason), ["Sure?"]);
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
  assert.equal(await app.refusal("Bash", { command: "ls" }), undefined);
  assert.ok(await app.refusal("Bash", { command: "rm x" }));
  assert.equal(await app.refusal("Bash", { command: "rm x" }, "other"), undefined);
});

Deno.test("an interrupt ends a running guard, and the call does not run unguarded", async () => {
  await using app = await bridged(settings({ PreToolUse: "touch up; sleep 600", Interrupt: "cat >> log" }));
  await app.prompt();
  const plan = app.refusal("Bash", { command: "ls" });
  await eventually(() => existsSync(app.at("up")));
  app.bridge.afterInterrupt("main");
  assert.equal(await plan, "Interrupted.");
  await eventually(() => existsSync(app.at("log")) && app.runtime.fs.stat(app.at("log")).size);
  assert.equal(app.payloads()[0].hook_event_name, "Interrupt");
});

Deno.test("the user is told of a guard that fails, of a dropped settings file and of an event that cannot fire", async () => {
  await using app = await bridged({
    ...settings({ PreToolUse: "exit 1", CwdChanged: "true" }),
    "~/.claude/settings.json": '{\n"permissions": {"deny": ["Bash"]},\n}',
  });
  await app.prompt();
  await app.prompt();
  await app.refusal("Bash", { command: "ls" });
  assert.equal(app.notices.length, 2);
  assert.match(app.notices[0], /home\/\.claude\/settings\.json:\d.*CwdChanged never fires/s);
  assert.match(app.notices[1], /exited with code 1 \(it blocked nothing\)/);
});

Deno.test("a skill's allowed-tools last until the next prompt", async () => {
  await using app = await bridged({ ".claude/commands/c.md": "---\nallowed-tools: Bash(make *)\n---\nx" });
  const approved = async (useId) => {
    await app.begin("Bash", { command: "make a" });
    const { kind } = app.bridge.beforeHostPrompt("main", { useId });
    await app.end(useId);
    return kind;
  };
  await app.prompt("/c");
  assert.equal(await approved("use1"), "allow");
  await app.prompt();
  assert.equal(await approved("use2"), "leave");
});

Deno.test("a hidden file leaves no trace in a search result", async () => {
  await using app = await bridged({ ".claude/settings.json": { permissions: { deny: ["Read(vault/**)"] } } });
  const search = async (useId, ...names) => {
    const files = names.map((name) => ({ path: app.at(name), lines: [{ number: 1, text: `in ${name}` }] }));
    await app.begin("Grep", { pattern: "in" });
    const detail = { kind: "search", files, truncated: false };
    return (await app.end(useId, { status: "completed", text: "as OpenCode words it", detail })).replacement?.text;
  };
  assert.equal(await search("use1", "vault/a", "b"), `${app.at("b")}:1:in b`);
  assert.equal(await search("use2", "vault/a", "vault/b"), "No files found");
  assert.equal(await search("use3", "b"), undefined);
});
