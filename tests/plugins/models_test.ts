import assert from "node:assert/strict";
import { timeLimitsOf } from "../../src/opencode/plugin/servers.ts";
import { settings } from "../project.ts";
import { testOnBoth } from "./driver.ts";
import { bash, outputs } from "./words.ts";

const otherModels = ["claude-haiku-4-5", "claude-opus-4-1", "claude-opus-5"];
const worker = (fields) => ({
  ".claude/agents/worker.md": `---\nname: worker\ndescription: Works\n${fields}\n---\nWork.`,
});
const job = (more) => ({
  tool: "Agent",
  input: { subagent_type: "worker", prompt: "Work", description: "Job", ...more },
});

/** A scenario in which one call to the worker must reach this model. */
const reaches = (expected, { file = "", call, setting = {}, ...scenario }) => ({
  otherModels,
  ...scenario,
  files: { ...worker(file), ".claude/settings.json": setting },
  async play(app) {
    await app.prompt();
    await app.reply(job(call));
    assert.deepEqual([app.waiting[0].agent, app.waiting[0].model], ["worker", expected]);
  },
});

testOnBoth({
  "A call's model beats the file's": reaches("claude-haiku-4-5", { file: "model: opus", call: { model: "haiku" } }),
  "A call may ask for its caller's model": reaches("claude-sonnet-4-5", {
    file: "model: opus",
    call: { model: "inherit" },
  }),
  "A model that is no text is passed over": reaches("claude-opus-5", { file: "model: opus", call: { model: null } }),
  "A variable of the environment pins an alias": reaches("claude-opus-4-1", {
    call: { model: "opus" },
    env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "us.anthropic.claude-opus-4-1-20250805-v1:0[1m]" },
  }),
  "A pin that finds no model leaves the alias its meaning": reaches("claude-opus-5", {
    file: "model: opus",
    env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "glm-5" },
  }),
  "The models option beats the variable, and moves any caller": reaches("claude-haiku-4-5", {
    model: "anthropic/qwen3-coder",
    file: "model: opus",
    env: { ANTHROPIC_DEFAULT_OPUS_MODEL: "claude-opus-4-1" },
    options: { models: { Opus: "anthropic/claude-haiku-4-5" } },
  }),
  "The models option may name a variant": reaches("glm-5", {
    otherModels: ["glm-5"],
    file: "model: haiku",
    options: { models: { haiku: "anthropic/glm-5#low" } },
  }),
  "A variable may name a variant": reaches("glm-5", {
    otherModels: ["glm-5"],
    file: "model: haiku",
    env: { ANTHROPIC_DEFAULT_HAIKU_MODEL: "glm-5#low" },
  }),
  "A caller that is not Claude keeps its model": reaches("qwen3-coder", {
    model: "zen/qwen3-coder",
    call: { model: "opus" },
  }),
  "CLAUDE_CODE_SUBAGENT_MODEL serves an agent that names none": reaches("claude-haiku-4-5", {
    env: { CLAUDE_CODE_SUBAGENT_MODEL: "haiku" },
  }),
  "availableModels holds for a call's model": reaches("claude-sonnet-4-5", {
    call: { model: "anthropic/claude-opus-5" },
    setting: { availableModels: ["sonnet", "haiku"] },
  }),
  "A prompt does not run into the context that is joined to it": {
    only: 2,
    files: settings({ UserPromptSubmit: outputs("UserPromptSubmit", { additionalContext: "NEW" }) }),
    async play(app) {
      await app.prompt("go");
      // For Chat Completions, OpenCode puts nothing between a message's parts.
      assert.match(app.sent[0].messages.map(({ text }) => text).join(""), /<\/system-reminder>\n\ngo$/);
    },
  },
  "One task that is given to two models at once reaches both": {
    otherModels,
    files: worker(""),
    async play(app) {
      await app.prompt();
      await app.reply(job({ model: "haiku" }), job({ model: "opus" }));
      while (app.waiting[0].agent === "worker") await app.reply(`By ${app.waiting[0].model}`);
      assert.match(app.results, /By claude-haiku-4-5.*By claude-opus-5/s);
    },
  },
});

const STORED_CONTEXT = {
  "that release 0.1.0 stored is still sent": [{ call_1: "STORED" }, /out.*STORED.*NEW/s],
  "of version 1 is sent": [{ version: 1, insertions: { call_1: "STORED" } }, /out.*STORED.*NEW/s],
  "of a later version is passed over": [{ version: 2, insertions: { call_1: "STORED" } }, /^(?!.*STORED).*NEW/s],
};

testOnBoth(Object.fromEntries(
  Object.entries(STORED_CONTEXT).map((
    [what, [stored, expected]],
  ) => [`Context ${what}, and new context joins a result`, {
    only: 2,
    files: settings({ PostToolBatch: outputs("PostToolBatch", { additionalContext: "NEW" }) }),
    async play(app) {
      const { ctx } = app.internals;
      let key;
      // Read once, at a session's first request.
      await ctx.session.hook("prompt", ({ sessionID }) => ctx.storage.set(key = `context/${sessionID}`, stored));
      await app.prompt();
      await app.reply(bash("echo out"));
      const last = app.sent[1].messages.at(-1);
      assert.equal(last.role, "tool");
      assert.match(last.text, expected);
      assert.equal((await ctx.storage.get(key)).version, 1);
    },
  }]),
));

Deno.test("a server's limits come from its entry, the settings, the environment and then Claude Code's defaults", () => {
  const limits = (env, setting, server) => timeLimitsOf({ env }, { settings: { env: setting } }, server);
  assert.deepEqual(limits({}, {}), { startup: 30_000, call: 100_000_000 });
  assert.deepEqual(limits({ MCP_TIMEOUT: "1", MCP_TOOL_TIMEOUT: "2" }, { MCP_TIMEOUT: "3" }), { startup: 3, call: 2 });
  assert.equal(limits({ MCP_TOOL_TIMEOUT: "2" }, {}, { timeout: 5000 }).call, 5000);
  assert.deepEqual(limits({ MCP_TIMEOUT: "soon", MCP_TOOL_TIMEOUT: "1e99" }, {}), {
    startup: 30_000,
    call: 2 ** 31 - 1,
  });
});
