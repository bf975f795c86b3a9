import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Places } from "./types.ts";

/** Whether a path is a folder or lies inside it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A folder and its parents, nearest first. */
export function ancestry(folder: string): string[] {
  const folders = [folder];
  while (dirname(folder) !== folder) folders.push(folder = dirname(folder));
  return folders;
}

/** A path as a user writes it, made absolute: `~` is the home folder, and a relative one starts at `base`. */
export function resolveWritten(path: string, base: string, home: string): string {
  return /^~($|[\\/])/.test(path) ? join(home, path.slice(2)) : resolve(base, path);
}

/** A folder's path in the form in which two spellings of it are equal. */
export function folderKey(path: string, platform: string): string {
  return (platform === "win32" ? path.replaceAll("\\", "/").toLowerCase() : path).replace(/(?<=.)\/$/, "");
}

/**
 * Whether a file of an untrusted folder may be read where its links lead: inside the repository, or to other
 * instructions of that same folder, as from `CLAUDE.md` to `AGENTS.md`. Anywhere else may be the user's private files.
 */
export function isHarmlessLink({ root, home }: Pick<Places, "root" | "home">, file: string, real: string): boolean {
  if (file === real || isInside(root, real) && !(isInside(root, home) && isInside(home, real))) return true;
  const inDotClaude = file.lastIndexOf(`${sep}.claude${sep}`);
  const folder = inDotClaude < 0 ? dirname(file) : file.slice(0, inDotClaude + 1);
  return isInside(join(folder, ".claude"), real) || /^(CLAUDE|AGENTS)(\.local)?\.md$/i.test(relative(folder, real));
}
