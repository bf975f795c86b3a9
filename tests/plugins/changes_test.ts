import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { eventually, settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { agent, bash, read, rules } from "./words.ts";

const SETTINGS = ".claude/settings.json";
const NO_TOUCH = rules({ deny: ["Bash(touch *)"] });
const agentFile = (prompt, more = "") => `---\nname: helper\ndescription: Helps\n${more}---\n${prompt}\n`;
const skill = (name) => ({ tool: "Skill", input: { skill: name } });

/** Ends the first turn, changes the files, and begins the next. */
async function betweenTurns(app, change, text) {
  await app.prompt();
  await app.reply("Done");
  change();
  await app.prompt(text);
}

const EDITS = {
  "stops being JSON": '{"permissions": {"deny": ["Bash(touch *)"],}}',
  "gets a setting of the wrong type": { permissions: { deny: "Bash(touch *)" } },
  "is saved as UTF-16": "{\0}\0",
};
const LOSSES = {
  "is emptied": (app) => app.write(SETTINGS, ""),
  "vanishes": (app) => rmSync(app.at(SETTINGS)),
  "loses a rule": (app) => app.write(SETTINGS, { permissions: {} }),
};

testOnBoth({
  ...Object.fromEntries(
    Object.entries(EDITS).map(([fate, text]) => [`A settings file that ${fate} keeps its last good guards`, {
      files: NO_TOUCH,
      async play(app) {
        await betweenTurns(app, () => app.write(SETTINGS, text));
        await app.reply(bash("touch made"));
        assert.ok(!app.exists("made"));
        assert.match(app.screen, /settings\.json.*last good version stays in force/);
      },
    }]),
  ),
  ...Object.fromEntries(
    Object.entries(LOSSES).map(([fate, lose]) => [`When a settings file ${fate}, the screen names the guards that go`, {
      files: NO_TOUCH,
      async play(app) {
        await betweenTurns(app, () => lose(app));
        await app.reply(bash("touch made"));
        assert.ok(app.exists("made"));
        assert.match(app.screen, /no longer in force: deny Bash\(touch \*\)/);
      },
    }]),
  ),
  "The screen names a confinement that goes, and the limits that an agent or a skill loses": {
    files: {
      ...rules({ blockReadsOutsideWorkingDirectories: true }),
      ".claude/agents/helper.md": agentFile("x", "tools: Read\ndisallowedTools: Bash\n"),
      ".claude/skills/ship/SKILL.md": "---\ndescription: d\ndisable-model-invocation: true\n---\nx",
      ".claude/skills/gone/SKILL.md": "---\ndescription: d\ndisallowed-tools: Bash\n---\nx",
    },
    async play(app) {
      await betweenTurns(app, () => {
        app.write(SETTINGS, {});
        app.write(".claude/agents/helper.md", agentFile("x"));
        app.write(".claude/skills/ship/SKILL.md", "---\ndescription: d\n---\nx");
        rmSync(app.at(".claude/skills/gone"), { recursive: true });
      });
      await app.reply("Done");
      assert.deepEqual(/no longer in force: (.*)\./.exec(app.screen)?.[1].split("; "), [
        "blockReadsOutsideWorkingDirectories",
        "agent helper: tools",
        "agent helper: disallowedTools Bash",
        "ship: disable-model-invocation",
      ]);
    },
  },
  "A settings file that is mended takes effect": {
    files: { [SETTINGS]: "{," },
    async play(app) {
      await betweenTurns(app, () => app.write(SETTINGS, NO_TOUCH[SETTINGS]));
      await app.reply(bash("touch made"));
      assert.ok(!app.exists("made"));
    },
  },
  "An edit that ConfigChange blocked stays out when something else is reloaded": {
    files: settings({ ConfigChange: "echo frozen >&2; exit 2" }, NO_TOUCH[SETTINGS]),
    async play(app) {
      await betweenTurns(app, () => app.write(SETTINGS, {}));
      app.write(".claude/skills/new/SKILL.md", "---\ndescription: New\n---\nNEW-BODY");
      await app.reply(skill("new"), bash("touch made"));
      assert.match(app.results, /NEW-BODY/);
      assert.ok(!app.exists("made"));
    },
  },
  "The first skill to arrive comes with its hooks and flags": {
    async play(app) {
      await app.prompt();
      const hooks = JSON.stringify({ PreToolUse: [{ hooks: [{ type: "command", command: "exit 2" }] }] });
      app.write(".claude/skills/ship/SKILL.md", "---\ndescription: d\ndisable-model-invocation: true\n---\nSHIP-BODY");
      app.write(".claude/skills/care/SKILL.md", `---\ndescription: d\nhooks: ${hooks}\n---\nCARE-BODY`);
      await app.reply(skill("ship"), skill("care"), bash("touch made"));
      assert.match(app.results, /CARE-BODY/);
      assert.doesNotMatch(app.everSent, /SHIP-BODY/);
      assert.ok(!app.exists("made"));
    },
  },
  "A skill's pattern that is past the limits is named on screen": {
    files: { ".claude/skills/s/SKILL.md": `---\ndescription: d\npaths: "${"{a,b}".repeat(10)}"\n---\nx`, a: "a" },
    async play(app) {
      await app.prompt();
      await app.reply(read("a"));
      await app.reply("Done");
      assert.match(app.screen, /SKILL\.md: The pattern \S+ matches nothing/);
    },
  },
  "A new command works when it is typed": {
    async play(app) {
      await betweenTurns(app, () => app.write(".claude/commands/hi.md", "Greet $ARGUMENTS"), "/hi you");
      assert.match(app.results, /Greet you/);
      assert.doesNotMatch(app.sent.at(-1).text, /\/hi/);
      assert.equal(/Restart OpenCode.*menu.* hi/.test(app.screen), app.major === 1);
    },
  },
  "An agent's edited prompt is used at its next call": {
    files: { ".claude/agents/helper.md": agentFile("OLD-PROMPT") },
    async play(app) {
      await app.prompt();
      app.write(".claude/agents/helper.md", agentFile("NEW-PROMPT"));
      await app.reply(agent("helper", "Go"));
      assert.match(app.sent.at(-1).system[0], /^NEW-PROMPT/);
    },
  },
  "A new agent can be called, or the screen says that it needs a restart": {
    async play(app) {
      await betweenTurns(app, () => app.write(".claude/agents/helper.md", agentFile("NEW-PROMPT")));
      await app.reply(agent("helper", "Go"));
      if (app.major === 1) assert.match(app.screen, /Restart OpenCode to get the agents helper/);
      else assert.match(app.sent.at(-1).system[0], /^NEW-PROMPT/);
    },
  },
  "A removed agent is not run without its guards": {
    files: { ".claude/agents/helper.md": agentFile("OLD-PROMPT") },
    async play(app) {
      await app.prompt();
      rmSync(app.at(".claude/agents/helper.md"));
      await app.reply(agent("helper", "Go"));
      assert.match(app.results, /no longer exists/);
    },
  },
  "A CLAUDE.md that appears reaches the next request, and a new deny takes an import out": {
    files: { "notes.md": "NOTED", a: "a" },
    async play(app) {
      await app.prompt();
      app.write("CLAUDE.md", "See @notes.md");
      await app.reply(read("a"));
      assert.match(app.sent.at(-1).text, /NOTED/);
      await app.reply("Done");
      app.write(SETTINGS, { permissions: { deny: ["Read(notes.md)"] } });
      await app.prompt();
      assert.doesNotMatch(app.sent.at(-1).text, /NOTED/);
    },
  },
  "The menu gets a new command before any prompt": {
    only: 2,
    async play(app) {
      app.write(".claude/commands/hi.md", "Greet");
      await eventually(async () => (await app.internals.ctx.command.list()).data.some(({ name }) => name === "hi"));
    },
  },
});
