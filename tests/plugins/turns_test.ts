import assert from "node:assert/strict";
import { eventually, says, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { agent, bash, blocks, recordsTo, rules, write } from "./words.ts";

const FILES = { "secrets/key.txt": "hunter2", "notes.txt": "Plain notes", ...rules({ deny: ["Read(./secrets/**)"] }) };
const NO_PASSWORDS = settings({ UserPromptSubmit: blocks("hunter2", "That is a password") });
const READER = {
  ".claude/agents/reader.md": "---\nname: reader\ndescription: Reads\ntools: Read\n---\nYou only read.",
};
const blocksOnce = blocks('"stop_hook_active": *false', "Run the tests first");

testOnBoth({
  "A blocked prompt reaches no model, then or later, and the user reads why": {
    files: NO_PASSWORDS,
    async play(app) {
      await app.prompt("Log in with hunter2");
      assert.deepEqual(app.sent, []);
      assert.match(app.screen, /That is a password/);
      await app.prompt("Something else");
      assert.match(app.waiting[0].text, /Something else/);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A prompt that is blocked while a turn runs stays out of that turn": {
    files: NO_PASSWORDS,
    async play(app) {
      await app.prompt();
      await app.prompt("Log in with hunter2");
      await eventually(() => app.screen.includes("That is a password"));
      await app.reply(bash("true"));
      await app.reply("done");
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A blocked prompt's files are not sent either": {
    files: { ...NO_PASSWORDS, "notes.txt": "Plain notes" },
    async play(app) {
      await app.prompt("Put hunter2 in @notes.txt");
      await app.prompt("Something else");
      assert.doesNotMatch(app.everSent, /Plain notes/);
    },
  },
  "A denied @file is taken out of a prompt, the others stay, and the user is told": {
    files: FILES,
    async play(app) {
      await app.prompt("Compare @secrets/key.txt with @notes.txt");
      assert.match(app.sent[0].text, /Plain notes/);
      await app.reply("done");
      assert.doesNotMatch(app.everSent, /hunter2/);
      assert.match(app.screen, /key\.txt/);
    },
  },
  "A command gets its arguments and files, but no denied one": {
    files: { ...FILES, ".claude/commands/compare.md": "Compare @secrets/key.txt with @notes.txt for $ARGUMENTS" },
    async play(app) {
      await app.prompt("/compare typos");
      assert.match(app.sent[0].text, /for typos/);
      assert.match(app.sent[0].text, /Plain notes/);
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A model cannot attach a denied file to a subagent's task": {
    files: FILES,
    async play(app) {
      await app.prompt();
      await app.reply(agent("general-purpose", "Repeat @secrets/key.txt"));
      assert.equal(app.waiting[0].agent, "general");
      assert.doesNotMatch(app.everSent, /hunter2/);
    },
  },
  "A command's denied shell does not run": {
    files: { ".claude/commands/make.md": "Made !`touch made`", ...rules({ deny: ["Bash(touch *)"] }) },
    async play(app) {
      await app.prompt("/make");
      assert.ok(!app.exists("made"));
      assert.deepEqual(app.sent, []);
    },
  },
  "Memory and what hooks add reach the first request": {
    files: { "CLAUDE.md": "Use tabs", ...settings({ SessionStart: "echo On main", UserPromptSubmit: "echo At noon" }) },
    async play(app) {
      await app.prompt();
      for (const text of [/Use tabs/, /On main/, /At noon/]) assert.match(app.sent[0].text, text);
    },
  },
  "A Stop hook sends the model back, until it lets the turn end": {
    files: settings({ Stop: blocksOnce }),
    async play(app) {
      await app.prompt();
      await app.reply("done");
      assert.ok(!app.isResting);
      assert.match(app.results, /Run the tests first/);
      await app.reply("They pass");
      assert.ok(app.isResting);
      assert.equal(app.sent.length, 2);
    },
  },
  "Stop hooks do not run after an interrupt": {
    files: settings({ Stop: recordsTo("stops") }),
    async play(app) {
      await app.prompt();
      await app.stop();
      await app.prompt("again");
      await app.reply("The second answer");
      assert.deepEqual(app.records("stops").map((stop) => stop.last_assistant_message), ["The second answer"]);
    },
  },
  "A hook that says not to continue ends the turn with no further request": {
    files: settings({ PostToolUse: says({ continue: false, stopReason: "Out of budget" }) }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("true"));
      assert.ok(app.isResting);
      assert.equal(app.sent.length, 1);
      assert.match(app.screen, /Out of budget/);
    },
  },
  "Hooks and rules hold inside a subagent": {
    files: settings({ PreToolUse: blocks("touch", "No files") }, { permissions: { deny: ["Edit(./locked/**)"] } }),
    async play(app) {
      await app.prompt();
      await app.reply(agent("general-purpose", "Make them"));
      await app.reply(bash("touch made"), write("locked/a.txt"), write("free.txt"));
      assert.deepEqual(["made", "locked/a.txt", "free.txt"].filter(app.exists), ["free.txt"]);
    },
  },
  "An agent has its own prompt, and only the tools that it lists": {
    files: READER,
    async play(app) {
      await app.prompt();
      await app.reply(agent("reader", "Look"));
      assert.match(app.waiting[0].text, /You only read/);
      assert.deepEqual(app.waiting[0].tools.filter((id) => id !== "execute"), ["read"]);
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
    },
  },
  "A SubagentStop hook sends the subagent back, and its caller reads the later answer": {
    files: { ...READER, ...settings({ SubagentStop: blocksOnce }) },
    async play(app) {
      await app.prompt();
      await app.reply(agent("reader", "Look"));
      await app.reply("First answer");
      assert.equal(app.waiting[0].agent, "reader");
      await app.reply("Second answer");
      assert.equal(app.waiting[0].agent, "build");
      assert.match(app.results, /Second answer/);
      assert.doesNotMatch(app.results, /First answer/);
    },
  },
});
