import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import type { Command } from "./ports.ts";

/** A started program. */
export interface Child {
  pid: number;
  stdout: AsyncIterable<Uint8Array>;
  stderr: AsyncIterable<Uint8Array>;
  /** Its exit code, or `null` when a signal ended it. */
  exited: Promise<number | null>;
}

type BunSpawn = (
  argv: readonly string[],
  options: object,
) => Omit<Child, "exited"> & { exited: Promise<unknown>; exitCode: number | null };

const bunSpawn = (globalThis as { Bun?: { spawn: BunSpawn } }).Bun?.spawn;
const shared = { detached: process.platform !== "win32", windowsHide: true };

/** Starts a program in a process group of its own. Bun's own call saves a fifth of a short hook's time. */
export async function startChild({ argv, cwd, env, stdin }: Command): Promise<Child> {
  if (bunSpawn) {
    const child = bunSpawn(argv, {
      cwd,
      env,
      ...shared,
      stdin: stdin === undefined ? "pipe" : new Blob([stdin]),
      stderr: "pipe",
    });
    return {
      pid: child.pid,
      stdout: child.stdout,
      stderr: child.stderr,
      exited: child.exited.then(() => child.exitCode),
    };
  }
  const child = spawn(argv[0] ?? "", argv.slice(1), { cwd, env, ...shared });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  if (stdin !== undefined) child.stdin.end(stdin);
  const { pid, stdout, stderr } = child;
  return { pid, stdout, stderr, exited: new Promise((resolve) => child.on("exit", resolve)) };
}
