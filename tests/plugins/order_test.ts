import assert from "node:assert/strict";
import { eventually, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { agent, bash, read, rules, script, write } from "./words.ts";

const note = (word) => `echo ${word} >> order`;
const orderOf = (app) => app.read("order").trim().split("\n").join(" ");

testOnBoth({
  "A call is judged only once the call before it, and that call's hooks, have ended": {
    files: settings({ PreToolUse: note("pre"), PostToolUse: `sleep 0.05; ${note("post")}` }),
    async play(app) {
      await app.prompt();
      await app.reply(bash(`sleep 0.05; ${note("one")}`), write("a"), bash(note("two")));
      assert.equal(orderOf(app), "pre one post pre post pre two post");
    },
  },
  "Calls that only read run side by side, and the next call waits for them all": {
    // Each hook ends only when all three have begun.
    files: {
      a: "a",
      ...settings({ PreToolUse: `${note("in")}; until [ $(grep -c in order) -ge 3 ]; do sleep 0.02; done` }),
    },
    async play(app) {
      await app.prompt();
      await app.reply(read("a"), bash("ls"), read("a"), bash(note("last")));
      assert.equal(orderOf(app), "in in in in last");
    },
  },
  "Subagents run side by side": {
    async play(app) {
      await app.prompt();
      await app.reply(agent("general-purpose", "One"), agent("general-purpose", "Two"));
      await eventually(() => app.waiting.length === 2);
    },
  },
  "At most ten calls are judged at once": {
    files: { a: "a", ...settings({ PreToolUse: `${note("in")}; sleep 0.2; ${note("out")}; exit 2` }) },
    async play(app) {
      await app.prompt();
      await app.reply(...Array.from({ length: 25 }, () => read("a")));
      let [now, most] = [0, 0];
      for (const word of orderOf(app).split(" ")) most = Math.max(most, now += word === "in" ? 1 : -1);
      assert.ok(most > 1 && most <= 10, `${most} at once`);
      assert.equal(app.results.match(/No stderr output/g).length, 25);
    },
  },
  "A call that is refused, fails or names no tool holds up none after it": {
    files: rules({ deny: ["Bash(rm *)"] }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("rm x"), read("missing"), { tool: "nothing", input: {} }, bash("touch made"));
      assert.ok(app.exists("made"));
    },
  },
  "After a plain no, the rest of the reply does not run": {
    files: rules({ ask: ["Bash(git *)"] }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("git init"), bash("touch made"));
      await app.answer("reject");
      assert.deepEqual([app.exists("made"), app.isResting], [false, true]);
    },
  },
  "After an interrupt, the calls that were waiting do not run": {
    async play(app) {
      await app.prompt();
      const replied = app.reply(bash("touch up; exec sleep 600"), bash("touch made"));
      await eventually(() => app.exists("up"));
      await Promise.all([app.stop(), replied]);
      await app.prompt("next");
      await app.reply(bash("touch later"));
      assert.deepEqual([app.exists("made"), app.exists("later")], [false, true]);
    },
  },
  "A script takes its turn like any call": {
    only: 2,
    config: { mcp: { demo: { type: "local", command: ["demo"] } } },
    servers: { demo: { look: () => "seen" } },
    files: settings({ PreToolUse: "jq -r .tool_name >> order" }),
    async play(app) {
      await app.prompt();
      await app.reply(script("await new Promise((go) => setTimeout(go, 50)); await tools.demo.look({})"), bash("true"));
      assert.equal(orderOf(app), "mcp__demo__look Bash");
    },
  },
});
