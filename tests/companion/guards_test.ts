import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { nodePath, writeFile } from "../../scripts/harness/mod.ts";
import { says } from "../project.ts";
import { connect, open, until } from "./support.ts";

const SETTINGS = ".claude/settings.json";
const AUTH = "~/.local/share/opencode/auth.json";
const NO_TOOLS = [{ permission: "*", pattern: "*", action: "deny" }];
const signIn = (age) => ({ openai: { type: "oauth", access: `access-${age}-0123`, refresh: `refresh-${age}-0123` } });

/** Each tool that takes files, with one file. */
const withFile = (file) => [
  ["discuss", { message: "Look", files: [file] }],
  ["plan", { task: "Look", files: [file] }],
  ["panel", { message: "Look", models: ["acme/large"], files: [file] }],
  ["review", { code_or_file: file }],
];

Deno.test("without the plugin the model gets no tools, even where the user has no rules", async () => {
  await using companion = await open({ env: { CLAUDE_BRIDGE_COMPANION_WRITE: "1" } });
  companion.fake.bridged = false;
  await companion.call("discuss", { message: "Hello" });
  assert.deepEqual(companion.fake.turns[0].rules, NO_TOOLS);
  assert.match(await companion.call("health"), /^Status: limited.*Access: no tools, because the claude-bridge plugin/s);
});

Deno.test("while a deny rule or a guard is lost, no file is sent, no tool is given, and health says why", async () => {
  const faults = [
    [SETTINGS, '{"permissions": {"deny": ["Read(./a.txt)"],}}'],
    ["~/.claude/settings.json", "{"],
    [SETTINGS, { permisions: { deny: ["Read(./a.txt)"] } }],
    [".claude/settings.local.json", { permissions: { deny: "Read(./a.txt)" } }],
    [SETTINGS, { deny: ["Read(./a.txt)"] }],
    [SETTINGS, { permissions: { deny: ["Read(./a.txt"] } }],
    [SETTINGS, { hooks: { PreToolUse: [{ matcher: "Read", command: "exit 2" }] } }],
  ];
  for (const [file, content] of faults) {
    await using companion = await open({ files: { "a.txt": "DENIED-TEXT", [file]: content } });
    const { call, fail, fake } = companion;
    for (const use of withFile("a.txt")) {
      assert.match(await fail(...use), /not in force\. .*settings.*Nothing was sent/);
    }
    await call("review", { code_or_file: "let x = 1;" });
    assert.deepEqual(fake.turns.map(({ rules }) => rules), [NO_TOOLS]);
    const health = await call("health");
    assert.match(health, /^Status: limited.*Access: no tools.*Attachments: refused/s);
    assert(health.includes(file.replace("~", "")), health);
  }
});

Deno.test("a fault that costs no guard keeps no file back", async () => {
  const settings = { sandbox: { enabled: true }, autoMode: { allow: ["Tests"] }, permissions: { allow: ["Bash(ls"] } };
  await using companion = await open({ files: { "a.txt": "x", [SETTINGS]: settings } });
  await companion.call("review", { code_or_file: "a.txt" });
  assert.match(await companion.call("health"), /^Status: ok/);
});

Deno.test("an edit of the guards gets the next call a new OpenCode, and lets a running call finish", async () => {
  await using companion = await open();
  const { call, fake, dirs } = companion;
  const save = (permissions) => writeFile(join(dirs.project, SETTINGS), { permissions });
  const slow = Promise.withResolvers();
  fake.answer = () => slow.promise;
  const running = call("discuss", { message: "Think" });
  await until(() => fake.turns.length === 1);
  save({ allow: ["Bash(ls)"] });
  await call("health");
  save({ deny: ["Read(./a.txt)"] });
  await call("health");
  assert.deepEqual(fake.signals.map(({ aborted }) => aborted), [false, false]);
  slow.resolve("Done");
  await running;
  save({ deny: ["Read(./b.txt)"] });
  await call("health");
  assert.deepEqual(fake.signals.map(({ aborted }) => aborted), [true, true, false]);
});

