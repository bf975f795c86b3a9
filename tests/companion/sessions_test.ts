import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFile } from "../../scripts/harness/mod.ts";
import { connect, open, SERVER, until } from "./support.ts";

const OLD_FILE = "~/.opencode-bridge/sessions/old.json";
const OLD = {
  id: "old",
  model: "acme/small",
  opencode_session_id: "ses_gone",
  created: "2026-02-05T10:00:00.123456",
  messages: [
    { role: "user", content: "OLD-QUESTION", timestamp: "2026-02-05T10:00:01.000001" },
    { role: "assistant", content: "OLD-ANSWER", timestamp: "2026-02-05T10:00:09.000001" },
  ],
  theirs: "kept",
};

Deno.test("a session of opencode-bridge is shown, exported and continued", async (t) => {
  await using companion = await open({
    files: { [OLD_FILE]: `\uFEFF${JSON.stringify(OLD, null, 2).replaceAll("\n", "\r\n")}` },
  });
  const { call, fake } = companion;
  await t.assertSnapshot([
    await call("switch", { session_id: "old" }),
    await call("sessions"),
    await call("history", { last_n: 1 }),
    await call("history", { last_n: 0 }),
    await call("export"),
    await call("export", { format: "json" }),
  ].join("\n-----\n"));

  await call("discuss", { message: "New" });
  assert.match(fake.turns[0].prompt, /OLD-QUESTION.*OLD-ANSWER/s);
  assert.deepEqual([fake.turns[0].model, fake.turns[0].variant], ["acme/small", undefined]);
  const { messages, theirs, opencode_session_id } = companion.saved("old");
  assert.deepEqual([messages.slice(0, 2), theirs, opencode_session_id], [OLD.messages, "kept", fake.turns[0].session]);
  assert.match(messages[3].timestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}$/);
  assert.equal(statSync(companion.stored("sessions", "old.json")).mode & 0o777, 0o600);
});

Deno.test("ids with path characters, taken ids and unknown ids are refused", async () => {
  await using companion = await open({ files: { [OLD_FILE]: OLD, "~/.opencode-bridge/config.json": {} } });
  for (const tool of ["start", "switch", "history", "export", "end"]) {
    for (const session_id of ["../config", "a/b", "a\\b", "a.b", "C:x"]) {
      assert.match(await companion.fail(tool, { session_id }), /is not valid: use 1 to 128 letters/);
    }
  }
  assert.match(await companion.fail("start", { session_id: "old" }), /already exists/);
  assert.match(await companion.fail("switch", { session_id: "new" }), /no session "new"/);
  assert.match(await companion.fail("history"), /No session is active/);
  assert.deepEqual(companion.saved("old"), OLD);
});

Deno.test("a corrupt session file is named, left alone, and costs only itself", async () => {
  await using companion = await open({ files: { [OLD_FILE]: OLD } });
  const { call, fail, stored } = companion;
  await call("start", { session_id: "bad" });
  for (const [text, cause] of [['{\n"id": "bad",', "line 2: it ends too soon"], ['{"id":"bad"}', "model: "]]) {
    writeFile(stored("sessions", "bad.json"), text);
    for (const tool of ["discuss", "history", "end"]) {
      assert((await fail(tool, { message: "Hello" })).includes(`bad.json is corrupt (${cause}`));
    }
    assert.match(await call("sessions"), /- old: .*Unreadable:.*bad\.json/s);
    assert.equal(readFileSync(stored("sessions", "bad.json"), "utf8"), text);
  }
});

Deno.test("ending a session keeps its transcript, and deletes it from OpenCode", async () => {
  await using companion = await open();
  await companion.call("discuss", { message: "Keep me" });
  const [, archive] = (await companion.call("end")).match(/kept in (.*)\.$/);
  assert.equal(JSON.parse(readFileSync(archive, "utf8")).messages[0].content, "Keep me");
  assert.equal(companion.fake.sessions.size, 0);
  assert.equal(await companion.call("sessions"), "There are no sessions.");
});

Deno.test("first questions at once share one new session, and a second server starts its own", async () => {
  await using companion = await open();
  await using other = await connect({ ...companion.dirs, project: companion.dirs.out }, companion.fake);
  await Promise.all([companion, companion, other].map(({ call }) => call("discuss", { message: "Hello" })));
  const listing = /^Sessions:\n- \S+ \(active\): model acme\/large, .* 4 messages\n\nIn other projects:\n- \S+: .*out$/;
  assert.match(await companion.call("sessions"), listing);
});

