import assert from "node:assert/strict";
import { existsSync, utimesSync } from "node:fs";
import { grantTrust } from "../../src/setup/trust.ts";
import { removeOldFiles } from "../../src/bridge/moments/lifecycle.ts";
import { eventually, settings } from "../project.ts";
import { bridged } from "./support.ts";

Deno.test("a tool call restarts the count of Stop blocks, and the cap can be changed", async () => {
  await using app = await bridged(settings({ Stop: "exit 2" }), { env: { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: "1" } });
  const goesOn = async () => (await app.bridge.beforeStop("main")).kind === "continue";
  await app.prompt();
  assert.ok(await goesOn());
  await app.refusal("Bash", { command: "ls" });
  assert.deepEqual([await goesOn(), await goesOn()], [true, false]);
});

Deno.test("a Stop hook never sends the model back after an interrupt", async () => {
  await using app = await bridged(settings({ Stop: ["exit 2", "touch up; sleep 600"] }));
  await app.prompt();
  const plan = app.bridge.beforeStop("main");
  await eventually(() => existsSync(app.at("up")));
  app.bridge.afterInterrupt("main");
  assert.deepEqual(await plan, { kind: "stop" });
});

Deno.test("an asyncRewake hook wakes a resting session", async () => {
  const woken = [];
  const host = { wake: (id, text) => Promise.resolve(woken.push([id, text])) };
  const handler = {
    type: "command",
    command: "until [ -e go ]; do sleep 0.02; done; echo look >&2; exit 2",
    asyncRewake: true,
  };
  await using app = await bridged(settings({ UserPromptSubmit: handler }), { host });
  await app.prompt();
  app.bridge.afterTurn("main");
  app.write("go", "");
  await eventually(() => woken.length);
  assert.deepEqual(woken, [["main", "<system-reminder>\nlook\n</system-reminder>"]]);
});

Deno.test("sessions do not share exported variables, and an ended one leaves nothing", async () => {
  await using app = await bridged(
    settings({ SessionStart: 'echo "export WHO=$CLAUDE_CODE_SESSION_ID" > "$CLAUDE_ENV_FILE"' }),
  );
  await Promise.all([app.prompt("go", "a"), app.prompt("go", "b")]);
  const who = async (id) => (await app.bridge.shellEnv({ sessionId: id }, app.runtime.env)).WHO;
  assert.deepEqual([await who("a"), await who("b"), await who("a/child")], ["a", "b", "a"]);
  await app.bridge.endSession("a");
  assert.deepEqual(["a", "a/child", "b"].filter(app.bridge.session), ["b"]);
  assert.deepEqual(app.forgotten, ["a", "a/child"]);
  assert.deepEqual(app.runtime.fs.list(app.at("~/.local/state/claude-bridge/sessions/a")), []);
});

Deno.test("a long-running server keeps a bounded number of resting sessions", async () => {
  await using app = await bridged({});
  for (let id = 0; id < 150; id++) {
    await app.prompt("go", `s${id}`);
    app.bridge.afterTurn(`s${id}`);
  }
  await eventually(() => app.forgotten.length >= 50);
  assert.deepEqual(app.forgotten, Array.from({ length: 50 }, (_, id) => `s${id}`));
  assert.ok(app.bridge.session("s149"));
});

Deno.test("trust that is granted while OpenCode runs releases the repository's guards", async () => {
  await using app = await bridged(settings({ PreToolUse: "exit 2" }), { env: { CLAUDE_BRIDGE_TRUST: "" } });
  await app.prompt();
  assert.match(app.notices[0], /1 hook .*`claude-bridge trust`/);
  assert.equal(await app.refusal("Bash", { command: "ls" }), undefined);
  await grantTrust(app.runtime, app.bridge.loaded().setup.places, []);
  await eventually(() => app.refusal("Bash", { command: "ls" }));
});

Deno.test("a ConfigChange hook can keep an edit from taking effect", async () => {
  await using app = await bridged(settings({ ConfigChange: "echo locked >&2; exit 2", PreToolUse: "exit 2" }));
  await app.prompt();
  app.write(".claude/settings.json", {});
  await eventually(() => app.notices.some((text) => text.includes("locked")));
  assert.ok(await app.refusal("Bash", { command: "ls" }));
});

Deno.test("an edit to CLAUDE.md reaches the next request, and nothing else changes the system prompt", async () => {
  await using app = await bridged({ "CLAUDE.md": "old" });
  await app.prompt();
  const before = app.bridge.systemTexts("main", []);
  assert.match(before.join(), /\n\nold$/);
  await app.prompt();
  assert.deepEqual(app.bridge.systemTexts("main", []), before);
  app.write("CLAUDE.md", "new");
  assert.match(app.bridge.systemTexts("main", []).join(), /\n\nnew$/);
});

Deno.test("the companion's OpenCode fires guards and nothing else", async () => {
  const log = "cat >> log";
  await using app = await bridged(settings({ SessionStart: log, PreToolUse: log, Stop: log }), {
    env: { CLAUDE_BRIDGE_COMPANION: "1" },
  });
  await app.prompt();
  await app.refusal("Read", { file_path: app.at("x") });
  await app.bridge.beforeStop("main");
  assert.deepEqual(app.payloads().map((payload) => payload.hook_event_name), ["PreToolUse"]);
});

Deno.test("transcripts are removed once they are a month old", async () => {
  await using app = await bridged({});
  const folder = "~/.local/state/claude-bridge/sessions";
  for (const name of ["old.jsonl", "old/env.sh", "new.jsonl", "new/env.sh"]) app.write(`${folder}/${name}`, "");
  for (const name of ["old.jsonl", "old", "new"]) utimesSync(app.at(`${folder}/${name}`), 0, 0);
  removeOldFiles(app.runtime);
  assert.deepEqual(app.runtime.fs.list(app.at(folder)).map(({ name }) => name).sort(), ["new", "new.jsonl"]);
});
