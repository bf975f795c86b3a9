// What only the real OpenCodes can show about models: their catalogues, their terminal UIs, and requests on the wire.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { OPENCODES, openStage, openTerminal, runCase, startServer, TMUX } from "../../scripts/harness/mod.ts";
import { pickModel } from "../../src/bridge/models/pick.ts";

const hook = (command) => [{ hooks: [{ type: "command", command }] }];
const adds = (hookEventName, additionalContext) =>
  hook(
    `echo '${JSON.stringify({ systemMessage: "NOTICE", hookSpecificOutput: { hookEventName, additionalContext } })}'`,
  );
const bash = (command) => ({ tool: "Bash", input: { command } });

const EVERY_KIND_OF_CONTEXT = {
  wire: "chat",
  files: {
    "CLAUDE.md": "Use tabs",
    ".claude/commands/look.md": "---\ncontext: fork\n---\nJOB-A look",
    ".claude/settings.json": {
      hooks: {
        SessionStart: hook("echo AT-START"),
        UserPromptSubmit: hook("if grep -q hunter2; then echo No >&2; exit 2; fi; echo AT-PROMPT"),
        PostToolUse: hook(`if grep -q halt-now; then echo '{"continue":false}'; fi`),
        PostToolUseFailure: adds("PostToolUseFailure", "AFTER-FAILURE"),
        PostToolBatch: adds("PostToolBatch", "AFTER-BATCH"),
        Stop: hook(`if [ ! -e stopped ]; then touch stopped; echo AT-STOP >&2; exit 2; fi`),
      },
    },
  },
  // Each prompt starts OpenCode anew.
  prompt: ["first", "hunter2", "second", "third", "/look"],
  model: {
    "JOB-A": [],
    main: [
      bash("echo one"),
      { tool: "Read", input: { file_path: "missing.txt" } },
      { text: "Done" },
      { text: "Really done" },
      bash("echo halt-now"),
    ],
  },
};

const COMMAND_FIRST = {
  files: { ".claude/commands/ponder.md": "---\nmodel: opus\nagent: plan\n---\nPonder" },
  model: [{ text: "ANSWER-1" }, { text: "ANSWER-2" }],
};

const PROVIDERS = ["anthropic", "amazon-bedrock", "openrouter", "google-vertex"];
const CONNECTED = {
  env: { AWS_REGION: "eu-west-1", AWS_BEARER_TOKEN_BEDROCK: "placeholder", GOOGLE_VERTEX_PROJECT: "placeholder" },
  opencodeConfig: { provider: Object.fromEntries(PROVIDERS.map((id) => [id, { options: { apiKey: "placeholder" } }])) },
};

/** The caller, the name, and what the id that it means looks like. */
const PICKS = [
  [/^anthropic claude-sonnet/, "opus", /^claude-opus-\d(-\d)?$/],
  [/^amazon-bedrock eu\.anthropic\.claude-sonnet/, "haiku", /^eu\.anthropic\.claude-haiku/],
  [/^amazon-bedrock jp\.anthropic\.claude-opus/, "claude-sonnet-4.6", /^jp\.anthropic\.claude-sonnet-4-6/],
  [/^openrouter anthropic\/claude-opus/, "claude-sonnet-4-6", /^anthropic\/claude-sonnet-4\.6$/],
  [/^openrouter .*:free$/, "haiku", /^none$/],
  [/^google-vertex gemini/, "sonnet", /^none$/],
];

async function catalogueOf(host, server) {
  if (host === "opencode") {
    const { providers } = await server.api("/config/providers");
    return providers.flatMap(({ id: provider, models }) => Object.keys(models).map((id) => ({ provider, id })));
  }
  // The list fills a moment after the start.
  for (let tries = 0;; tries++, await sleep(200)) {
    const models = (await server.api("/api/model")).map(({ providerID: provider, id }) => ({ provider, id }));
    if (tries === 100 || PROVIDERS.every((id) => models.some(({ provider }) => provider === id))) return models;
  }
}

for (const host of OPENCODES) {
  Deno.test(`${host}: names find their models in the catalogue that it ships`, async () => {
    await using stage = await openStage(CONNECTED, host, { plugins: [] });
    await using server = await startServer(stage);
    const models = await catalogueOf(host, server);
    for (const [callers, name, expected] of PICKS) {
      const found = models.filter(({ provider, id }) => callers.test(`${provider} ${id}`));
      assert.ok(found.length > 0, `No model is like ${callers}`);
      for (const caller of found) {
        assert.match(pickModel(name, "file", caller, models)?.id ?? "none", expected, caller.id);
      }
    }
  });

  Deno.test(`${host}: added context suits a strict chat template, and keeps the prefix through restarts`, async () => {
    const { requests, faults } = await runCase(EVERY_KIND_OF_CONTEXT, host);
    // OpenCode 1 asks for a title in two user messages, with or without us.
    const main = requests.filter(({ lane }) => lane === "main");
    assert.deepEqual([...faults, ...main.flatMap(({ cautions }) => cautions)], []);
    const sent = main.map(({ raw }) => raw.messages);
    assert.equal(sent.length, 7);
    sent.slice(1).forEach((later, index) => assert.deepEqual(later.slice(0, sent[index].length), sent[index]));
    for (const text of ["AT-START", "AT-PROMPT", "AFTER-BATCH", "AFTER-FAILURE", "AT-STOP"]) {
      assert.match(JSON.stringify(sent.at(-1)), new RegExp(text));
    }
  });

  for (const reopens of [false, true]) {
    const name = `${host}: a command's model and agent last one turn in the terminal${
      reopens ? " that is reopened" : ""
    }`;
    Deno.test(name, { ignore: !TMUX }, async () => {
      await using stage = await openStage(COMMAND_FIRST, host);
      async function converse(args, ready, turns) {
        await using terminal = await openTerminal(stage, { args });
        await terminal.waitFor(ready);
        for (const [text, answer] of turns) {
          await sleep(1500);
          await terminal.send(text);
          await terminal.waitFor(answer);
        }
        await sleep(1500);
      }
      const turns = [["/ponder deeply", "ANSWER-1"], ["and next", "ANSWER-2"]];
      await converse([], "Sonnet", reopens ? turns.slice(0, 1) : turns);
      if (reopens) await converse(["--continue"], "ANSWER-1", turns.slice(1));

      const [first, second] = stage.model.requests.filter(({ lane }) => lane === "main").map(({ body }) => body);
      assert.match(first.model, /opus/);
      assert.match(second.model, /sonnet/);
      const inPlan = ({ messages }) =>
        /Plan mode (is active|ACTIVE)|You are in Plan mode/i.test(JSON.stringify(messages.at(-1)));
      assert.deepEqual([inPlan(first), inPlan(second)], [true, false]);
    });
  }
}
