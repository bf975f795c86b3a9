import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openStage, startServer, textOf } from "../../scripts/harness/mod.ts";

const NAMES = ["north", "south"];
const TURN = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

/** Logs each run under the name that it is given. At the start of a session, it adds context and a variable. */
const RECORDER = `
const { appendFileSync, readFileSync } = require("node:fs");
const { hook_event_name: event, session_id: session, cwd } = JSON.parse(readFileSync(0, "utf8"));
const { OUT, CLAUDE_PROJECT_DIR: project, CLAUDE_ENV_FILE, FROM_SETTINGS: variable } = process.env;
const name = process.argv[2];
const run = { event, session, cwd, project, runsIn: process.cwd(), variable };
appendFileSync(OUT + "/" + name, JSON.stringify(run) + "\\n");
if (event === "SessionStart") {
  appendFileSync(CLAUDE_ENV_FILE, "export FROM_HOOK=" + name + "\\n");
  console.log("Context of " + name);
}`;

function settingsOf(name) {
  const hooks = [{ type: "command", command: `node "{{home}}/recorder.cjs" ${name}` }];
  return {
    env: { FROM_SETTINGS: name },
    hooks: Object.fromEntries([...TURN, "SessionEnd"].map((event) => [event, [{ hooks }]])),
  };
}

const TWO_PROJECTS = {
  files: {
    "~/recorder.cjs": RECORDER,
    ...Object.fromEntries(NAMES.map((name) => [`~/${name}/.claude/settings.json`, settingsOf(name)])),
  },
  claudeJson: {
    projects: Object.fromEntries(NAMES.map((name) => [`{{home}}/${name}`, { hasTrustDialogAccepted: true }])),
  },
  // Both sessions run the same command, so only its folder tells the two calls apart.
  model: Object.fromEntries(NAMES.map((name) => [
    `Context of ${name}`,
    [{ tool: "Bash", input: { command: 'echo "$FROM_SETTINGS $FROM_HOOK" > seen' } }],
  ])),
};

Deno.test("One OpenCode 2 server keeps two projects apart, and ends only the session that is deleted", async () => {
  await using stage = await openStage(TWO_PROJECTS, "opencode2");
  // Like the shared service, the server starts in neither project.
  await using server = await startServer(stage);
  const projects = await Promise.all(NAMES.map(async (name) => {
    const directory = join(stage.dirs.home, name);
    const { id } = await server.api("/api/session", { location: { directory }, title: name });
    await server.api(`/api/session/${id}/prompt`, { text: `Work in ${name}` });
    await server.api(`/api/experimental/session/${id}/wait`, {});
    return { name, directory, id };
  }));

  function runsOf({ name }) {
    const log = join(stage.dirs.out, name);
    return existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line)) : [];
  }
  function assertRuns(project, events) {
    const { name: variable, directory: cwd, id: session } = project;
    const expected = events.map((event) => ({ event, session, cwd, project: cwd, runsIn: cwd, variable }));
    assert.deepEqual(runsOf(project), expected);
  }

  for (const project of projects) {
    const { name, directory } = project;
    assertRuns(project, TURN);
    assert.equal(readFileSync(join(directory, "seen"), "utf8"), `${name} ${name}\n`);
    const { body } = stage.model.requests.findLast(({ lane }) => lane === `Context of ${name}`);
    assert.deepEqual(textOf(body).match(/(Context of|Work in) (north|south)/g), [
      `Context of ${name}`,
      `Work in ${name}`,
    ]);
  }

  const [deleted, kept] = projects;
  await server.api(`/api/session/${deleted.id}`, undefined, "DELETE");
  for (let tries = 0; tries < 200 && runsOf(deleted).length === TURN.length; tries++) await sleep(100);
  assertRuns(deleted, [...TURN, "SessionEnd"]);
  assertRuns(kept, TURN);

  await server[Symbol.asyncDispose]();
  for (const project of projects) assertRuns(project, [...TURN, "SessionEnd"]);
});

Deno.test("A skill that arrives between two prompts to an OpenCode 2 server comes with its hooks", async () => {
  const calls = [{ tool: "Skill", input: { skill: "careful" } }, { tool: "Bash", input: { command: "touch made" } }];
  await using stage = await openStage({ model: [{ text: "Hello" }, ...calls] }, "opencode2");
  await using server = await startServer(stage);
  const { id } = await server.api("/api/session", { location: { directory: stage.cwd }, title: "Skills" });
  async function prompt(text) {
    await server.api(`/api/session/${id}/prompt`, { text });
    await server.api(`/api/experimental/session/${id}/wait`, {});
  }
  await prompt("Hello");
  const folder = join(stage.cwd, ".claude", "skills", "careful");
  const hooks = JSON.stringify({
    PreToolUse: [{ hooks: [{ type: "command", command: "echo $((6 * 7))nd >&2; exit 2" }] }],
  });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "SKILL.md"), `---\ndescription: Careful\nhooks: ${hooks}\n---\nCAREFUL-BODY`);
  await prompt("Go on");
  assert.match(textOf(stage.model.requests.at(-1).body), /CAREFUL-BODY.*42nd/s);
  assert.ok(!existsSync(join(stage.cwd, "made")));
});
