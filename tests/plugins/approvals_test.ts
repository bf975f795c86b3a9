import assert from "node:assert/strict";
import { eventually, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { agent, bash, outputs, rules, write } from "./words.ts";

const ASKS = rules({ ask: ["Bash(touch *)"] });
const decides = (permissionDecision) => outputs("PreToolUse", { permissionDecision, permissionDecisionReason: "Why" });
const answers = (decision) => outputs("PermissionRequest", { decision });

/** Brings the app to a dialog about a call that has not run. */
async function untilAsked(app) {
  await app.prompt();
  await app.reply(bash("touch made"));
  assert.equal(app.dialogs.length, 1);
  assert.ok(!app.exists("made"));
}

testOnBoth({
  "An ask rule holds the call until the user approves, and asks again the next time": {
    files: ASKS,
    async play(app) {
      await untilAsked(app);
      assert.match(app.dialogs[0], /touch made/);
      await app.answer("once");
      assert.ok(app.exists("made"));
      await app.reply(bash("touch made"));
      assert.equal(app.dialogs.length, 1);
    },
  },
  "A plain rejection stops the call and ends the turn": {
    files: ASKS,
    async play(app) {
      await untilAsked(app);
      await app.answer("reject");
      assert.ok(!app.exists("made"));
      assert.ok(app.isResting);
      assert.equal(app.sent.length, 1);
    },
  },
  "A rejection with feedback stops the call, and the model reads the feedback": {
    files: ASKS,
    async play(app) {
      await untilAsked(app);
      await app.answer("reject", "Use another name");
      assert.ok(!app.exists("made"));
      assert.match(app.results, /Use another name/);
    },
  },
  "An interrupt closes the dialog, and the call never runs": {
    files: ASKS,
    async play(app) {
      await untilAsked(app);
      await app.stop();
      await eventually(() => app.dialogs.length === 0);
      await app.prompt("next");
      assert.ok(!app.exists("made"));
      assert.equal(app.waiting.length, 1);
    },
  },
  "With nobody present, an ask refuses the call and the turn goes on": {
    files: ASKS,
    headless: true,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
      assert.match(app.results, /Nobody is present/);
    },
  },
  "Approving one call of a reply does not approve the other": {
    files: ASKS,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch one"), bash("touch two"));
      const [first, second] = app.dialogs[0].includes("touch one") ? ["one", "two"] : ["two", "one"];
      await app.answer("once");
      await eventually(() => app.exists(first) && app.dialogs.length === 1);
      await app.answer("reject", "Not that one");
      assert.ok(!app.exists(second));
    },
  },
  "A subagent's call is asked about too": {
    files: ASKS,
    async play(app) {
      await app.prompt();
      await app.reply(agent("general-purpose", "Make it"));
      await app.reply(bash("touch made"));
      await app.answer("reject", "No");
      assert.ok(!app.exists("made"));
    },
  },
  "A hook's ask opens a dialog although a rule allows the call": {
    files: settings({ PreToolUse: decides("ask") }, { permissions: { allow: ["Bash"] } }),
    async play(app) {
      await untilAsked(app);
      assert.match(app.dialogs[0], /Why/);
      await app.answer("reject", "No");
      assert.ok(!app.exists("made"));
    },
  },
  "OpenCode's own dialog is left to the user when nothing of Claude's decides": {
    config: { permission: { bash: "ask" } },
    async play(app) {
      await untilAsked(app);
      await app.answer("once");
      assert.ok(app.exists("made"));
    },
  },
  "A call that both sides ask about opens one dialog": {
    files: ASKS,
    config: { permission: { bash: "ask" } },
    async play(app) {
      await untilAsked(app);
      await app.answer("once");
      assert.ok(app.exists("made"));
    },
  },
  "An allow rule answers OpenCode's own dialog, for its calls alone": {
    files: rules({ allow: ["Bash(touch *)"] }),
    config: { permission: { bash: "ask", edit: "ask" } },
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(app.exists("made"));
      await app.reply(write("other"));
      assert.equal(app.dialogs.length, 1);
      assert.ok(!app.exists("other"));
    },
  },
  "A PermissionRequest hook approves in the user's place": {
    files: settings({ PermissionRequest: answers({ behavior: "allow" }) }),
    config: { permission: { bash: "ask" } },
    headless: true,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(app.exists("made"));
    },
  },
  "A PermissionRequest hook refuses in the user's place": {
    files: settings({ PermissionRequest: answers({ behavior: "deny", message: "Not today" }) }, {
      permissions: { ask: ["Bash"] },
    }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
      assert.match(app.results, /Not today/);
    },
  },
  "Neither a hook's allow nor a rule's lifts a deny in OpenCode's config": {
    files: settings({ PreToolUse: decides("allow") }, { permissions: { allow: ["Bash"] } }),
    config: { permission: { bash: { "touch *": "deny" } } },
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"), bash("echo fine > other"));
      assert.deepEqual([app.exists("made"), app.exists("other")], [false, true]);
    },
  },
});
