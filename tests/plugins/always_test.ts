import assert from "node:assert/strict";
import { readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { nodeFileSystem } from "../../src/runtime/mod.ts";
import { settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { bash, mcp, outputs, patch, recordsTo, rules, write } from "./words.ts";

const LOCAL = ".claude/settings.local.json";
const LISTED = rules({ allow: ["Bash(touch listed)"] });
const DEFAULT = rules({ defaultMode: "default" });
const edit = (file_path, old_string, new_string) => ({ tool: "Edit", input: { file_path, old_string, new_string } });
/** The fakes take OpenCode's config as a value, and OpenCode 2's plugin reads the file. */
const ownRules = (permission, files) => ({
  config: { permission },
  files: { ...files, "~/.config/opencode/opencode.json": { permission } },
});

/** A file system on which the organisation has these settings. */
function managedBy(policy) {
  const isPolicy = (path) => path.endsWith("managed-settings.json");
  const text = JSON.stringify(policy);
  const stat = (path) => isPolicy(path) ? { kind: "file", size: text.length, modified: 0 } : nodeFileSystem.stat(path);
  const readText = (path, limit) => isPolicy(path) ? text : nodeFileSystem.readText(path, limit);
  return { fs: { ...nodeFileSystem, stat, readText } };
}
const MANAGED_ONLY = managedBy({ allowManagedPermissionRulesOnly: true, permissions: { defaultMode: "default" } });

/** A scenario in which "always" must leave the file's bytes alone, say why, and still hold. */
const leftAlone = (bytes, why) => ({
  files: DEFAULT,
  async play(app) {
    writeFileSync(app.at(LOCAL), bytes, "latin1");
    await afterAlways(app, bash("git init one"));
    assert.equal(readFileSync(app.at(LOCAL), "latin1"), bytes);
    assert.match(app.screen, why);
    await app.reply(bash("git init two"));
    assert.ok(app.exists("two"));
  },
});

async function afterAlways(app, call) {
  await app.prompt();
  await app.reply(call);
  const [dialog] = app.dialogs;
  await app.answer("always");
  return dialog;
}

testOnBoth({
  "With an allow list the rest is asked about, and the screen says once why": {
    files: LISTED,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch listed"), bash("ls"), bash("touch other"), write("third"));
      assert.deepEqual(["listed", "other"].map(app.exists), [true, false]);
      await app.answer("once");
      await app.answer("once");
      assert.ok(app.exists("third"));
      assert.equal(app.screen.match(/bypassPermissions/g).length, 1);
    },
  },
  "A mode that never asks leaves the rest to OpenCode": {
    files: rules({ allow: ["Bash(ls)"], defaultMode: "bypassPermissions" }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.ok(app.exists("made"));
    },
  },
  "A skill's allowed-tools are no allow list": {
    files: { ".claude/commands/c.md": "---\nallowed-tools: Bash(make *)\n---\nx" },
    async play(app) {
      await app.prompt("/c");
      await app.reply(bash("touch made"));
      assert.ok(app.exists("made"));
    },
  },
  "A rule in OpenCode's config settles the calls that it covers whole": {
    ...ownRules({ bash: { "touch *": "allow" } }, LISTED),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"), bash("touch a && mkdir b"));
      assert.deepEqual([app.exists("made"), app.exists("a"), app.dialogs.length], [true, false, 1]);
    },
  },
  "Always saves the rule that the dialog showed, and keeps the rest of the file": {
    files: { ...DEFAULT, [LOCAL]: '{\r\n\t"env": {"A": "1"},\r\n\t"permissions": {"allow": ["Read"]}\r\n}\r\n' },
    async play(app) {
      assert.match(await afterAlways(app, bash("git init one")), /Bash\(git init \*\), saved in \.claude/);
      assert.deepEqual(JSON.parse(app.read(LOCAL)), {
        env: { A: "1" },
        permissions: { allow: ["Read", "Bash(git init *)"] },
      });
      assert.match(app.read(LOCAL), /^\{\r\n\t"env": \{"A": "1"\},\r\n/);
      await app.reply(bash("git init two"), bash("git stash"));
      assert.deepEqual([app.exists("two"), app.dialogs.length], [true, 1]);
    },
  },
  "Always saves an MCP tool by Claude's name": {
    files: DEFAULT,
    config: { mcp: { demo: { type: "local", command: ["demo"] } } },
    servers: { demo: { look: () => "seen" } },
    async play(app) {
      await afterAlways(app, mcp("demo", "look"));
      assert.deepEqual(JSON.parse(app.read(LOCAL)), { permissions: { allow: ["mcp__demo__look"] } });
    },
  },
  "Always on an edit accepts edits for the session, and nothing else": {
    files: rules({ allow: ["Read"], ask: ["Edit(asked)"] }),
    async play(app) {
      await afterAlways(app, write("one"));
      await app.reply(write("two"), write("asked"));
      assert.deepEqual(["two", "asked", LOCAL].map(app.exists), [true, false, false]);
      await app.answer("reject", "No");
      await app.reply(bash("git init"));
      assert.equal(app.dialogs.length, 1);
    },
  },
  "In an untrusted folder always lasts for the session": {
    files: { "~/.claude/settings.json": { permissions: { defaultMode: "default" } } },
    env: { CLAUDE_BRIDGE_TRUST: "" },
    async play(app) {
      assert.match(await afterAlways(app, bash("git init one")), /for this session/);
      await app.reply(bash("git init two"));
      assert.deepEqual([app.exists("two"), app.exists(LOCAL)], [true, false]);
    },
  },
  "Always leaves a settings file that it cannot read as it is": {
    files: { ...DEFAULT, [LOCAL]: '{"env": {"KEY": "hunter2"},}' },
    async play(app) {
      await afterAlways(app, bash("git init one"));
      assert.equal(app.read(LOCAL), '{"env": {"KEY": "hunter2"},}');
      assert.match(app.screen, /for this session only.*not valid JSON/);
      assert.doesNotMatch(app.screen, /hunter2/);
    },
  },
  "Always leaves a settings file that is not UTF-8 as it is": leftAlone('{"env": {"A": "caf\xe9"}}', /not UTF-8/),
  "Always saves no rule where a second key of the same name would hide it": leftAlone(
    '{"permissions": {"allow": []}, "permissions": {"allow": ["Grep"]}}',
    /not saved.*twice/,
  ),
  "Always keeps a byte order mark": {
    files: { ...DEFAULT, [LOCAL]: '\uFEFF{"env": {"A": "é"}}' },
    async play(app) {
      await afterAlways(app, bash("git init one"));
      assert.match(app.read(LOCAL), /^\uFEFF\{.*"é".*git init/s);
    },
  },
  "Always writes through a link, and leaves one that leads nowhere": {
    files: DEFAULT,
    async play(app) {
      symlinkSync("../shared.json", app.at(LOCAL));
      await afterAlways(app, bash("git init one"));
      assert.match(app.screen, /not saved.*link/);
      app.write("shared.json", {});
      await app.reply(bash("git stash"));
      await app.answer("always");
      assert.equal(readlinkSync(app.at(LOCAL)), "../shared.json");
      assert.match(app.read("shared.json"), /git stash/);
    },
  },
  "A saved rule ends when the user takes it out of the file": {
    files: DEFAULT,
    async play(app) {
      await afterAlways(app, bash("git init one"));
      await app.reply("Done");
      await app.prompt();
      await app.reply(bash("git init two"));
      await app.reply("Done");
      app.write(LOCAL, {});
      await app.prompt();
      await app.reply(bash("git init three"));
      assert.deepEqual([app.exists("two"), app.exists("three"), app.dialogs.length], [true, false, 1]);
    },
  },
  "Always lasts for the session although a ConfigChange hook turns every edit down": {
    files: {
      ".claude/settings.json": {
        permissions: { defaultMode: "default" },
        hooks: { ConfigChange: [{ matcher: "local_settings", hooks: [{ type: "command", command: "exit 2" }] }] },
      },
    },
    async play(app) {
      await afterAlways(app, bash("git init one"));
      await app.reply("Done");
      await app.prompt();
      await app.reply(bash("git init two"));
      assert.ok(app.exists("two"));
    },
  },
  "Always adds no rule where only the organisation's rules count": {
    adapters: MANAGED_ONLY,
    async play(app) {
      assert.doesNotMatch(await afterAlways(app, bash("git init one")), /git init \*/);
      await app.reply(bash("git init two"));
      assert.deepEqual([app.exists("two"), app.exists(LOCAL), app.dialogs.length], [false, false, 1]);
    },
  },
  "A PermissionRequest hook adds no rule where only the organisation's rules count": {
    adapters: MANAGED_ONLY,
    files: settings({
      PermissionRequest: `grep -q 'init one' && ${
        outputs("PermissionRequest", {
          decision: {
            behavior: "allow",
            updatedPermissions: [{ type: "addRules", behavior: "allow", rules: [{ toolName: "Bash" }] }],
          },
        })
      } || true`,
    }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("git init one"), bash("git init two"));
      assert.deepEqual([app.exists("one"), app.exists("two"), app.dialogs.length], [true, false, 1]);
    },
  },
  "The dialog says that accepting edits covers rm too": {
    files: { ...DEFAULT, "work/a": "" },
    async play(app) {
      assert.match(await afterAlways(app, bash("rm -r work")), /"Always" allows edits.* rm\b/);
    },
  },
  "A dialog that cannot drop its always button says that it adds nothing": {
    only: 1,
    files: rules({ ask: ["Bash(touch *)"] }),
    async play(app) {
      assert.match(await afterAlways(app, bash("touch made")), /"Always" counts for this call only/);
    },
  },
  "The notice names a way to stop the questions that leaves Claude Code's own alone": {
    files: LISTED,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.match(app.screen, /"permission": \{"bash": "allow"\}.*in Claude Code too/);
    },
  },
  "The rule that the notice names stops the questions, and leaves ask rules in force": {
    ...ownRules({ bash: "allow" }, rules({ allow: ["Bash(ls)"], ask: ["Bash(touch asked)"] })),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"), bash("touch asked"));
      assert.deepEqual(["made", "asked"].map(app.exists), [true, false]);
    },
  },
  "A patch's dialog names the files that it deletes, and gives one reason": {
    files: { ...DEFAULT, "a.txt": "one\n", "empty": "", "old.txt": "kept\n" },
    model: "openai/gpt-5",
    async play(app) {
      await app.prompt();
      await app.reply(patch(
        ...["*** Update File: a.txt", "@@", "-one", "*** Delete File: empty"],
        ...["*** Update File: old.txt", "*** Move to: new.txt", "@@", " kept"],
      ));
      assert.match(app.dialogs[0], /^edit\na\.txt, empty \(deleted\), old\.txt \(deleted\), new\.txt/);
      assert.equal(app.dialogs[0].match(/No permission rule/g).length, 1);
    },
  },
  "Writing over a file that cannot be shown does not look like making a new one": {
    files: { ...DEFAULT, "data.db": "\0\0" },
    async play(app) {
      await app.prompt();
      await app.reply(write("data.db"));
      assert.match(app.dialogs[0], /data\.db \(overwritten/);
    },
  },
  "Always outweighs no ask rule": {
    files: rules({ ask: ["Bash(touch *)"] }),
    async play(app) {
      assert.doesNotMatch(await afterAlways(app, bash("touch made")), /"Always" allows/);
      await app.reply(bash("touch made"));
      assert.deepEqual([app.dialogs.length, app.exists(LOCAL)], [1, false]);
    },
  },
  "An always given to OpenCode's own dialog approves no question of ours": {
    config: { permission: { edit: "ask" } },
    files: rules({ ask: ["Edit(asked)"] }),
    async play(app) {
      await afterAlways(app, write("*"));
      await app.reply(write("asked"));
      assert.deepEqual([app.dialogs.length, app.exists("asked")], [1, false]);
    },
  },
  "A dialog opens although OpenCode denies whatever it does not list": {
    config: { permission: { bash: { "*": "deny", "touch *": "allow" } } },
    files: rules({ ask: ["Bash(touch *)"] }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      await app.answer("once");
      assert.ok(app.exists("made"));
    },
  },
  "An edit's dialog has its diff and the rule that asks": {
    files: { ...rules({ ask: ["Edit(*.txt)"] }), "a.txt": "one\ntwo\n" },
    async play(app) {
      await app.prompt();
      await app.reply(edit("a.txt", "two", "2 \x1b[2K"));
      assert.match(app.dialogs[0], /^edit\na\.txt/);
      assert.match(app.dialogs[0], /\n-two\n\+2 \\u001b\[2K/);
      assert.match(app.dialogs[0], /Edit\(\*\.txt\) in \.claude\/settings\.json/);
    },
  },
  "A patch is asked about once, with every file in the diff": {
    files: { ...rules({ ask: ["Edit(*.txt)"] }), "a.txt": "one\n" },
    model: "openai/gpt-5",
    async play(app) {
      await app.prompt();
      await app.reply(patch("*** Update File: a.txt", "@@", "-one", "+1", "*** Add File: b.md", "+new"));
      assert.match(app.dialogs[0], /=== a\.txt\n-one\n\+1\n === b\.md\n\+new/);
      await app.answer("once");
      assert.deepEqual([app.read("a.txt"), app.read("b.md")], ["1\n", "new\n"]);
    },
  },
  "The dialog shows a command as a hook has rewritten it": {
    files: settings({
      PreToolUse: outputs("PreToolUse", { permissionDecision: "ask", updatedInput: { command: "touch other" } }),
    }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch made"));
      assert.match(app.dialogs[0], /^(bash|shell)\ntouch other\n/);
    },
  },
  "PermissionRequest hooks are told what always would allow": {
    files: settings({ PermissionRequest: recordsTo("seen") }, { permissions: { defaultMode: "default" } }),
    async play(app) {
      await app.prompt();
      await app.reply(bash("git init"));
      assert.deepEqual(app.records("seen")[0].permission_suggestions, [{
        type: "addRules",
        rules: [{ toolName: "Bash", ruleContent: "git init *" }],
        behavior: "allow",
        destination: "localSettings",
      }]);
    },
  },
  "denyInsteadOfPrompting refuses where either side would ask": {
    files: { "~/.claude/settings.json": { permissions: { ask: ["Bash(touch *)"], denyInsteadOfPrompting: true } } },
    config: { permission: { edit: "ask" } },
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch one"), write("two"));
      assert.deepEqual([app.exists("one"), app.exists("two"), app.dialogs.length], [false, false, 0]);
      assert.equal(app.results.match(/denyInsteadOfPrompting/g).length, 2);
    },
  },
});
