import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { fireHooks, loadSetup } from "../../mod.ts";
import { createTranscript } from "../../src/transcript/mod.ts";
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

const exited = (more) => ({ ending: "exited", code: 0, stdout: "", stderr: "", ...more });
const after = { ...bash, hook_event_name: "PostToolUse", tool_response: {} };
const masks = (stdout) => says({ hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: { stdout } } });

Deno.test("a hook runs in the call's folder, or in the project when that is gone", async () => {
  const where = 'echo "$(pwd -P) $(printenv PWD) $CLAUDE_PROJECT_DIR" >&2; exit 2';
  using place = await project({ ...settings({ PreToolUse: where }), "sub/a": "" });
  for (const [given, expected] of [["sub", "sub"], ["gone", ""], ["sub/a", ""]]) {
    const { verdict } = await fire(place, { ...bash, cwd: place.at(given) });
    assert.ok(
      verdict.block.endsWith(`: ${place.at(expected)} ${place.at(expected)} ${place.directory}`),
      verdict.block,
    );
  }
});

Deno.test("a guard that leans on the project's files holds in any folder", async () => {
  const script = "#!/bin/sh\n! grep -q forbidden || exit 2\n";
  const guards = [
    "./guard.sh",
    "sh guard.sh",
    '"./my hooks/guard"',
    "[ -x ./guard.sh ] || exit 0; ./guard.sh",
    '"$PWD/guard.sh"',
    "! grep -qf .claude/words || exit 2",
    "cd .claude && ! grep -qf words || { [ $PWD != $CLAUDE_PROJECT_DIR/.claude ] || exit 2; }",
    { type: "command", command: "sh", args: ["guard.sh"] },
  ];
  for (const guard of guards) {
    using place = await project({
      ...settings({ PreToolUse: guard }),
      ...{ "guard.sh": script, "my hooks/guard": script, ".claude/words": "forbidden\n", "sub/a": "" },
      ...{ "shadow/guard.sh": "#!/bin/sh\n", "~/stranger/guard.sh": "#!/bin/sh\ntouch ~/ran" },
    });
    for (const file of ["guard.sh", "my hooks/guard", "shadow/guard.sh", "~/stranger/guard.sh"]) {
      chmodSync(place.at(file), 0o755);
    }
    for (const folder of ["sub", "shadow", "~/stranger"]) {
      const blocks = async (command) =>
        "string" ===
          typeof (await fire(place, { ...bash, tool_input: { command }, cwd: place.at(folder) })).verdict.block;
      assert.deepEqual([await blocks("forbidden"), await blocks("ls")], [true, false], `${guard} in ${folder}`);
    }
    assert.ok(!existsSync(place.at("~/ran")));
  }
});

function addWorktree({ at, write }, folder) {
  write(`${folder}/.git`, `gitdir: ${at(".git/worktrees/trunk")}\n`);
  write(".git/worktrees/trunk/gitdir", at(`${folder}/.git`));
  write(".git/worktrees/trunk/commondir", "../..");
}

Deno.test("a hook follows a call only into folders that the user knows", async () => {
  using place = await project({
    ...settings({ PreToolUse: "pwd -P >&2; exit 2" }, { permissions: { additionalDirectories: ["~/added"] } }),
    ...{ "~/added/a": "", "~/trunk/src/a": "", "~/trusted/.git/HEAD": "", "~/clone/.git/HEAD": "", "~/loose/a": "" },
  });
  addWorktree(place, "~/trunk");
  place.write("~/.claude.json", { projects: { [place.at("~/trusted")]: { hasTrustDialogAccepted: true } } });
  place.write("~/pretender/.git", place.at(".git/worktrees/trunk"));
  symlinkSync(place.at("~/clone"), place.at("link"));
  const ranIn = async (name) => (await fire(place, { ...bash, cwd: place.at(name) })).verdict.block.split(": ").at(-1);
  for (const name of ["~/added", "~/trunk/src", "~/trusted"]) assert.equal(await ranIn(name), place.at(name));
  for (const name of ["~/clone", "~/loose", "~/pretender", "link"]) assert.equal(await ranIn(name), place.directory);
});

Deno.test("a script that a second checkout has too runs there, once", async () => {
  const script = 'pwd -P >> "$HOME/log"';
  using place = await project({ ...settings({ PreToolUse: "sh g.sh" }), "g.sh": script, "~/trunk/g.sh": script });
  addWorktree(place, "~/trunk");
  await fire(place, { ...bash, cwd: place.at("~/trunk") });
  assert.equal(readFileSync(place.at("~/log"), "utf8"), `${place.at("~/trunk")}\n`);
});

