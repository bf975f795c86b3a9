// The plugin alone, under Bun, through OpenCode 1's plugin API.
import { join } from "node:path";
import { execute, type Place, provide } from "../harness/mod.ts";
import { compare, type Job, median, type Row } from "./measure.ts";
import type { Task } from "./probe.ts";
import { hooks, library, project, QUICK_HOOK } from "./setups.ts";

const SLOW_HOOKS = [1, 2, 3, 4, 5].map((n) => `sleep 0.05; echo ${n} >> "$OUT/ran"`);

async function sample(entry: string, task: Task, place: Place): Promise<number[]> {
  const run = await execute(
    [provide("bun"), join(import.meta.dirname!, "probe.ts"), entry, JSON.stringify(task)],
    place,
  );
  if (run.code !== 0) throw new Error(`The probe of "${entry}" failed:\n${run.stderr}`);
  return JSON.parse(run.stdout.trim().split("\n").at(-1)!);
}

function againstFloor(files: () => Record<string, unknown>, task: Task, target?: string): Job {
  return async ({ built, runs }) => {
    using place = project(files());
    const time = (entry: string) => async () => (await sample(entry, task, place))[0]!;
    const figures = await compare(runs, time("floor"), time(join(built, "index.js")));
    return [{ against: "floor", unit: "ms", ...figures, target }];
  };
}

function start(count: number, target: string): Job {
  return againstFloor(() => library(count), { probe: "start", count, commands: [] }, target);
}

function calls(count: number, commands: string[], target: string): Job {
  return againstFloor(() => hooks("Bash", commands), { probe: "calls", count, commands }, target);
}

/** These probes are long, so they take three samples at most. */
function againstItself(probe: Task["probe"], count: number, against: string, unit: Row["unit"]): Job {
  return async ({ built, runs }) => {
    using place = project(hooks("Bash", [QUICK_HOOK]));
    const samples: number[][] = [];
    while (samples.length < Math.min(runs, 3)) {
      samples.push(await sample(join(built, "index.js"), { probe, count, commands: [QUICK_HOOK] }, place));
    }
    const column = (index: number) => median(samples.map((figures) => figures[index]!));
    return [{ against, unit, baseline: column(0), ours: column(1), target: "about 1" }];
  };
}

/** The jobs by name. */
export const PLUGIN_JOBS: Record<string, Job> = {
  "start-30": start(10, "at most 12"),
  "start-1500": start(500, "at most 2.8"),
  "start-15000": start(5000, "as start-1500"),
  "call-no-hook": againstFloor(() => hooks("Write", [QUICK_HOOK]), { probe: "calls", count: 2000, commands: [] }),
  "call-1-hook": calls(100, [QUICK_HOOK], "at most 1.3"),
  "call-5-hooks": calls(5, SLOW_HOOKS, "at most 1.05"),
  "call-2000th": againstItself("longSession", 2000, "20th call", "ms"),
  "memory-1000-sessions": againstItself("sessions", 1000, "heap before", "MB"),
};
