import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { readOptions } from "../../src/companion/companion.ts";
import { open, until } from "./support.ts";

const CONFIG = "~/.opencode-bridge/config.json";

Deno.test("a wrong model, agent, variant or provider gets the nearest names", async (t) => {
  await using companion = await open();
  const { call, fail } = companion;
  await call("start", { session_id: "s" });
  const before = companion.saved("s");
  await t.assertSnapshot([
    await fail("model", { model: "acme/smal" }),
    await fail("agent", { agent: "plna" }),
    await fail("variant", { variant: "hihg" }),
    await fail("start", { session_id: "t", model: "acme/small", variant: "high" }),
    await fail("configure", { model: "thinker" }),
    await fail("models", { provider: "acne" }),
  ]);
  assert.deepEqual(companion.saved("s"), before);
});

Deno.test("a new model drops a variant that it lacks", async () => {
  await using companion = await open();
  await companion.call("start", { session_id: "s", variant: "HIGH" });
  assert.match(await companion.call("model", { model: "other/deep/thinker" }), /variant high\./);
  assert.match(await companion.call("model", { model: "acme/small" }), /variant \(none\)\./);
});

Deno.test("variables beat the config file, unless they are empty, and are never saved in it", async (t) => {
  const env = { OPENCODE_MODEL: "acme/large", OPENCODE_AGENT: "" };
  await using companion = await open({ env, files: { [CONFIG]: { agent: "build", theirs: 1 } } });
  const saved = () => JSON.parse(readFileSync(companion.stored("config.json"), "utf8"));
  await companion.call("configure", { variant: "low" });
  assert.deepEqual(saved(), { agent: "build", variant: "low", theirs: 1 });
  await companion.call("discuss", { message: "Hello" });
  const [{ model, agent, variant }] = companion.fake.turns;
  assert.deepEqual([model, agent, variant], ["acme/large", "build", "low"]);
  const reply = await companion.call("configure", { model: "other/deep/thinker", variant: "max" });
  await t.assertSnapshot(reply.replaceAll(companion.dirs.home, "~"));
});

Deno.test("a wrong default fails the health check, and starts no session", async () => {
  await using companion = await open({ files: { [CONFIG]: { model: "openai/retired" } } });
  const { call, fail } = companion;
  assert.match(await fail("health"), /no model named "openai\/retired"/);
  assert.match(await fail("discuss", { message: "Hello" }), /no model named "openai\/retired"/);
  await call("configure", { model: "" });
  assert.match(await call("health"), /Defaults: model acme\/large, agent plan, variant medium\n.*\nSessions: 0/);
});

Deno.test("a corrupt config file is named, and not overwritten", async () => {
  await using companion = await open({ files: { [CONFIG]: '{"model": "acme/small",}' } });
  assert.match(await companion.fail("configure", { agent: "build" }), /config\.json is corrupt \(line 1: a comma/);
  assert.equal(readFileSync(companion.stored("config.json"), "utf8"), '{"model": "acme/small",}');
});

Deno.test("models and agents are listed", async (t) => {
  await using companion = await open();
  const { call } = companion;
  await t.assertSnapshot(
    [await call("models"), await call("models", { provider: "other" }), await call("agents")].join("\n-----\n"),
  );
});

Deno.test("one OpenCode serves all calls, ends when idle, and is started again", async () => {
  await using companion = await open({ env: { CLAUDE_BRIDGE_COMPANION_IDLE: "0.05" } });
  const { signals } = companion.fake;
  await Promise.all([companion.call("health"), companion.call("agents")]);
  assert.equal(signals.length, 1);
  await until(() => signals[0].aborted);
  await companion.call("health");
  assert.equal(signals.length, 2);
});

Deno.test("OpenCode ends when the client leaves", async () => {
  await using companion = await open();
  await companion.call("health");
  await companion.client.close();
  await until(() => companion.fake.signals[0].aborted);
});

Deno.test("the companion consults nobody from inside a consultation", async () => {
  await using companion = await open({ env: { CLAUDE_BRIDGE_COMPANION: "1" } });
  assert.match(await companion.fail("discuss", { message: "Hello" }), /inside one of its own consultations/);
  assert.deepEqual(companion.fake.signals, []);
});

Deno.test("a time limit that is no number is refused", () => {
  assert.throws(() => readOptions({ CLAUDE_BRIDGE_COMPANION_IDLE: "soon" }), /must be a number of seconds/);
});

Deno.test("saving a default says that the active session is not changed by it", async () => {
  await using companion = await open();
  await companion.call("start", { session_id: "s" });
  assert.match(await companion.call("configure", { model: "acme/small" }), /keeps its own settings: opencode_model/);
});
