// Plays the user and the model around the real plugin, inside a fake of either OpenCode.
//
// Each action (`prompt`, `reply`, `answer`, `stop`) returns once the host next needs somebody: a request waits for the
// model, a dialog waits for the user, or the turn is over.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createClaudeBridge } from "../../mod.ts";
import { stringsIn } from "../../scripts/harness/model.ts";
import { TRANSLATORS } from "../../scripts/harness/translate.ts";
import { eventually, project } from "../project.ts";
import { startOpenCode1 } from "./fakes/opencode1.ts";
import { startOpenCode2 } from "./fakes/opencode2.ts";

const FAKES = {
  1: { start: startOpenCode1, translate: TRANSLATORS.opencode },
  2: { start: startOpenCode2, translate: TRANSLATORS.opencode2 },
};

/**
 * Starts the plugin in a fake OpenCode. Declare it with `await using`. The scenario may have:
 *
 * - `files`, `env`: as `project` takes them
 * - `options`, `adapters`: as `createClaudeBridge` takes them
 * - `config`: the user's OpenCode config, of which `permission` and `mcp` count
 * - `servers`: what MCP tools answer, as `{ server: { tool: (input) => text } }`, once something configures the server
 * - `model`: `provider/id`; an id with `gpt-` gets the patch tool
 * - `package`, `window`: the package of the model's provider, and the model's context window
 * - `hidesToolList`: OpenCode 1 sends its requests without the AI SDK
 * - `otherModels`: the ids of that provider's other models
 * - `version`: what the host says that it is
 * - `shell`: the shell that OpenCode 2 says it uses
 * - `session`: further fields of OpenCode 1's main session
 * - `headless`: `opencode run`, where nobody answers a dialog
 */
export async function openApp(major, scenario = {}) {
  const { files, env, options, adapters, headless = false, ...given } = scenario;
  const folder = await project(files, env);
  const { log, env: variables } = folder.runtime;
  const [sent, asides, unanswered, failures] = [[], [], [], []];
  const dialogs = new Map();
  let calls = 0;

  const withText = (request) => {
    const { system = [], tools = [], messages } = structuredClone(request);
    return { ...request, system, tools, messages, text: stringsIn([system, messages]).join("\n") };
  };
  const world = {
    config: {},
    servers: {},
    model: "anthropic/claude-sonnet-4-5",
    package: "@ai-sdk/anthropic",
    window: 200_000,
    ...given,
    directory: folder.directory,
    env: variables,
    headless,
    notices: [],
    printed: [],
    reached: [],
    log,
    fail: (error) => (failures.push(error), error),
    ask: (request, signal) =>
      new Promise((resolve) => {
        sent.push(withText(request));
        unanswered.push({ request: sent.at(-1), signal, resolve });
      }),
    askAside: (request) => asides.push(withText(request)),
    openDialog: (id, title, answer) => dialogs.set(id, { title, answer }),
    closeDialog: (id) => dialogs.delete(id),
  };
  const ports = { env: variables, log, args: headless ? ["run"] : [], ...adapters };
  const host = await FAKES[major].start(createClaudeBridge(options, ports).plugin, world);
  const waiting = () => unanswered.filter(({ signal }) => !signal.aborted);

  async function settle() {
    // Events trail what caused them.
    await sleep(0);
    await eventually(() => failures.length > 0 || waiting().length > 0 || dialogs.size > 0 || host.isResting());
    await sleep(0);
    if (failures.length > 0) throw failures.shift();
  }

  return {
    major,
    at: folder.at,
    write: folder.write,
    exists: (name) => existsSync(folder.at(name)),
    read: (name) => readFileSync(folder.at(name), "utf8"),
    /** The lines of JSON in a file, such as the payloads that a hook has recorded. */
    records: (name) => readFileSync(folder.at(name), "utf8").trim().split("\n").map((line) => JSON.parse(line)),
    logged: folder.logged,
    /** OpenCode 1's `client`, `config` and `hooks`, or OpenCode 2's `ctx`. */
    internals: host.internals,
    /** The MCP tools, by id, and the URLs that calls have reached. */
    reached: world.reached,
    /** What OpenCode 2's `run` has printed on standard error. */
    printed: world.printed,
    /** The requests so far, each with `agent`, `model`, `system`, `tools`, `messages` and all their `text`. */
    sent,
    /** All the text that any model was sent, requests for titles included. */
    get everSent() {
      return [...sent, ...asides].map(({ text }) => text).join("\n");
    },
    /** What the latest request holds after the model's last words: its calls' results, and what was added to them. */
    get results() {
      const { messages } = sent.at(-1);
      return stringsIn(
        messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).map(({ text }) => text),
      ).join("\n");
    },
    /** The requests that wait for a reply. */
    get waiting() {
      return waiting().map(({ request }) => request);
    },
    /** What each open dialog lists: its permission, and then its rows. */
    get dialogs() {
      return Array.from(dialogs.values(), ({ title }) => title);
    },
    /** The notices and errors that the user has been shown. */
    get screen() {
      return world.notices.join("\n");
    },
    get isResting() {
      return host.isResting();
    },

    /** Types a prompt or a slash command. `@name` attaches a file. */
    prompt(text = "go") {
      host.prompt(text);
      return settle();
    },
    /** Answers the oldest waiting request with text and calls, which are in Claude's words and may bring an `id`. */
    reply(...items) {
      const [next] = waiting();
      assert.ok(next, `No request waits for a reply. The screen shows: ${world.notices}`);
      unanswered.splice(unanswered.indexOf(next), 1);
      next.resolve({
        text: items.find((item) => typeof item === "string"),
        calls: items.filter((item) => typeof item !== "string").map((call) => (
          { ...structuredClone(FAKES[major].translate(call, next.request.tools)), id: call.id ?? `call_${++calls}` }
        )),
      });
      return settle();
    },
    /** Answers the oldest dialog with `once`, `always` or `reject`. A rejection with feedback lets the turn go on. */
    answer(decision, feedback) {
      assert.ok(dialogs.size > 0, "No dialog is open");
      dialogs.values().next().value.answer(decision, feedback);
      return settle();
    },
    /** Interrupts the turn. */
    async stop() {
      host.stop();
      await eventually(host.isResting);
      await settle();
    },
    async [Symbol.asyncDispose]() {
      if (!host.isResting()) host.stop();
      await eventually(host.isResting);
      await host.close();
      folder[Symbol.dispose]();
      assert.deepEqual(failures, []);
    },
  };
}

/** Makes a test of each scenario on both OpenCodes, or on its `only`. `play` gets the app. */
export function testOnBoth(table) {
  for (const [title, { play, only, ...scenario }] of Object.entries(table)) {
    for (const major of only ? [only] : [1, 2]) {
      Deno.test(`${title} (OpenCode ${major})`, async () => {
        await using app = await openApp(major, scenario);
        await play(app);
      });
    }
  }
}