Deno.test("two servers take turns in one session, and lose no message", async () => {
  let busy = false;
  const answer = async (prompt) => {
    assert(!busy);
    busy = true;
    await sleep(2);
    busy = false;
    return prompt.match(/<request>\n(.*)/)[1];
  };
  await using companion = await open({ answer });
  await using other = await connect(companion.dirs, companion.fake);
  await companion.call("start", { session_id: "shared" });
  await other.call("switch", { session_id: "shared" });
  const sent = Array.from({ length: 10 }, (_, index) => `m${index}`);
  await Promise.all(sent.map((message, index) => (index % 2 ? other : companion).call("discuss", { message })));
  const contents = companion.saved("shared").messages.map(({ content }) => content);
  assert.deepEqual(contents.sort(), sent.flatMap((message) => [message, message]));
  assert.deepEqual(readdirSync(companion.stored("locks")), []);
});

Deno.test("processes that are killed while they write leave a whole file with every saved message", async () => {
  const long = { ...OLD, messages: [{ role: "user", content: "x".repeat(1_000_000) }] };
  await using companion = await open({ files: { [OLD_FILE]: long } });
  const writers = ["a", "b"].map((name) => {
    const args = [...SERVER.slice(1, -2), join(import.meta.dirname, "writer.ts"), companion.dirs.home, name];
    return new Deno.Command(SERVER[0], { args, stdout: "piped" }).spawn();
  });
  const contents = () => companion.saved("old").messages.map(({ content }) => content);
  await until(() => contents().includes("a5") && contents().includes("b5"));
  for (const writer of writers) writer.kill("SIGKILL");
  for (const writer of writers) {
    const confirmed = new TextDecoder().decode((await writer.output()).stdout).trim().split("\n");
    const saved = contents();
    assert.deepEqual(confirmed.filter((message) => !saved.includes(message)), []);
  }

  // The lock of a killed process lapses.
  writeFile(companion.stored("locks", "old.dead"), "");
  for (const ticket of readdirSync(companion.stored("locks"))) utimesSync(companion.stored("locks", ticket), 1, 1);
  await companion.call("switch", { session_id: "old" });
  await companion.call("agent", { agent: "build" });
  assert.equal(companion.saved("old").agent, "build");
});

Deno.test("a session that moves to another project leaves its OpenCode session in the first", async () => {
  await using companion = await open({ files: { [OLD_FILE]: { ...OLD, opencode_session_id: "ses_elsewhere" } } });
  const { call, fake } = companion;
  fake.sessions.add("ses_elsewhere");
  await call("switch", { session_id: "old" });
  await call("discuss", { message: "New" });
  assert.match(fake.turns[0].prompt, /OLD-QUESTION/);
  assert.deepEqual([...fake.sessions], ["ses_elsewhere", companion.saved("old").opencode_session_id]);
});

Deno.test("the session and config files of release 0.1.0 open whole", async () => {
  const session = {
    id: "kept",
    model: "acme/large",
    agent: "build",
    variant: "high",
    opencode_session_id: "ses_kept",
    created: "2026-12-30T09:15:00.123000",
    messages: [
      { role: "user", content: "Tabs?", timestamp: "2026-12-30T09:15:01.000000" },
      { role: "assistant", content: "Spaces.", timestamp: "2026-12-30T09:15:04.000000" },
    ],
    directory: "{{project}}",
    framed: true,
    unsent: 0,
  };
  const config = { model: "other/deep/thinker", agent: "build", variant: "max" };
  const files = { "~/.opencode-bridge/sessions/kept.json": session, "~/.opencode-bridge/config.json": config };
  await using companion = await open({ files });
  companion.fake.sessions.add("ses_kept");
  assert.match(await companion.call("config"), /^model: other\/deep\/thinker .*agent: build .*variant: max /s);
  await companion.call("switch", { session_id: "kept" });
  await companion.call("discuss", { message: "Why?" });
  const saved = companion.saved("kept");
  assert.deepEqual({ ...saved, messages: saved.messages.slice(0, 2) }, {
    ...session,
    directory: companion.dirs.project,
  });
});
