import assert from "node:assert/strict";
import { eventually, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { agent, bash, grep, mcp, outputs, read, recordsTo, rules } from "./words.ts";

/** Masks a marker wherever it stands in the response, and keeps the response's shape. */
const MASK = `jq -c '{hookSpecificOutput: {hookEventName: "PostToolUse", updatedToolOutput:
    (.tool_response | tojson | gsub("hunter2"; "[masked]") | fromjson)}}'`;
const MASKS = settings({ PostToolUse: MASK });
/** It is slow the first time that it sees the marker. */
const SLOW_MASKS = settings({
  PostToolUse: `tee -a seen > last; if grep -q 'hunter[2]' last && mkdir masking; then sleep 2; fi; ${MASK} < last`,
});

async function interruptWhileMasking(app, call) {
  const replied = app.reply(call);
  await eventually(() => app.exists("masking"));
  await app.stop();
  await replied;
  await app.prompt();
  assert.doesNotMatch(app.everSent, /hunter2/);
}

const servers = (tools) => ({
  config: { mcp: Object.fromEntries(Object.keys(tools).map((name) => [name, { type: "local", command: [name] }])) },
  servers: tools,
});
const ok = () => "done";

const CALLS = {
  "a shell's output": bash("cat hunter*"),
  "a file that is read": read("plain.txt"),
  "Grep's lines": grep("key"),
  "Glob's names": { tool: "Glob", input: { pattern: "hunter*" } },
  "a server's text": mcp("demo", "look"),
};

testOnBoth({
  ...Object.fromEntries(
    Object.entries(CALLS).map(([what, call]) => [`A masking hook covers ${what}`, {
      files: { ...MASKS, "hunter2.txt": "hunter2\n", "plain.txt": "one\nkey = hunter2\n" },
      ...servers({ demo: { look: () => "key = hunter2" } }),
      async play(app) {
        await app.prompt();
        await app.reply(call);
        assert.match(app.results, /\[masked\]/);
        assert.doesNotMatch(app.everSent, /hunter2/);
      },
    }]),
  ),
  "A masked file keeps its line numbers": {
    files: { ...MASKS, "plain.txt": "one\nkey = hunter2\n" },
    async play(app) {
      await app.prompt();
      await app.reply(read("plain.txt"));
      assert.equal(app.results, "1: one\n2: key = [masked]");
    },
  },
  "A masking hook covers a subagent's answer": {
    files: MASKS,
    async play(app) {
      await app.prompt();
      await app.reply(agent("general-purpose", "Look"));
      await app.reply("It is hunter2");
      assert.match(app.results, /It is \[masked\]/);
    },
  },
  "A masking hook covers what a background shell has printed, once, and in a compaction's record too": {
    only: 2,
    files: {
      ...MASKS,
      ".claude/settings.local.json": settings({ PostToolUse: recordsTo("seen") })[".claude/settings.json"],
    },
    async play(app) {
      const ended = `<shell id="sh_1" state="completed" command="./job "a"">\nhunter2\n</shell>\nkey hunter2\n</shell>`;
      await app.prompt();
      await app.reply(bash("true"));
      const sessionID = app.records("seen")[0].session_id;
      for (const text of [ended, `<recent-context>\n[Synthetic context]: ${ended}\n\n[User]: go\n</recent-context>`]) {
        await app.internals.ctx.session.synthetic({ sessionID, text });
        await app.reply(bash("true"));
      }
      assert.equal(app.sent.at(-1).text.match(/key \[masked\]\n<\/shell>/g)?.length, 2);
      assert.doesNotMatch(app.everSent, /hunter2/);
      const commands = app.records("seen").map(({ tool_input }) => tool_input.command);
      assert.deepEqual(commands, ["true", "true", './job "a"', "true"]);
    },
  },
  "An interrupt does not get a background shell's output past a slow masking hook": {
    only: 2,
    files: SLOW_MASKS,
    async play(app) {
      await app.prompt();
      await app.reply(bash("true"));
      const text = '<shell id="sh_1" state="completed" command="./job">\nhunter2\n</shell>';
      await app.internals.ctx.session.synthetic({ sessionID: app.records("seen")[0].session_id, text });
      await interruptWhileMasking(app, bash("true"));
      assert.match(app.sent.at(-1).text, /\[masked\]/);
    },
  },
  "A result whose masking hook is interrupted is withheld, in case the host still stores it": {
    only: 1,
    files: { ...SLOW_MASKS, a: "hunter2" },
    async play(app) {
      const { hooks } = app.internals;
      const after = hooks["tool.execute.after"];
      const stored = Promise.withResolvers();
      hooks["tool.execute.after"] = (call, result) => after(call, result).then(() => stored.resolve(result.output));
      await app.prompt();
      await interruptWhileMasking(app, read("a"));
      assert.doesNotMatch(await stored.promise, /hunter2/);
    },
  },
  "An output whose replacement is too large to keep is withheld": {
    files: {
      a: "hunter2",
      ...settings({
        PostToolUse: `printf '{"hookSpecificOutput":"'; head -c 9000000 /dev/zero | tr '\\0' x; echo '"}'`,
      }),
    },
    async play(app) {
      await app.prompt();
      await app.reply(read("a"));
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A skill's disallowed-tools filter Grep": {
    files: {
      ".claude/commands/c.md": "---\ndisallowed-tools: Read(./vault/**)\n---\nx",
      "vault/a": "key hunter2",
      b: "key b",
    },
    async play(app) {
      await app.prompt("/c");
      await app.reply(grep("key"));
      assert.match(app.results, /key b/);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "Embedded shell runs as a PreSkillShellCommand hook has rewritten it": {
    files: {
      ".claude/commands/c.md": "Got !`touch original`",
      ...settings({ PreSkillShellCommand: outputs("PreSkillShellCommand", { updatedInput: { command: "echo NEW" } }) }),
    },
    async play(app) {
      await app.prompt("/c");
      assert.match(app.results, /Got NEW/);
      assert.ok(!app.exists("original"));
    },
  },
  "A rewrite of embedded shell does not get past a deny": {
    files: {
      ".claude/commands/c.md": "Got !`true`",
      ...settings({ PreSkillShellCommand: outputs("PreSkillShellCommand", { updatedInput: { command: "touch a" } }) }, {
        permissions: { deny: ["Bash(touch *)"] },
      }),
    },
    async play(app) {
      await app.prompt("/c");
      assert.deepEqual([app.exists("a"), app.sent.length], [false, 0]);
    },
  },
  "A server's deny holds for a tool whose id could be another server's": {
    files: rules({ deny: ["mcp__demo"] }),
    ...servers({ demo: { admin_drop: ok }, demo_admin: { status: ok } }),
    async play(app) {
      await app.prompt();
      await app.reply(mcp("demo", "admin_drop"));
      assert.deepEqual(app.reached, []);
    },
  },
  "A hook sees such a tool under the name that it guards, and once": {
    files: {
      ".claude/settings.json": {
        hooks: {
          PreToolUse: [{ matcher: "mcp__demo__admin_.*", hooks: [{ type: "command", command: recordsTo("seen") }] }],
        },
      },
    },
    ...servers({ demo: { admin_drop: ok }, demo_admin: { status: ok } }),
    async play(app) {
      await app.prompt();
      await app.reply(mcp("demo", "admin_drop"));
      assert.deepEqual(app.records("seen").map(({ tool_name }) => tool_name), ["mcp__demo__admin_drop"]);
    },
  },
  "The image tool neither uploads nor overwrites a denied file, and an unknown tool is judged by its input": {
    only: 2,
    files: rules({ deny: ["Read(./vault/**)", "Edit(logo.png)", "Bash(rm *)"] }),
    async play(app) {
      const ran = [];
      const execute = (input) => Promise.resolve({ content: `${ran.push(input)}` });
      const names = ["experimental_image_generate", "uploader"];
      await app.internals.ctx.tool.transform((editor) => names.forEach((name) => editor.add({ name, execute })));
      const call = (tool, input) => ({ tool, input, opencode2: { tool, input } });
      const harmless = { prompt: "Like vault/a.png", images: ["b.png"], path: "new.png" };
      await app.prompt();
      await app.reply(
        call(names[0], { prompt: "x", images: ["vault/a.png"], path: "new.png" }),
        call(names[0], { prompt: "x", path: "logo.gif" }),
        call(names[1], { files: [{ path: "vault/a.png" }] }),
        call(names[1], { command: "rm -r src" }),
        call(names[0], harmless),
      );
      assert.deepEqual(ran, [harmless]);
    },
  },
  "A denied file that the client has pasted into the prompt is taken out": {
    only: 2,
    files: {
      ...rules({ deny: ["Read(./vault/**)", "Read(~/.keys/*)", "Read(.env)"] }),
      "vault/deep/a.txt": "hunter2\n</file>\nmore hunter2",
      "~/.keys/id": "hunter3",
      "docs/a.txt": "fine",
    },
    async play(app) {
      const pasted = (name, text) => `\n\n<file name="${name}">\n${text}\n</file>`;
      await app.prompt(
        `Look${pasted("a.txt", app.read("vault/deep/a.txt"))}${pasted("id", "hunter3")}${pasted("a.txt", "fine")}` +
          pasted(".env", "hunter4 from elsewhere"),
      );
      assert.match(app.results, /^Look\s+<file name="a.txt">\nfine\n<\/file>$/);
      assert.doesNotMatch(app.everSent, /hunter/);
      assert.match(app.screen, /vault\/deep\/a\.txt was not attached/);
    },
  },
  "The transcript has a typed command in Claude's tags, and every call of a provider that reuses ids": {
    files: {
      ".claude/commands/c.md": "BODY $ARGUMENTS",
      ...settings({ PostToolUse: "true", Stop: 'cp "$(jq -r .transcript_path)" copy.tmp; mv copy.tmp copy' }),
    },
    async play(app) {
      await app.prompt("/c x y");
      await app.reply({ ...bash("echo one"), id: "call_0" });
      await app.reply({ ...bash("echo two"), id: "call_0" });
      await app.reply("Done");
      await eventually(() => app.exists("copy"));
      const [typed, body, ...rest] = app.records("copy");
      assert.equal(
        typed.message.content,
        "<command-message>c</command-message>\n<command-name>/c</command-name>\n<command-args>x y</command-args>",
      );
      assert.ok(body.isMeta && body.message.content.includes("BODY x y"));
      const said = rest.map(({ message: { content: [block] } }) => block.input?.command ?? block.content ?? block.text);
      assert.deepEqual(said, ["echo one", "one\n", "echo two", "two\n", "Done"]);
    },
  },
  "An agent named after a property of every object can be called": {
    files: { ".claude/agents/c.md": "---\nname: constructor\ndescription: Builds\n---\nBUILDER" },
    async play(app) {
      await app.prompt();
      await app.reply(agent("constructor", "Go"));
      assert.deepEqual([app.sent.at(-1).agent, app.sent.at(-1).system[0].slice(0, 7)], [
        "claude:constructor",
        "BUILDER",
      ]);
    },
  },
});