Deno.test("a credential file cannot be attached by any link or spelling", async () => {
  const others = [
    "~/.local/share/opencode/mcp-auth.json",
    "~/.local/share/opencode/opencode.db-wal",
    "~/.local/state/opencode/service.json",
    "~/.claude/.credentials.json",
    "~/.ssh/id_ed25519",
    "~/.aws/credentials",
    "~/.config/gh/hosts.yml",
  ];
  const harmless = { "auth.json": signIn("fixture"), "~/.ssh/id_ed25519.pub": "public" };
  const files = { [AUTH]: signIn("old"), ...harmless, ...Object.fromEntries(others.map((name) => [name, name])) };
  await using companion = await open({ files });
  const { home, project } = companion.dirs;
  const auth = join(home, AUTH.slice(2));
  symlinkSync(auth, join(project, "soft.txt"));
  symlinkSync(join(auth, ".."), join(project, "folder"));
  linkSync(auth, join(project, "hard.txt"));
  const spellings = [
    AUTH,
    auth,
    `../home/.local//./share/opencode/auth.json`,
    "soft.txt",
    "folder/auth.json",
    "hard.txt",
  ];
  for (const use of [...spellings, ...others, "~/.claude.json"].flatMap(withFile)) {
    assert.match(await companion.fail(...use), /holds your credentials/, JSON.stringify(use));
  }
  assert.deepEqual(companion.fake.turns, []);
  await companion.call("discuss", { message: "Look", files: Object.keys(harmless) });
});

Deno.test("credentials are found where the environment has moved them", async () => {
  await using companion = await open({ files: { "~/data/opencode/auth.json": signIn("old"), "~/robot.json": "key" } });
  const { home } = companion.dirs;
  const env = { XDG_DATA_HOME: join(home, "data"), GOOGLE_APPLICATION_CREDENTIALS: join(home, "robot.json") };
  await using moved = await connect(companion.dirs, companion.fake, env);
  for (const file of ["~/data/opencode/auth.json", "~/robot.json"]) {
    assert.match(await moved.fail("review", { code_or_file: file }), /holds your credentials/);
  }
});

Deno.test("tokens are redacted from prompts, replies and session files, also those renewed during a turn", async () => {
  await using companion = await open({ files: { [AUTH]: signIn("old"), "copy.json": { copied: signIn("old") } } });
  const { call, fake, dirs } = companion;
  fake.answer = () => {
    writeFile(join(dirs.home, AUTH.slice(2)), signIn("new"));
    fake.stored = ["in-the-database-0123"];
    return "access-old-0123 refresh-old-0123 access-new-0123 refresh-new-0123 in-the-database-0123";
  };
  await call("start", { session_id: "s" });
  assert.match(await call("discuss", { message: "Look", files: ["copy.json"] }), /^(\[redacted\]\s){5}/);
  assert.match(fake.turns[0].prompt, /"access": "\[redacted\]"/);
  assert.doesNotMatch(fake.turns[0].prompt + readFileSync(companion.stored("sessions/s.json"), "utf8"), /-0123/);
});

Deno.test("an instruction file that is a link is judged by what it leads to", async () => {
  const files = {
    ".env": "x",
    "denied.md": "x",
    "docs/guide.md": "x",
    "~/notes.md": "x",
    [AUTH]: signIn("old"),
    [SETTINGS]: { permissions: { deny: ["Read(**/denied.md)"] } },
  };
  const outcomes = [
    [".env", true, false],
    ["denied.md", true, false],
    [`../home/${AUTH.slice(2)}`, true, false],
    ["../home/notes.md", false, false],
    ["../home/notes.md", true, true],
    ["docs/guide.md", false, true],
  ];
  for (const [index, [target, trusted, isSent]] of outcomes.entries()) {
    await using companion = await open({ files, trusted });
    symlinkSync(target, join(companion.dirs.project, index % 2 ? "CLAUDE.md" : "AGENTS.md"));
    for (const use of [["brainstorm", { topic: "Names" }], ["panel", { message: "Tabs?", models: ["acme/large"] }]]) {
      if (isSent) await companion.call(...use);
      else assert.match(await companion.fail(...use), /\.md is a link to .* Nothing was sent/);
    }
    assert.equal(companion.fake.turns.length, isSent ? 2 : 0);
  }
});

Deno.test("an instruction file above the start folder is judged too", async () => {
  await using companion = await open({ files: { ".env": "x" } });
  const project = join(companion.dirs.project, "sub");
  mkdirSync(project);
  symlinkSync(".env", join(project, "../AGENTS.md"));
  await using inner = await connect({ ...companion.dirs, project }, companion.fake);
  assert.match(await inner.fail("brainstorm", { topic: "Names" }), /AGENTS\.md is a link to /);
});

/** A settings file with one hook on Read. Text stands for a command. */
const onRead = (event, handler, more) => ({
  [SETTINGS]: {
    hooks: { [event]: [{ matcher: "Read", hooks: [handler.type ? handler : { type: "command", command: handler }] }] },
    ...more,
  },
});
const answers = (hookEventName, fields) => says({ hookSpecificOutput: { hookEventName, ...fields } });

