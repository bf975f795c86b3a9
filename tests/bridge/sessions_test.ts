import assert from "node:assert/strict";
import { existsSync, utimesSync } from "node:fs";
import { grantTrust } from "../../src/setup/trust.ts";
import { endSession, removeOldFiles } from "../../src/bridge/moments/lifecycle.ts";
import { memoryForSystem } from "../../src/bridge/context/memory.ts";
import { pickModel } from "../../src/bridge/models.ts";
import { shellEnv } from "../../src/bridge/shell_env.ts";
import { afterInterrupt, afterTurn, beforeStop } from "../../src/bridge/moments/stop.ts";
import { eventually, settings } from "../project.ts";
import { bridged } from "./support.ts";

Deno.test("a tool call restarts the count of Stop blocks, and the cap can be changed", async () => {
  await using app = await bridged(settings({ Stop: "exit 2" }), { env: { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: "1" } });
  const goesOn = async () => !!await beforeStop(app.bridge, await app.session());
  await app.prompt();
  assert.ok(await goesOn());
  await app.call("Bash", { command: "ls" });
  assert.deepEqual([await goesOn(), await goesOn()], [true, false]);
});

Deno.test("a Stop hook never sends the model back after an interrupt", async () => {
  await using app = await bridged(settings({ Stop: ["exit 2", "touch up; sleep 600"] }));
  await app.prompt();
  const session = await app.session();
  const reason = beforeStop(app.bridge, session);
  await eventually(() => existsSync(app.at("up")));
  afterInterrupt(app.bridge, session);
  assert.equal(await reason, undefined);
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
  afterTurn(app.bridge, await app.session());
  app.write("go", "");
  await eventually(() => woken.length);
  assert.deepEqual(woken, [["main", "<system-reminder>\nlook\n</system-reminder>"]]);
});

Deno.test("sessions do not share exported variables, and an ended one leaves nothing", async () => {
  await using app = await bridged(
    settings({ SessionStart: 'echo "export WHO=$CLAUDE_CODE_SESSION_ID" > "$CLAUDE_ENV_FILE"' }),
  );
  await Promise.all([app.prompt("go", "a"), app.prompt("go", "b")]);
  const who = async (id) => (await shellEnv(app.bridge, await app.session(id), app.runtime.env)).WHO;
  assert.deepEqual([await who("a"), await who("b"), await who("a/child")], ["a", "b", "a"]);
  const session = await app.session("a");
  await endSession(app.bridge, session, "other");
  assert.deepEqual([...app.bridge.sessions.keys()], ["b"]);
  assert.ok(!existsSync(session.envFiles[0]));
});

Deno.test("a long-running server keeps a bounded number of resting sessions", async () => {
  await using app = await bridged({});
  for (let id = 0; id < 150; id++) {
    await app.prompt("go", `s${id}`);
    afterTurn(app.bridge, await app.session(`s${id}`));
  }
  assert.equal(app.bridge.sessions.size, 100);
  assert.ok(app.bridge.sessions.has("s149"));
});

Deno.test("trust that is granted while OpenCode runs releases the repository's guards", async () => {
  await using app = await bridged(settings({ PreToolUse: "exit 2" }), { env: { CLAUDE_BRIDGE_TRUST: "" } });
  await app.prompt();
  assert.match(app.notices[0], /1 hook .*`claude-bridge trust`/);
  assert.deepEqual(await app.call("Bash", { command: "ls" }), {});
  await grantTrust(app.runtime, app.bridge.setup.places, []);
  await eventually(async () => (await app.call("Bash", { command: "ls" })).refuse);
});

Deno.test("a ConfigChange hook can keep an edit from taking effect", async () => {
  await using app = await bridged(settings({ ConfigChange: "echo locked >&2; exit 2", PreToolUse: "exit 2" }));
  await app.prompt();
  app.write(".claude/settings.json", {});
  await eventually(() => app.notices.some((text) => text.includes("locked")));
  assert.ok((await app.call("Bash", { command: "ls" })).refuse);
});

Deno.test("an edit to CLAUDE.md does not change a running session's system prompt", async () => {
  await using app = await bridged({ "CLAUDE.md": "old" });
  await app.prompt();
  const before = memoryForSystem(app.bridge, await app.session(), "");
  app.write("CLAUDE.md", "new");
  assert.match(before.join(), /old/);
  assert.deepEqual(memoryForSystem(app.bridge, await app.session(), ""), before);
  assert.match(memoryForSystem(app.bridge, await app.session("later"), "").join(), /new/);
});

Deno.test("the companion's OpenCode fires guards and nothing else", async () => {
  const log = "cat >> log";
  await using app = await bridged(settings({ SessionStart: log, PreToolUse: log, Stop: log }), {
    env: { CLAUDE_BRIDGE_COMPANION: "1" },
  });
  await app.prompt();
  await app.call("Read", { file_path: "/x" });
  await beforeStop(app.bridge, await app.session());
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

Deno.test("an alias is the newest model of its family at the caller's own provider", () => {
  const models = [
    ["a", "claude-haiku-3", 1],
    ["a", "claude-haiku-4-20250101", 2],
    ["a", "claude-haiku-4", 2],
    ["b", "us.anthropic.claude-opus-4", 3],
    ["b", "eu.anthropic.claude-opus-4", 3],
  ].map(([provider, id, released]) => ({ provider, id, released }));
  const pick = (wanted, provider, id = "x") => pickModel(wanted, { provider, id }, models)?.id;
  assert.equal(pick("Haiku[1m]", "a"), "claude-haiku-4");
  assert.equal(pick("claude-haiku-3", "a"), "claude-haiku-3");
  assert.equal(pick("opus", "a"), undefined);
  assert.equal(pick("opus", "b", "eu.anthropic.claude-sonnet-4"), "eu.anthropic.claude-opus-4");
  assert.equal(pick("a/claude-haiku-3", "b"), "claude-haiku-3");
});