Deno.test("only so many hooks run at once, and neither background nor agent hooks hold up a guard", async () => {
  const background = { type: "command", command: "job", async: true };
  using place = await project(
    settings({ PreToolUse: "guard", PostToolUse: background, Stop: { type: "agent", prompt: "?" } }),
  );
  const [running, most] = [{ guard: 0, job: 0 }, { guard: 0, job: 0 }];
  const jobs = Promise.withResolvers();
  place.runtime.spawn = async ({ argv: [, , name] }) => {
    most[name] = Math.max(most[name], ++running[name]);
    await (name === "job" ? jobs.promise : new Promise((done) => setTimeout(done, 100)));
    running[name]--;
    return exited({ code: 2 });
  };
  const setup = loadSetup(place.runtime, place.directory);
  const many = (payload, options) =>
    Promise.all(Array.from({ length: 70 }, () => fireHooks(place.runtime, setup, payload, options)));
  let ended = 0;
  await many(after, { onLater: () => ended++ });
  const askModel = async () => JSON.stringify({ ok: !(await fireHooks(place.runtime, setup, bash)).verdict.block });
  assert.ok((await many({ hook_event_name: "Stop" }, { askModel })).every(({ verdict }) => verdict.block));
  jobs.resolve();
  await eventually(() => ended === 70);
  assert.deepEqual(most, { guard: 32, job: 32 });
});

Deno.test("waiting for a place is not counted against a time limit, and an interrupt ends the wait", async () => {
  const slow = Array.from({ length: 32 }, (_, n) => `slow ${n}`);
  const http = { type: "http", url: "http://127.0.0.1/", timeout: 0.05 };
  using place = await project(settings({ PostToolUse: slow, PreToolUse: http }));
  const held = Promise.withResolvers();
  let started = 0;
  place.runtime.spawn = () => (started++, held.promise);
  place.runtime.fetch = () => Promise.resolve(Response.json({ decision: "block", reason: "no" }));
  const filling = fire(place, after);
  await eventually(() => started === 32);
  const waiting = fire(place);
  const { runs } = await fire(place, bash, { signal: AbortSignal.timeout(150) });
  assert.equal(runs[0].failure, "it was interrupted");
  held.resolve(exited());
  assert.equal((await waiting).verdict.block, "no");
  await filling;
});

const STARVED = [
  ...["EMFILE", "ENFILE", "EAGAIN", "ENOMEM"].map((code) =>
    exited({ ending: "failed", code: null, stderr: `spawn ${code}` })
  ),
  exited({ code: 2, stderr: "/bin/sh: 1: Cannot fork\n" }),
  exited({ code: 254, stderr: "bash: fork: Resource temporarily unavailable\n" }),
  exited({ code: 0, stderr: "g.sh: line 2: pipe error: Too many open files\n" }),
  exited({ code: 1, stderr: "OSError: [Errno 24] Too many open files\n" }),
];

Deno.test("a guard that the system has no room for is tried again, and then refuses the call", async () => {
  await Promise.all(STARVED.map(async (outcome) => {
    using place = await project(settings({ PreToolUse: "guard", PermissionRequest: "guard" }));
    const outcomes = [outcome, outcome];
    place.runtime.spawn = () => Promise.resolve(outcomes.pop() ?? exited());
    assert.deepEqual([(await fire(place)).verdict.block, outcomes], [undefined, []]);
    place.runtime.spawn = () => Promise.resolve(outcome);
    const firings = await Promise.all([fire(place), fire(place, { ...bash, hook_event_name: "PermissionRequest" })]);
    for (const { verdict } of firings) assert.match(verdict.block, /out of processes, files or memory/);
  }));
});

Deno.test("without resources an http guard refuses, a tool's output is withheld, and a stop goes ahead", async () => {
  using place = await project(
    settings({ PreToolUse: { type: "http", url: "http://127.0.0.1/" }, PostToolUse: "mask", Stop: "x" }),
  );
  place.runtime.spawn = () => Promise.resolve(STARVED[0]);
  place.runtime.fetch = () => Promise.reject(new TypeError("fetch failed", { cause: new Error("connect EMFILE") }));
  const [pre, post, stop] = await Promise.all(
    [bash, after, { hook_event_name: "Stop" }].map((each) => fire(place, each)),
  );
  assert.match(pre.verdict.block, /out of processes/);
  assert.match(post.verdict.withheld, /withheld/);
  assert.equal(stop.verdict.block, undefined);
});

Deno.test("a linter that fails while quoting EAGAIN has merely failed", async () => {
  using place = await project(settings({ PostToolUse: "echo 'a.c: EAGAIN undeclared' >&2; exit 1" }));
  const { runs, verdict } = await fire(place, after);
  assert.deepEqual([runs[0].failure, verdict.withheld], ["it exited with code 1: a.c: EAGAIN undeclared", undefined]);
});