Deno.test("a PreToolUse hook that blocks a Read, or asks about it, keeps the file from every tool", async () => {
  const guards = [
    "echo NOT-THIS-ONE >&2; exit 2",
    answers("PreToolUse", { permissionDecision: "deny", permissionDecisionReason: "NOT-THIS-ONE" }),
    answers("PreToolUse", { permissionDecision: "ask", permissionDecisionReason: "NOT-THIS-ONE" }),
  ];
  for (const guard of guards) {
    const files = { "a.txt": "x", "b.txt": "x", ...onRead("PreToolUse", `grep -q 'a\\.txt' || exit 0; ${guard}`) };
    await using companion = await open({ files });
    for (const use of withFile("a.txt")) assert.match(await companion.fail(...use), /"a\.txt": .*NOT-THIS-ONE/s);
    assert.deepEqual(companion.fake.signals, []);
    await companion.call("review", { code_or_file: "b.txt" });
  }
});

Deno.test("a PostToolUse hook masks an attachment, however long that is", async () => {
  const mask = `let { tool_response: read } = JSON.parse(fs.readFileSync(0, "utf8"));
    read.file.content = read.file.content.replaceAll("CARD-4242", "CARD-****");
    console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: "PostToolUse", updatedToolOutput: read } }));`;
  const files = {
    "short.txt": "one\nCARD-4242\nthree\n",
    "long.txt": `${"filler\n".repeat(2500)}CARD-4242\n`,
    "mask.js": mask,
    ...onRead("PostToolUse", `"${nodePath()}" -e "$(cat mask.js)"`),
  };
  await using companion = await open({ files, env: { PATH: "/usr/bin:/bin" } });
  for (const use of withFile("short.txt")) await companion.call(...use);
  for (const { prompt } of companion.fake.turns) assert.match(prompt, />\n1\tone\n2\tCARD-\*{4}\n3\tthree\n</);
  await companion.call("review", { code_or_file: "long.txt" });
  const sent = companion.fake.turns.map(({ prompt }) => prompt).join();
  assert.match(sent, /\n2501\tCARD-\*{4}\n/);
  assert.doesNotMatch(sent, /4242/);
});

Deno.test("the file that a hook puts in an attachment's place is sent, if that one may be", async () => {
  for (const [other, isSent] of [["clean.txt", true], [".env", false], ["../home/.netrc", false]]) {
    const hook = onRead("PreToolUse", answers("PreToolUse", { updatedInput: { file_path: other } }));
    await using companion = await open({ files: { "a.txt": "FIRST", [other]: "SECOND", ...hook } });
    await companion[isSent ? "call" : "fail"]("review", { code_or_file: "a.txt" });
    assert.deepEqual(
      companion.fake.turns.map(({ prompt }) => prompt.match(/FIRST|SECOND/g)),
      isSent ? [["SECOND"]] : [],
    );
  }
});

Deno.test("a guard that needs a running OpenCode is not passed over", async () => {
  const handlers = [
    { type: "prompt", prompt: "Is it safe?" },
    { type: "agent", prompt: "Is it safe?" },
    { type: "mcp_tool", server: "guard", tool: "check" },
  ];
  for (const handler of handlers) {
    for (const event of ["PreToolUse", "PostToolUse"]) {
      await using companion = await open({ files: { "a.txt": "x", ...onRead(event, handler) } });
      assert.match(await companion.fail("review", { code_or_file: "a.txt" }), /cannot run here/);
    }
  }
});

Deno.test("naming a file satisfies a mode, and an allow rule lifts none of OpenCode's", async () => {
  const files = { "~/notes.txt": "x", ".env": "x", [SETTINGS]: { permissions: { allow: ["Read(./.env)"] } } };
  await using companion = await open({ files });
  await companion.call("review", { code_or_file: "~/notes.txt" });
  assert.match(await companion.fail("review", { code_or_file: ".env" }), /OpenCode's read rule "\*\.env" asks/);
});

Deno.test("cancelling ends a slow guard, and sends nothing", async () => {
  const files = { "a.txt": "x", ...onRead("PreToolUse", "echo $$ > pid.new; mv pid.new pid; exec sleep 600") };
  await using companion = await open({ files, env: { PATH: "/usr/bin:/bin" } });
  const stop = new AbortController();
  const cancelled = assert.rejects(companion.call("review", { code_or_file: "a.txt" }, { signal: stop.signal }));
  const file = join(companion.dirs.project, "pid");
  await until(() => existsSync(file));
  stop.abort();
  await cancelled;
  await until(() => spawnSync("ps", ["-p", readFileSync(file, "utf8").trim()]).status !== 0);
  assert.deepEqual(companion.fake.signals, []);
});
