import type { Runtime } from "./ports.ts";

/** Does a write that a hook can do without. A full or read-only disk is logged, and must not keep a guard from running. */
export function tolerating({ log }: Pick<Runtime, "log">, write: () => unknown): void {
  try {
    write();
  } catch (error) {
    log("warn", `Could not write a hook's file: ${(error as Error).message}`);
  }
}
