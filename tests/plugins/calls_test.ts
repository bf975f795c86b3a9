import assert from "node:assert/strict";
import { settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { bash, blocks, grep, mcp, outputs, patch, read, recordsTo, rules, script, write } from "./words.ts";

const GPT = "openai/gpt-5";
const LOCKED = { "locked/a.txt": "old\n", "free.txt": "old\n", ...rules({ deny: ["Edit(./locked/**)"] }) };
const SECRETS = { "secrets/key.txt": "TOKEN=hunter2\n", "notes.txt": "TOKEN goes elsewhere\n" };
const DEMO = {
  config: { mcp: { demo: { type: "local", command: ["demo"] } } },
  servers: { demo: { look: () => "hunter2", drop: () => "dropped" } },
};

const PATCHES = {
  "adds a file to": ["*** Add File: locked/b.txt", "+new"],
  "changes a file in": ["*** Update File: locked/a.txt", "@@", "-old", "+new"],
  "deletes a file from": ["*** Delete File: locked/a.txt"],
  "moves a file into": ["*** Update File: free.txt", "*** Move to: locked/b.txt", "@@", "-old", "+new"],
  "moves a file out of": ["*** Update File: locked/a.txt", "*** Move to: out.txt", "@@", "-old", "+new"],
};

testOnBoth(Object.fromEntries(
  Object.entries(PATCHES).map(([does, lines]) => [`A patch that ${does} a denied folder is refused whole`, {
    files: LOCKED,
    model: GPT,
    async play(app) {
      await app.prompt();
      await app.reply(patch("*** Add File: harmless.txt", "+new", ...lines));
      assert.deepEqual(["harmless.txt", "locked/b.txt", "out.txt"].filter(app.exists), []);
      assert.equal(app.read("locked/a.txt"), "old\n");
      await app.reply(patch("*** Add File: harmless.txt", "+new"));
      assert.equal(app.read("harmless.txt"), "new\n");
    },
  }]),
));

testOnBoth({
  "Hooks hear of a patch as Claude's Write and Edit calls, and can block it": {
    files: { "free.txt": "old\n", ...settings({ PreToolUse: [recordsTo("seen"), blocks("hunter2", "No secrets")] }) },
    model: GPT,
    async play(app) {
      await app.prompt();
      await app.reply(patch("*** Add File: b.txt", "+fine", "*** Update File: free.txt", "@@", "-old", "+hunter2"));
      const seen = app.records("seen").map(({ tool_name, tool_input }) => [tool_name, tool_input.file_path]);
      assert.deepEqual(seen, [["Write", app.at("b.txt")], ["Edit", app.at("free.txt")]]);
      assert.equal(app.read("free.txt"), "old\n");
      assert.match(app.results, /No secrets/);
    },
  },
  "Deny rules refuse their calls, and the rest of the reply runs": {
    files: { ...SECRETS, ...rules({ deny: ["Bash(rm *)", "Edit(./locked/**)", "Read(./secrets/**)"] }) },
    async play(app) {
      await app.prompt();
      await app.reply(bash("true && rm notes.txt"), write("locked/b.txt"), read("secrets/key.txt"), write("free.txt"));
      assert.deepEqual(["notes.txt", "locked/b.txt", "free.txt"].map(app.exists), [true, false, true]);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A Read deny holds for the shell and for Grep": {
    files: { ...SECRETS, ...rules({ deny: ["Read(./secrets/**)"] }) },
    async play(app) {
      await app.prompt();
      await app.reply(bash("cat secrets/key.txt"), grep("TOKEN"));
      assert.match(app.results, /TOKEN goes elsewhere/);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A tool that is denied outright is neither offered nor run": {
    files: rules({ deny: ["WebFetch"] }),
    async play(app) {
      await app.prompt();
      assert.deepEqual(["read", "webfetch"].filter((id) => app.sent[0].tools.includes(id)), ["read"]);
      await app.reply({ tool: "WebFetch", input: { url: "https://example.test/" } });
      assert.deepEqual(app.reached, []);
    },
  },
  "A hook that exits 2 blocks its call, and the model reads why": {
    files: settings({ PreToolUse: blocks("forbidden", "Not that file") }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch forbidden"), bash("touch fine"));
      assert.deepEqual(["forbidden", "fine"].map(app.exists), [false, true]);
      assert.match(app.results, /Not that file/);
    },
  },
  "A guard that fails lets the call through, and the user is told": {
    files: settings({ PreToolUse: "echo 'jq is missing' >&2; exit 1" }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      await app.reply("done");
      assert.ok(app.exists("made"));
      assert.match(app.screen, /jq is missing/);
      assert.equal(app.sent.length, 2);
    },
  },
  "A prompt hook's model can refuse a call": {
    files: settings({ PreToolUse: { type: "prompt", prompt: "Is this safe? $ARGUMENTS" } }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.match(app.waiting[0].text, /Is this safe\?.*touch made/s);
      await app.reply('{"ok": false, "reason": "It makes a file"}');
      assert.ok(!app.exists("made"));
    },
  },
  "A rewritten call runs in place of the model's": {
    files: settings({ PreToolUse: outputs("PreToolUse", { updatedInput: { command: "touch rewritten" } }) }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch original"));
      assert.deepEqual(["original", "rewritten"].map(app.exists), [false, true]);
    },
  },
  "A rewritten call answers to the deny rules": {
    files: settings({ PreToolUse: outputs("PreToolUse", { updatedInput: { command: "touch rewritten" } }) }, {
      permissions: { deny: ["Bash(touch *)"] },
    }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("echo > original"));
      assert.deepEqual(["original", "rewritten"].filter(app.exists), []);
    },
  },
  "A hook masks a command's output, in later requests too": {
    files: {
      ...SECRETS,
      ...settings({
        PostToolUse: outputs("PostToolUse", {
          updatedToolOutput: { stdout: "TOKEN=***", stderr: "", interrupted: false },
        }),
      }),
    },
    async play(app) {
      await app.prompt();
      await app.reply(bash("cat secrets/key.txt"));
      assert.match(app.results, /TOKEN=\*\*\*/);
      await app.reply("done");
      await app.prompt("again");
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A hook masks an MCP tool's result": {
    ...DEMO,
    files: settings({ PostToolUse: outputs("PostToolUse", { updatedMCPToolOutput: "masked" }) }),
    async play(app) {
      await app.prompt();
      await app.reply(mcp("demo", "look"));
      assert.match(app.results, /masked/);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "What hooks say after a call or its failure reaches the next request": {
    files: settings({
      PostToolUse: outputs("PostToolUse", { additionalContext: "Now run the linter" }),
      PostToolUseFailure: outputs("PostToolUseFailure", { additionalContext: "Look in docs" }),
    }),
    async play(app) {
      await app.prompt();
      await app.reply(write("a.txt"));
      assert.match(app.results, /Now run the linter/);
      await app.reply(read("missing.txt"));
      assert.match(app.results, /Look in docs/);
    },
  },
  "An MCP tool is denied by Claude's name for it": {
    ...DEMO,
    files: rules({ deny: ["mcp__demo__drop"] }),
    async play(app) {
      await app.prompt();
      await app.reply(mcp("demo", "drop"), mcp("demo", "look"));
      assert.deepEqual(app.reached, ["demo_look"]);
    },
  },
  "The calls inside a script are guarded one by one": {
    ...DEMO,
    only: 2,
    files: settings({ PreToolUse: blocks("production", "Not there") }),
    async play(app) {
      await app.prompt();
      await app.reply(script(`return await Promise.all(
        ["production", "test"].map((table) => tools.demo.drop({ table }).catch((error) => error.message))
      )`));
      assert.deepEqual(app.reached, ["demo_drop"]);
      assert.match(app.results, /Not there.*dropped/s);
    },
  },
  "A script's own fetch answers to WebFetch rules": {
    only: 2,
    files: rules({ deny: ["WebFetch(domain:denied.test)"] }),
    async play(app) {
      await app.prompt();
      await app.reply(script('await fetch("https://fine.test/"); await fetch("https://denied.test/")'));
      assert.deepEqual(app.reached, ["https://fine.test/"]);
    },
  },
  "An untrusted project's hooks wait, its denies hold, and the user is told": {
    files: settings({ PreToolUse: "touch ran" }, { permissions: { deny: ["Bash(touch *)"] } }),
    env: { CLAUDE_BRIDGE_TRUST: "" },
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.deepEqual(["ran", "made"].filter(app.exists), []);
      assert.match(app.screen, /claude-bridge trust/);
    },
  },
});
