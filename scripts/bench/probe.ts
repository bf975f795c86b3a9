// Takes one sample of an OpenCode 1 plugin, in a new Bun process, and prints its figures as JSON.
// It imports only the built-in modules that the floor needs, so that a plugin pays for loading any other.
// Usage: bun probe.ts ENTRY|floor TASK
import { spawn } from "node:child_process";
import fs from "node:fs";
import { median } from "./measure.ts";
import { begin, callTool, end, type Hooks, INPUT } from "./stub_host.ts";

/** What to sample. */
export interface Task {
  probe: keyof typeof PROBES;
  /** The number of items of each kind, of calls, or of sessions. */
  count: number;
  /** The hooks that each call must run. */
  commands: string[];
}

declare const Bun: { gc(now: boolean): void; sleep(ms: number): Promise<void> };
const { process } = globalThis;

const entry = process.argv[2]!;
const { probe, count, commands }: Task = JSON.parse(process.argv[3]!);
const record = `${process.env.OUT}/ran`;

function readAll(folder: string, file = ""): Record<string, string> {
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => [name, fs.readFileSync(`${folder}/${name}${file}`, "utf8")]),
  );
}

/** The least that any plugin must do: read the files, or spawn the hooks. */
const FLOOR: Hooks = {
  config(config) {
    if (probe !== "start") return;
    const command = { ...readAll(".claude/commands"), ...readAll(".claude/skills", "/SKILL.md") };
    Object.assign(config!, { agent: readAll(".claude/agents"), command });
  },
  "tool.execute.before": (input) =>
    Promise.all(commands.map((command) =>
      new Promise((done) => {
        spawn("/bin/sh", ["-c", command]).on("close", done).stdin.on("error", () => {}).end(
          JSON.stringify(input) + "\n",
        );
      })
    )),
};

async function load(config: object = {}): Promise<Hooks> {
  const hooks: Hooks = entry === "floor" ? FLOOR : await (await import(entry)).default.server(INPUT);
  await hooks.config?.(config);
  return hooks;
}

let callsMade = 0;

async function timeCalls(hooks: Hooks, session: string, calls: number): Promise<number[]> {
  const times: number[] = [];
  while (times.length < calls) times.push(await callTool(hooks, session));
  callsMade += calls;
  return times;
}

async function heapAfterSessions(hooks: Hooks, sessions: number): Promise<number> {
  for (let n = 0; n < sessions; n++) {
    const session = `ses_${callsMade}`;
    await begin(hooks, session);
    await timeCalls(hooks, session, 1);
    await end(hooks, session);
  }
  await Bun.sleep(1000);
  Bun.gc(true);
  return process.memoryUsage().heapUsed / 1e6;
}

const PROBES = {
  /** The time to import the plugin and fill the config. */
  async start(): Promise<number[]> {
    const config = { agent: {}, command: {} };
    const started = performance.now();
    await load(config);
    const ms = performance.now() - started;
    const names = [...Object.keys(config.agent), ...Object.keys(config.command)];
    const found = names.filter((name) => /^(agent|command|skill)-\d/.test(name)).length;
    if (found !== count * 3) throw new Error(`Found ${found} of ${count * 3} items`);
    return [ms];
  },

  /** The mean time of a call, after the first. */
  async calls(): Promise<number[]> {
    const hooks = await load();
    await begin(hooks, "ses_1");
    const times = await timeCalls(hooks, "ses_1", count + 1);
    return [times.slice(1).reduce((sum, ms) => sum + ms) / count];
  },

  /** The time of the calls around the 20th and around the last. Another session warms the runtime up first. */
  async longSession(): Promise<number[]> {
    const hooks = await load();
    await begin(hooks, "ses_warm");
    await timeCalls(hooks, "ses_warm", 200);
    await begin(hooks, "ses_long");
    const times = await timeCalls(hooks, "ses_long", count + 15);
    return [20, count].map((call) => median(times.slice(call - 16, call + 15)));
  },

  /** The heap after 200 sessions, which warm the runtime up, and after `count` more. */
  async sessions(): Promise<number[]> {
    const hooks = await load();
    return [await heapAfterSessions(hooks, 200), await heapAfterSessions(hooks, count)];
  },
};

fs.writeFileSync(record, "");
const figures = await PROBES[probe]();
const ran = fs.readFileSync(record, "utf8").split("\n").length - 1;
if (ran !== callsMade * commands.length) throw new Error(`Ran ${ran} of ${callsMade * commands.length} hooks`);
console.log(JSON.stringify(figures));
process.exit(0);
