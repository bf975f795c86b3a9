import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { BUILT, copyPlugin, layOut, nodePath, removeFolder, ROOT } from "../../scripts/harness/mod.ts";
import { createCompanion, readOptions } from "../../src/companion/companion.ts";
import { serve } from "../../src/companion/serve.ts";
import { OPENCODE_1 } from "../../src/opencode/profile.ts";
import { createRuntime } from "../../src/runtime/system.ts";

/** The command line of the built server, which starts sooner than the sources do, and so does its plugin. */
export const builtServer = (
  { root },
) => [nodePath(), join(fileURLToPath(copyPlugin(BUILT, join(root, "bridge"))), "cli.js"), "mcp"];

/** The command line of the server, from its sources. */
export const SERVER = [
  Deno.execPath(),
  "run",
  "-A",
  "--no-check",
  "--no-config",
  "--node-modules-dir=manual",
  join(ROOT, "src/cli/main.ts"),
  "mcp",
];

export const KEY = "sk-test-0123456789abcdef";

/** Source code of a given length: functions of ten lines, each followed by a blank one. */
export function source(lines) {
  const line = (index) => ({ 0: `function f${index}() {`, 9: "}", 10: "" })[index % 11] ?? `  step(${index + 1});`;
  return Array.from({ length: lines }, (_, index) => `${line(index)}\n`).join("");
}

export async function until(condition) {
  for (let tries = 0; !await condition(); tries++) {
    assert(tries < 1500, `It never happened that ${condition}`);
    await sleep(20);
  }
}

async function clientOn(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  const expecting = (isError) => async (tool, input = {}, options = {}) => {
    const request = { name: `opencode_${tool}`, arguments: input };
    const result = await client.callTool(request, undefined, { timeout: 180_000, ...options });
    assert.equal(!!result.isError, isError, result.content[0].text);
    return result.content[0].text;
  };
  return { client, call: expecting(false), fail: expecting(true) };
}

/** Starts the real server in a process of its own. */
export async function spawnCompanion({ cwd, env }, [command, ...args] = SERVER) {
  const transport = new StdioClientTransport({ command, args, cwd, env: { ...env, DENO_NO_UPDATE_CHECK: "1" } });
  const connected = await clientOn(transport);
  return { ...connected, pid: transport.pid, [Symbol.asyncDispose]: () => connected.client.close() };
}

const RULES = [
  { permission: "*", pattern: "*", action: "allow" },
  { permission: "read", pattern: "*.env", action: "ask" },
  { permission: "read", pattern: "own/*", action: "deny" },
  { permission: "external_directory", pattern: "*/vault/*", action: "deny" },
];

/** An OpenCode in memory. `answer` plays the model, and `turns` records what it was asked. */
export function fakeOpenCode(answer = () => "An answer.") {
  const fake = { answer, turns: [], sessions: new Set(), signals: [], bridged: true, stored: [], retry: undefined };
  const stops = new Map();
  const api = {
    catalog: () => ({
      models: [
        { name: "acme/large", variants: ["low", "medium", "high"] },
        { name: "acme/small", variants: [] },
        { name: "other/deep/thinker", variants: ["high", "max"] },
      ],
      defaultModel: "acme/large",
      secrets: [KEY],
    }),
    storedSecrets: () => fake.stored,
    agents: () => ["build", "plan"].map((name) => ({ name, description: `Does the ${name}. More.`, rules: RULES })),
    create: () => [...fake.sessions.add(`ses_${crypto.randomUUID()}`)].at(-1),
    resume: (session) => fake.sessions.has(session) && session !== "ses_elsewhere",
    async prompt(session, prompt, choice) {
      fake.turns.push({ session, prompt, ...choice });
      const stopped = new Promise((_, reject) => stops.set(session, () => reject(new Error("Interrupted"))));
      return { text: await Promise.race([fake.answer(prompt, choice), stopped]), model: choice.model, cut: false };
    },
    refuseApprovals() {},
    retrying: () => fake.retry,
    interrupt: (session) => stops.get(session)(),
    remove: (session) => void fake.sessions.delete(session),
  };
  const later = Object.entries(api).map(([name, method]) => [name, async (...args) => await method(...args)]);
  fake.launch = (signal) => {
    fake.signals.push(signal);
    const ended = new Promise((resolve) => signal.addEventListener("abort", resolve));
    return Promise.resolve({
      api: Object.fromEntries(later),
      program: "opencode",
      version: "1.19.5",
      profile: OPENCODE_1,
      isGuarded: () => Promise.resolve(fake.bridged),
      ended,
    });
  };
  return fake;
}

/** Serves a companion in this process, on a fake OpenCode. */
export async function connect(dirs, fake, env = {}) {
  const runtime = await createRuntime({ env: { HOME: dirs.home, ...env }, home: dirs.home });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  const served = serve(createCompanion(runtime, dirs.project, readOptions(env), fake.launch), theirs);
  const connected = await clientOn(ours);
  return { ...connected, [Symbol.asyncDispose]: () => connected.client.close().then(() => served) };
}

/** A project, a home and a companion on a fake OpenCode. */
export async function open({ files, env, answer, trusted } = {}) {
  const { root, dirs } = layOut({ files, trusted });
  const fake = fakeOpenCode(answer);
  const companion = await connect(dirs, fake, env);
  const stored = (...names) => join(dirs.home, ".opencode-bridge", ...names);
  return {
    ...companion,
    dirs,
    fake,
    stored,
    saved: (id) => JSON.parse(Deno.readTextFileSync(stored("sessions", `${id}.json`))),
    async [Symbol.asyncDispose]() {
      await companion[Symbol.asyncDispose]();
      removeFolder(root);
    },
  };
}
