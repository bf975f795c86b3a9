import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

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
