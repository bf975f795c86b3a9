import { join } from "node:path";
import type { z } from "zod";
import type { Runtime } from "../../runtime/mod.ts";
import { jsonFault } from "../../setup/mod.ts";

/** A path in `~/.opencode-bridge`. */
export function storePath({ home }: Runtime, ...names: string[]): string {
  return join(home, ".opencode-bridge", ...names);
}

/** Reads a JSON file of a known shape, or gives `undefined` when it is not there. Throws when it is damaged. */
export function readStored<T>({ fs }: Runtime, file: string, shape: z.ZodType<T>): T | undefined {
  const corrupt = (cause: string) =>
    new Error(`${file} is corrupt (${cause}). It was left as it is: repair or remove it.`);
  const info = fs.stat(file);
  if (!info) return undefined;
  if (info.kind !== "file") throw corrupt("it is not a file");
  const text = fs.readText(file);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    const { line, fault } = jsonFault(text.replaceAll("\r", ""));
    throw corrupt(`line ${line}: ${fault}`);
  }
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  throw corrupt(error.issues.slice(0, 3).map(({ path, message }) => [...path, message].join(": ")).join("; "));
}

/** Replaces a JSON file atomically, and makes it private. */
export function writeStored({ fs }: Runtime, file: string, value: unknown): void {
  fs.writeText(file, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
}

/** The path of one of the store's locks. */
export function storeLock(runtime: Runtime, name: string): string {
  return storePath(runtime, "locks", name);
}
