import { spawn } from "node:child_process";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

/** Where and how a program runs. A {@link Stage} is one. */
export interface Place {
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
  /** Ends the program after this long. Default: 120 for `execute`, never for `launch`. */
  seconds?: number;
}

/** What a program did. */
export interface Run {
  stdout: string;
  stderr: string;
  /** The exit code, or `null` when there is none. */
  code: number | null;
  timedOut: boolean;
  /** When it started, by `performance.now()`. */
  started: number;
  /** How long it ran. */
  ms: number;
}

/** A running program. */
export interface Child {
  /** What it has done so far. */
  run: Run;
  finished: Promise<Run>;
  /** Writes to its standard input. */
  write(text: string): void;
  /** Closes its standard input. */
  end(): void;
  /** Ends its whole process group. */
  kill(): void;
}

const running = new Set<Child>();
// Children have process groups of their own, which Ctrl-C does not reach.
process.on("exit", () => running.forEach((child) => child.kill()));
process.on("SIGINT", () => process.exit(130));

/** Starts a program in its own process group. */
export function launch(
  [program, ...args]: string[],
  { cwd, env, seconds }: Place,
  stdin: "pipe" | "ignore" = "pipe",
): Child {
  const run: Run = { stdout: "", stderr: "", code: null, timedOut: false, started: performance.now(), ms: 0 };
  const spawned = spawn(program!, args, {
    cwd,
    env: { ...env, PWD: cwd },
    stdio: [stdin, "pipe", "pipe"],
    detached: true,
  });
  spawned.stdin?.on("error", () => {});
  spawned.stdout!.setEncoding("utf8").on("data", (text) => run.stdout += text);
  spawned.stderr!.setEncoding("utf8").on("data", (text) => run.stderr += text);
  const deadline = seconds && setTimeout(() => {
    run.timedOut = true;
    child.kill();
  }, seconds * 1000);

  const finished = new Promise<Run>((resolve) => {
    let grace: ReturnType<typeof setTimeout>;
    function finish(): void {
      clearTimeout(deadline);
      clearTimeout(grace);
      running.delete(child);
      for (const stream of spawned.stdio) stream?.destroy();
      resolve(run);
    }
    spawned.on("close", finish).on("error", (error) => {
      run.stderr += error.message;
      finish();
    }).on("exit", (code) => {
      Object.assign(run, { code, ms: performance.now() - run.started });
      // Something that the program left running may hold its output open.
      grace = setTimeout(finish, 200);
    });
  });

  const child: Child = {
    run,
    finished,
    write: (text) => void spawned.stdin?.write(text),
    end: () => void spawned.stdin?.end(),
    kill() {
      try {
        if (running.has(child)) process.kill(-spawned.pid!, "SIGKILL");
      } catch {
        // The group has already gone.
      }
    },
  };
  running.add(child);
  return child;
}

/** Runs a program to its end, with no input. */
export function execute(argv: string[], place: Place): Promise<Run> {
  return launch(argv, { seconds: 120, ...place }, "ignore").finished;
}

/** Waits until a program has printed something that matches. Throws, with its output, if it ends first. */
export async function waitForOutput(child: Child, pattern: RegExp): Promise<RegExpMatchArray> {
  for (let alive = true;; alive = running.has(child)) {
    const match = child.run.stdout.match(pattern);
    if (match) return match;
    if (!alive) throw new Error(`The program never printed ${pattern}:\n${child.run.stdout}${child.run.stderr}`);
    await sleep(20);
  }
}
