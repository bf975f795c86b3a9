import type { FileSystem } from "./ports.ts";

const LARGEST_FILE = 16 * 1024 * 1024;

/** A file's text, unless it is missing, binary or too large to pass around. */
export function readSmallText(fs: FileSystem, path: string, limit = LARGEST_FILE): string | undefined {
  try {
    const info = fs.stat(path);
    const text = info?.kind === "file" && info.size <= limit ? fs.readText(path) : undefined;
    return text?.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}
