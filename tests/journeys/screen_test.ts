import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { BUILT, execute, nodePath, OPENCODES, openStage, openTerminal, TMUX } from "../../scripts/harness/mod.ts";

const STATUS_LINE = String.raw`
const { model, context_window, transcript_path } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const said = context_window.current_usage ? require("node:fs").readFileSync(transcript_path, "utf8") : "";
console.log("\x1b[32m" + model.display_name + "\x1b[0m used " + context_window.total_input_tokens);
console.log("\x1b[2J" + (said.includes("ALL-DONE") ? "transcript is whole" : "nothing said yet"));`;

const UNTRUSTED = {
  trusted: false,
  files: {
    "~/.claude/settings.json": { statusLine: { type: "command", command: "echo the user-s own" } },
    "status.cjs": STATUS_LINE,
    "guard.sh": 'until test -e "$OUT/go"; do sleep 0.05; done; echo Use the script >&2; exit 2',
    ".claude/settings.json": {
      statusLine: { type: "command", command: "node status.cjs", padding: 2 },
      hooks: {
        PreToolUse: [{ hooks: [{ type: "command", command: "sh guard.sh", statusMessage: "Checking the call" }] }],
      },
    },
  },
  model: [{ tool: "Bash", input: { command: "touch ran" } }, { text: "ALL-DONE" }],
};

for (const host of OPENCODES) {
  Deno.test(`The terminal UI of ${host} offers trust, and shows the status line, hooks and the panel`, {
    ignore: !TMUX,
  }, async () => {
    await using stage = await openStage(UNTRUSTED, host);
    await using terminal = await openTerminal(stage, { service: true });
    const openPanel = async () => {
      await terminal.type("/claude-bridge");
      await terminal.waitFor("claude-bridge: search");
      await terminal.press("Enter");
      return await terminal.waitFor("Summary");
    };

    const offer = await terminal.waitFor("Trust this folder?");
    assert.match(offer, /No, go on[^]+Yes, trust[^]+statusLine: node status\.cjs[^]+hook PreToolUse: sh guard\.sh/);
    // Someone who was already typing does not trust the folder.
    await terminal.type("yes");
    await terminal.press("Enter");
    await terminal.waitFor("stay off");
    await terminal.waitFor("the user-s own");

    await openPanel();
    await terminal.type("decide");
    await terminal.waitForGone("sh guard.sh");
    await terminal.press("Enter");
    await terminal.waitFor("Trust this folder?");
    await terminal.press("Down");
    await terminal.press("Enter");
    assert.match(await terminal.waitFor("nothing said yet"), /^ {4}Sonnet 4\.5 used 0\n {4}nothing said yet$/m);
    assert.ok((await terminal.coloured()).includes("\x1b[38;5;2mSonnet 4.5"));

    await terminal.type("go");
    await terminal.press("Enter");
    await terminal.waitFor("Checking the call");
    Deno.writeTextFileSync(join(stage.dirs.out, "go"), "");
    const done = await terminal.waitFor("transcript is whole");
    assert.match(done, /✗ Bash blocked: .*Use the script\n {4}Sonnet 4\.5 used 10\n/);
    assert.ok(!existsSync(join(stage.cwd, "ran")));

    const { length } = stage.model.requests.filter(({ lane }) => lane === "main");
    assert.match(await openPanel(), /Latest runs\s+PreToolUse: sh guard\.sh +block, \d+ ms/);
    assert.deepEqual([length, stage.model.requests.filter(({ lane }) => lane === "main").length], [2, 2]);
  });
}

Deno.test(
  "OpenCode 2 starts both a user's and a repository's install, and fails neither",
  { ignore: !TMUX },
  async () => {
    const files = { "~/.claude/settings.json": { statusLine: { type: "command", command: "echo shown-$((6 * 7))" } } };
    await using stage = await openStage({ files }, "opencode2", { plugins: [] });
    for (const flags of [[], ["--project"]]) {
      const { code, stderr } = await execute([nodePath(), join(BUILT, "cli.js"), "install", ...flags], stage);
      assert.equal(code, 0, stderr);
    }
    await using terminal = await openTerminal(stage, { service: true });
    assert.equal((await terminal.waitFor("shown-42")).match(/shown-42/g).length, 1);
    await terminal.type("/plugins");
    await terminal.press("Enter");
    assert.doesNotMatch(await terminal.waitFor("claude-bridge-project", 30), /failed/i);
  },
);