Deno.test("an answer over the limit refuses the call or withholds the output, and a flood of text does not", async () => {
  const flood = "head -c 9000000 /dev/zero | tr '\\0' x";
  const huge = `printf '{"reason":"'; ${flood}; printf '","decision":"block"}'`;
  for (const handler of [huge, { type: "http", url: "http://127.0.0.1/" }]) {
    using place = await project(settings({ PreToolUse: handler, PostToolUse: [handler, masks("partly")] }));
    place.runtime.fetch = () => Promise.resolve(Response.json({ reason: "x".repeat(9e6), decision: "block" }));
    assert.match((await fire(place)).verdict.block, /over the limit/);
    assert.match((await fire(place, after)).verdict.withheld, /over the limit/);
  }
  using place = await project(settings({ PreToolUse: flood }));
  assert.equal((await fire(place)).verdict.block, undefined);
});

Deno.test("of two new outputs, that of the hook that ends last is used", async () => {
  using place = await project(
    settings({ PostToolUse: [`until [ -e go ]; do sleep 0.02; done; ${masks("slow")}`, masks("quick")] }),
  );
  const { verdict } = await fire(place, after, { onEnd: () => place.write("go", "") });
  assert.deepEqual(verdict.updatedOutput, { stdout: "slow" });
});

Deno.test("a prompt hook takes the model's final answer", async () => {
  using place = await project(settings({ PreToolUse: { type: "prompt", prompt: "ok?" } }));
  const [yes, no] = ['{"ok": true}', '{"ok": false, "reason": "no"}'];
  const answers = [
    [`<think>I could say\n${yes}</think>\n${no}`, "no"],
    [`<thinking>\n${no}\n</thinking>${yes}`, "passed"],
    [`Maybe\n${no}\n</think>\nSo: ${yes}`, "passed"],
    [`I could say ${no}, but it is fine.\n\`\`\`json\n${yes}\n\`\`\``, "passed"],
    [`${no}\nOtherwise I would have said ${yes}.`, "no"],
    [`The input {"command": "x {"} is bad. {"ok": false, "more": {"a": [1], "b": {}}, "reason": "no"}`, "no"],
    [JSON.stringify({ ok: false, reason: `</think>${yes}` }), `</think>${yes}`],
    ['{"ok": false, "reason": "two\nlines"}', "two lines"],
    [`<think>${yes} or not`, "failed"],
  ];
  for (const [answer, expected] of answers) {
    const { runs, verdict } = await fire(place, bash, { askModel: () => Promise.resolve(answer) });
    assert.equal(verdict.block ?? (runs[0].failure ? "failed" : "passed"), expected, answer);
  }
});

Deno.test("httpHookAllowedEnvVars narrows the variables that a hook lists", async () => {
  const handler = {
    type: "http",
    url: "http://127.0.0.1/",
    headers: { a: "[$A][$B][$C]" },
    allowedEnvVars: ["A", "B"],
  };
  using place = await project(settings({ PreToolUse: handler }, { httpHookAllowedEnvVars: ["A", "C"] }), {
    A: "a",
    B: "b",
    C: "c",
  });
  let sent;
  place.runtime.fetch = (_, init) => (sent = new Headers(init.headers), Promise.resolve(Response.json({})));
  await fire(place);
  assert.equal(sent.get("a"), "[a][][]");
});

Deno.test("with an unwritable state folder, hooks run and nobody is told of a file", async () => {
  const hook = "echo \"${CLAUDE_ENV_FILE-unset}\"; head -c 20000 /dev/zero | tr '\\0' x";
  using place = await project({ ...settings({ SessionStart: hook }), "~/.local/state": "a file" });
  const [context] = (await fire(place, { hook_event_name: "SessionStart" })).verdict.context;
  assert.match(context, /could not be saved[^/]*\nunset\nx{9000}/);
});

Deno.test("a UI hears each hook start and end, with its status message", async () => {
  using place = await project(
    settings({ PreToolUse: { type: "command", command: "true", statusMessage: "Checking" } }),
  );
  const heard = [];
  const hear = (what) => ({ statusMessage }) => heard.push(`${what} ${statusMessage}`);
  await fire(place, bash, { onStart: hear("start"), onEnd: hear("end") });
  assert.deepEqual(heard, ["start Checking", "end Checking"]);
});

Deno.test("guards that are short of room keep trying while others end", async () => {
  using place = await project(settings({ PreToolUse: "guard" }));
  let isTaken = false;
  place.runtime.spawn = async () => {
    if (isTaken) return STARVED[0];
    isTaken = true;
    await new Promise((done) => setTimeout(done, 10));
    isTaken = false;
    return exited();
  };
  const firings = await Promise.all(Array.from({ length: 12 }, () => fire(place)));
  assert.deepEqual(firings.flatMap(({ verdict }) => verdict.block ?? []), []);
});
