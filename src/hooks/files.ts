import { join } from "node:path";
import { type Runtime, xdgFolder } from "../runtime/mod.ts";
import type { HookContext } from "./types.ts";

const PREVIEW = 2048;
let envFiles = 0;

/** The folder that holds every session's transcripts and hook files. */
export const sessionsFolder = (runtime: Runtime): string => join(xdgFolder(runtime, "state"), "sessions");

/** Tries a write, and says whether it worked. A full or read-only disk must not keep a guard from running. */
export function tryWriting({ log }: Pick<Runtime, "log">, write: () => unknown): boolean {
  try {
    write();
    return true;
  } catch (error) {
    log("warn", `Could not write a hook's file: ${(error as Error).message}`);
    return false;
  }
}

/** Creates an empty `CLAUDE_ENV_FILE` and gives its path, or nothing when it cannot be written. */
export function createEnvFile({ runtime, folder, onEnvFile }: HookContext): string | undefined {
  const file = join(folder, `env-${runtime.pid}-${++envFiles}.sh`);
  if (!tryWriting(runtime, () => runtime.fs.writeText(file, ""))) return undefined;
  onEnvFile?.(file);
  return file;
}

/** A hook's text for the model. Past `limit` characters it is saved to a file, and the model gets its beginning. */
export function savedIfLong(text: string, limit: number, { runtime, folder }: HookContext): string {
  if (text.length <= limit) return text;
  const file = join(folder, `output-${crypto.randomUUID()}.txt`);
  const isSaved = tryWriting(runtime, () => runtime.fs.writeText(file, text));
  const fate = isSaved ? `is saved in ${file}` : "could not be saved, so its end is missing";
  const beginning = text.slice(0, isSaved ? PREVIEW : limit).toWellFormed();
  return `The hook's output is long (${text.length} characters) and ${fate}. It begins:\n${beginning}`;
}
