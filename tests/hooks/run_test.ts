import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { fireHooks, loadSetup } from "../../mod.ts";
import { createTranscript } from "../../src/hooks/mod.ts";
import { eventually, project, says, settings } from "../project.ts";

const bash = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
const fire = ({ runtime, directory }, payload = bash, options = {}) =>
  fireHooks(runtime, loadSetup(runtime, directory), payload, options);

Deno.test("the hooks runtime runs on injected adapters", async () => {
  using place = await project(settings({ PreToolUse: "guard" }), { OTEL_HEADERS: "x" });
  const commands = [];
  place.runtime.spawn = (
    command,
  ) => (commands.push(command), Promise.resolve({ ending: "exited", code: 2, stdout: "", stderr: "no" }));
  assert.match((await fire(place)).verdict.block, /no$/);
  assert.deepEqual(commands[0].argv, ["/bin/sh", "-c", "guard"]);
  assert.deepEqual(JSON.parse(commands[0].stdin).tool_input, { command: "ls" });
  assert.equal(commands[0].env.OTEL_HEADERS, undefined);
});

Deno.test("an http hook's headers get only the variables that it lists", async () => {
  const handler = {
    type: "http",
    url: "http://127.0.0.1/x",
    headers: { A: "$LISTED ${OTHER}" },
    allowedEnvVars: ["LISTED"],
  };
  using place = await project(settings({ PreToolUse: handler }), { LISTED: "a\r\nb", OTHER: "secret" });
  let sent;
  place.runtime.fetch = (
    _,
    init,
  ) => (sent = new Headers(init.headers), Promise.resolve(Response.json({ decision: "block" }, { status: 500 })));
  const { runs: [{ failure }], verdict } = await fire(place);
  assert.equal(sent.get("a"), "ab");
  assert.deepEqual([failure, verdict.block], ["its server answered 500", undefined]);
});

Deno.test("allowedHttpHookUrls keeps a payload from leaving", async () => {
  const handler = { type: "http", url: "http://127.0.0.1/x" };
  using place = await project(settings({ PreToolUse: handler }, { allowedHttpHookUrls: ["http://127.0.0.1/only/*"] }));
  place.runtime.fetch = () => assert.fail("fetched");
  assert.match((await fire(place)).runs[0].failure, /allowedHttpHookUrls/);
});

Deno.test("a model that never answers is given up on at the time limit", async () => {
  using place = await project(settings({ PreToolUse: { type: "prompt", prompt: "ok?", timeout: 0.05 } }));
  assert.equal((await fire(place, bash, { askModel: () => new Promise(() => {}) })).runs[0].failure, "it timed out");
});

Deno.test("a prompt hook's refusal denies and ends the turn, and the payload stays text", async () => {
  using place = await project(settings({ PreToolUse: { type: "prompt", prompt: "ok? $ARGUMENTS" } }));
  let asked;
  const askModel = (
    { prompt },
  ) => (asked = prompt, Promise.resolve('Sure:\n```json\n{"ok": false, "reason": "no"}\n```'));
  const { verdict } = await fire(place, { ...bash, tool_input: { command: "echo $& $ARGUMENTS" } }, { askModel });
  assert.deepEqual([verdict.block, verdict.halt], ["no", "no"]);
  assert.match(asked, /"command":"echo \$& \$ARGUMENTS"/);
});

Deno.test("a hook that announces itself as async is not waited for, and is heard later", async () => {
  const context = says({ hookSpecificOutput: { hookEventName: "PreToolUse", additionalContext: "late" } });
  using place = await project(
    settings({ PreToolUse: `${says({ async: true })}; until [ -e go ]; do sleep 0.02; done; ${context}` }),
  );
  let later;
  assert.ok((await fire(place, bash, { onLater: (run) => later = run })).runs[0].background);
  place.write("go", "");
  await eventually(() => later);
  assert.deepEqual(later.verdict.context, ["late"]);
});

Deno.test("a transcript is private, is written on demand, and only ever grows", async () => {
  using place = await project();
  const { fs, now } = place.runtime;
  const path = place.at("~/t.jsonl");
  const entry = (key) => ({ type: "prompt", key, text: key });
  const keys = () => readFileSync(path, "utf8").trim().split("\n").map((line) => JSON.parse(line).uuid);

  const first = createTranscript(fs, now, path, {});
  first.note(entry("b"));
  assert.ok(!existsSync(path));
  await first.update(() => Promise.resolve([entry("a"), entry("b")]));
  first.note(entry("c"));
  await first.update(() => assert.fail("read the history again"));
  assert.deepEqual(keys(), ["a", "b", "c"]);
  assert.equal(statSync(path).mode & 0o077, 0);

  await createTranscript(fs, now, path, {}).update(() => Promise.resolve([entry("c"), entry("d")]));
  assert.deepEqual(keys(), ["a", "b", "c", "d"]);
});
