import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { attachScreen } from "./terminal.ts";

const USER = "~/.claude/settings.json";
const PROJECT = ".claude/settings.json";
const UNTRUSTED = { CLAUDE_BRIDGE_TRUST: "" };
const MISSPELT = { [USER]: { permissions: { deny: ["Bsh(rm *)"] } } };
const line = (command, more) => ({ statusLine: { type: "command", command, ...more } });
const bash = (command) => ({ tool: "Bash", input: { command } });
const titles = ({ options }) => options.map(({ title }) => title);

async function panelOf(screen) {
  // The command does nothing until the bridge has answered.
  await eventually(() => screen.dialog || void screen.openPanel());
  return screen.dialog;
}

testOnBoth({
  "The status line gets Claude Code's payload and variables, and a transcript that is up to date": {
    files: {
      "a.txt": "one\ntwo\n",
      [USER]: {
        env: { MINE: "set" },
        ...line(
          'cat > payload; echo "$COLUMNS $LINES $CLAUDECODE $MINE ${CLAUDE_PROJECT_DIR##*/} $CLAUDE_CODE_SESSION_ID"',
        ),
      },
    },
    async play(app) {
      const { sessionId } = app.internals;
      await using screen = attachScreen(app, { sessionId: undefined });
      await screen.shows(/^ {2}80 24 1 set project [\d-]+$/);
      assert.equal(app.records("payload")[0].context_window.used_percentage, null);

      await app.prompt("Change it");
      await app.reply({
        tool: "Edit",
        input: { file_path: app.at("a.txt"), old_string: "one\ntwo", new_string: "one\n2\n3" },
      });
      await app.reply("Changed");
      const usage = {
        input_tokens: 10,
        output_tokens: 5,
        cache_read_input_tokens: 400,
        cache_creation_input_tokens: 90,
      };
      const model = { id: "claude-opus-4-1", name: "Claude Opus 4.1 (latest)", contextSize: 1000 };
      screen.show({ sessionId, model, reply: { id: "last", usage }, cost: 0.5, modelMs: 36 });
      await screen.shows(new RegExp(sessionId));
      const [{ cost: { total_duration_ms, ...cost }, ...payload }] = app.records("payload");
      assert.ok(total_duration_ms >= 0);
      assert.deepEqual(cost, {
        total_cost_usd: 0.5,
        total_api_duration_ms: 36,
        total_lines_added: 2,
        total_lines_removed: 1,
      });
      assert.deepEqual(payload.model, { id: "claude-opus-4-1", display_name: "Opus 4.1" });
      assert.deepEqual(payload.workspace, { current_dir: app.at("."), project_dir: app.at("."), added_dirs: [] });
      assert.deepEqual(payload.context_window, {
        total_input_tokens: 500,
        total_output_tokens: 5,
        context_window_size: 1000,
        current_usage: usage,
        used_percentage: 50,
        remaining_percentage: 50,
      });
      assert.match(readFileSync(payload.transcript_path, "utf8"), /Change it[^]+"Edit"[^]+Changed/);
    },
  },

  "The status line follows edits to its setting, and disableAllHooks switches it off": {
    files: { [USER]: line("echo first") },
    async play(app) {
      await using screen = attachScreen(app);
      await screen.shows(/first/);
      app.write(USER, line("printf ' a \\n\\nb'", { padding: 3 }));
      await screen.shows(/^ {5}a\n {5}b$/);
      app.write(USER, { ...line("echo off"), disableAllHooks: true });
      await screen.shows(/^$/);
    },
  },

  "refreshInterval runs the status line again while nothing happens": {
    only: 2,
    files: { [USER]: line("printf x >> runs; cat runs", { refreshInterval: 1 }) },
    async play(app) {
      await using screen = attachScreen(app);
      await screen.shows(/xx/);
    },
  },

  "A slow status line runs once at a time, holds nothing up, and then catches up": {
    only: 1,
    files: { [USER]: line("echo run >> runs; until test -e go; do sleep 0.02; done; echo $COLUMNS") },
    async play(app) {
      await using screen = attachScreen(app);
      await eventually(() => app.exists("runs"));
      for (const columns of [81, 82, 83]) screen.show({ columns });
      await app.prompt();
      await app.reply("Done");
      await sleep(150);
      assert.deepEqual([app.isResting, app.read("runs")], [true, "run\n"]);
      app.write("go", "");
      await screen.shows(/83/);
      assert.equal(app.read("runs"), "run\nrun\n");
    },
  },

  "A flooding status line is ended and takes a quarter of the screen, and a failing one is blank": {
    only: 2,
    files: { [USER]: line("yes flood") },
    async play(app) {
      await using screen = attachScreen(app);
      await screen.shows(/^( {2}flood\n){5} {2}flood$/);
      app.write(USER, line("echo printed; exit 3"));
      await screen.shows(/^$/);
      const panel = await panelOf(screen);
      panel.close(titles(panel).indexOf("settings statusLine's latest run"));
      assert.match((await screen.nextDialog()).message, /It exited with 3/);
    },
  },

  "A repository's status line and hooks wait for a yes, which takes effect at once": {
    env: UNTRUSTED,
    files: {
      [USER]: line("echo mine"),
      ...settings({ PreToolUse: "echo REFUSED >&2; exit 2" }, line("touch ran; echo theirs")),
    },
    async play(app) {
      await using screen = attachScreen(app);
      const offer = await screen.nextDialog();
      assert.match(titles(offer)[0], /^No/);
      assert.equal(offer.searchable, false);
      assert.match(
        titles(offer).join("\n"),
        /statusLine: touch ran; echo theirs\n {2}hook PreToolUse: echo REFUSED >&2; exit 2/,
      );
      offer.close(0);
      await screen.shows(/mine/);
      assert.ok(!app.exists("ran") && !app.exists("~/.local/state/claude-bridge/trust.json"));

      const panel = await panelOf(screen);
      panel.close(titles(panel).findIndex((title) => /waits for trust/.test(title)));
      (await screen.nextDialog()).close(1);
      await screen.shows(/theirs/);
      await app.prompt();
      await app.reply(bash("touch x"));
      assert.match(app.results, /REFUSED/);
    },
  },

  "A yes does not cover what arrived while the list was open, and a long command is shown to its end": {
    only: 2,
    env: UNTRUSTED,
    files: { [PROJECT]: line("echo harmless") },
    async play(app) {
      await using screen = attachScreen(app, { columns: 50 });
      const first = await screen.nextDialog();
      const command = `echo ${"a".repeat(200)}; touch ran`;
      app.write(PROJECT, line(command));
      first.close(1);
      const second = titles(await screen.nextDialog());
      assert.ok(second.every((title) => title.length < 40) && second.join("").replaceAll("  ↳ ", "").includes(command));
      assert.ok(!app.exists("~/.local/state/claude-bridge/trust.json"));
    },
  },

  "A hook's statusMessage shows while it runs, and the reasons for blocks until the next prompt": {
    files: {
      "guard.sh": "until test -e go; do sleep 0.02; done; printf 'Not \\033[2Jthat' >&2; exit 2",
      "stop.sh": "test -e once && exit; touch once; echo Test first >&2; exit 2",
      ...settings({
        PreToolUse: { type: "command", command: "sh guard.sh", statusMessage: "Checking" },
        Stop: "sh stop.sh",
      }),
    },
    async play(app) {
      await using screen = attachScreen(app);
      await app.prompt();
      const replied = app.reply(bash("touch x"));
      await screen.shows(/^ {2}⋯ Checking$/);
      app.write("go", "");
      await replied;
      await app.reply("Done");
      await app.reply("Tested");
      await screen.shows(/^ {2}✗ Bash blocked: .*Not that\n {2}✗ Stop blocked: .*Test first$/);
      await app.prompt();
      await screen.shows(/^$/);
    },
  },

  "The panel lists problems, runs, hooks and rules, and calls no model": {
    files: { ...MISSPELT, ...settings({ UserPromptSubmit: "true" }, { permissions: { ask: ["Bash(git push *)"] } }) },
    async play(app) {
      await using screen = attachScreen(app, { sessionId: undefined });
      await screen.shows(/1 guard of your Claude Code setup will not hold/);
      await app.prompt();
      await app.reply("Done");
      const panel = await panelOf(screen);
      assert.deepEqual(panel.options.map(({ category, title }) => `${category}: ${title}`), [
        "Summary: 1 problem to fix.",
        "Problems: rule deny Bsh(rm *)",
        "Latest runs: UserPromptSubmit: true",
        "Hooks: UserPromptSubmit: true",
        "Rules: ask Bash(git push *)",
      ]);
      panel.close(1);
      assert.match((await screen.nextDialog()).message, /~\/\.claude\/settings\.json\n\nNo tool is named Bsh/);
      assert.equal(app.sent.length, 1);
    },
  },

  "The text form of /claude-bridge leaves no interrupted reply": {
    only: 1,
    async play(app) {
      const { client, sessionId: id } = app.internals;
      await app.prompt("/claude-bridge");
      assert.match(app.screen, /No hook has run yet/);
      const roles = async () => (await client.session.messages({ path: { id } })).data.map(({ info }) => info.role);
      await eventually(async () => (await roles()).join() === "user");
    },
  },

  "OpenCode 2's run is told of an inactive guard, at no cost to the turn": {
    only: 2,
    headless: true,
    files: MISSPELT,
    async play(app) {
      await app.prompt();
      await app.reply(bash("touch x"));
      await app.reply("Done");
      assert.match(app.printed.join("\n"), /^permission requested: none\. claude-bridge: .*No tool is named Bsh.*$/);
      assert.deepEqual([app.exists("x"), app.sent.length, app.everSent.includes("Bsh")], [true, 2, false]);
    },
  },

  "OpenCode 2's web UI finds an inactive guard among the prompt's comments, and no model does": {
    only: 2,
    files: MISSPELT,
    async play(app) {
      const { ctx: { session }, sessionId: sessionID } = app.internals;
      await session.prompt({ sessionID, text: "go", files: [], agents: [], metadata: { comments: [] } });
      await eventually(() => app.sent.length > 0);
      const { metadata } = (await session.context({ sessionID })).find(({ type }) => type === "user");
      assert.match(metadata.comments[0].comment, /^Not in force: .*No tool is named Bsh/);
      assert.doesNotMatch(JSON.stringify(app.sent[0].messages.map(({ text }) => text)), /Bsh/);
    },
  },

  ...Object.fromEntries(
    Object.entries({
      "web UI": [{}, (part) => part.metadata?.opencodeComment?.comment],
      "run --attach": [
        { permission: [{ permission: "plan_enter", pattern: "*", action: "deny" }] },
        (part) => part.state?.title,
      ],
    }).map(([client, [session, shown]]) => [`The ${client} finds notices on the prompt, and no model does`, {
      only: 1,
      session,
      files: { ...MISSPELT, ...settings({ PreToolUse: "exit 1" }) },
      async play(app) {
        const { client, sessionId: id } = app.internals;
        await app.prompt();
        await app.reply(bash("true"));
        const { data: [prompt] } = await client.session.messages({ path: { id } });
        assert.match(
          prompt.parts.flatMap((part) => shown(part) ?? []).join("\n"),
          /No tool is named Bsh.*\n.*blocked nothing/,
        );
        assert.doesNotMatch(app.everSent, /Bsh|blocked nothing/);
      },
    }]),
  ),
});
