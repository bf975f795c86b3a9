import { posix, win32 } from "node:path";
import ignore from "ignore";
import type { Runtime } from "../runtime/mod.ts";
import type { Places } from "../setup/mod.ts";
import type { FileUse } from "./types.ts";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const MAX_GLOB_MATCHES = 10_000;

/** Paths as one system understands them. */
export interface Paths {
  places: Pick<Places, "project" | "home">;
  /** Whether names that differ in letter case are one file. */
  ignoresCase: boolean;
  /** Makes a path absolute. It keeps `..`, because `link/..` is the parent of the link's target. */
  locate(path: string, from?: string): string;
  /** A path without `.` and `..`, going by the names alone. */
  normal(path: string): string;
  /** The normal form of a path, with `/` as its separator and `/c` for `C:`. */
  portable(path: string): string;
  /** The file that a path leads to, which need not exist yet. */
  follow(path: string): string;
  /** Every name on the way from a path to its file, in portable form. */
  spellings(path: string): string[];
  /** Whether `path` is `folder` or lies in it, going by the names alone. */
  contains(folder: string, path: string): boolean;
  /** Whether a path leads to a folder that exists. */
  isFolder(path: string): boolean;
  /** The path as written and then what its glob matches, or `undefined` when a glob matches too many to check. */
  expand(use: FileUse): string[] | undefined;
}

/** Binds path handling to a file system and a platform. */
export function createPaths({ fs, platform }: Pick<Runtime, "fs" | "platform">, places: Paths["places"]): Paths {
  const windows = platform === "win32";
  const { basename, dirname, isAbsolute, join, resolve, sep } = windows ? win32 : posix;
  const ignoresCase = windows || platform === "darwin";

  function locate(path: string, from = places.project): string {
    const native = windows ? path.replace(/^\/([a-z])(?:\/|$)/i, "$1:/") : path;
    return isAbsolute(native) ? native : from + sep + native;
  }

  function portable(path: string): string {
    const normal = resolve(locate(path));
    if (!windows) return normal;
    return posix.resolve(normal.replaceAll("\\", "/").replace(/^(?:\/\/[?.]\/)?(\w):/, "/$1"));
  }

  function follow(path: string, budget = { links: MAX_LINKS }): string {
    if (path.length > MAX_PATH_LENGTH || dirname(path) === path) return resolve(path);
    // Some runtimes drop `..` by name before they resolve links.
    const real = path.includes("..") ? undefined : fs.realPath(path);
    if (real) return real;
    const here = join(follow(dirname(path), budget), basename(path));
    const target = fs.readLink(here);
    return target && budget.links-- > 0 ? follow(locate(target, dirname(here)), budget) : here;
  }

  function spellings(path: string): string[] {
    const names = [resolve(path), follow(path)];
    if (names[0] === names[1]) return [portable(path)];
    for (let next: string | undefined = path; next && names.length < MAX_LINKS;) {
      const here: string = join(follow(dirname(next)), basename(next));
      const target = fs.readLink(here);
      names.push(here);
      next = target && locate(target, dirname(here));
    }
    return [...new Set(names.map(portable))];
  }

  function contains(folder: string, path: string): boolean {
    const [outer, inner] = [folder, path].map((name) => ignoresCase ? portable(name).toLowerCase() : portable(name));
    return outer === "/" || `${inner}/`.startsWith(`${outer}/`);
  }

  function kindAt(path: string): string | undefined {
    try {
      return fs.stat(path)?.kind;
    } catch {
      return undefined;
    }
  }

  function namesIn(folder: string): string[] {
    try {
      return fs.list(folder).map((entry) => entry.name);
    } catch {
      return [];
    }
  }

  function expand({ path, glob }: FileUse): string[] | undefined {
    if (!glob) return [path];
    let found = [""];
    for (const segment of path.split(windows ? /[\\/]/ : "/")) {
      // The leading letter keeps `!` and `#` from meaning anything to gitignore.
      const pattern = /[*?[]/.test(segment) && ignore({ ignoreCase: false }).add(`/x${segment}`);
      const fits = (name: string) => (name[0] !== "." || segment[0] === ".") && pattern && pattern.ignores(`x${name}`);
      const next: string[] = [];
      for (const folder of found) {
        const names = pattern ? namesIn(folder).filter((name) => name === segment || fits(name)) : [segment];
        if (next.length + names.length > MAX_GLOB_MATCHES) return undefined;
        next.push(...names.map((name) => folder + name + sep));
      }
      found = next;
    }
    const matches = found.map((match) => match.slice(0, -1));
    // In `*/name` and `*/`, the last step was not taken from a listing, and the shell keeps only what exists.
    const wasListed = /[*?[][^\\/]*$/.test(path);
    return [path, ...matches.filter((match) => wasListed || kindAt(match) || fs.readLink(match))];
  }

  return {
    places,
    ignoresCase,
    locate,
    normal: (path) => resolve(path),
    portable,
    follow: (path) => follow(locate(path)),
    spellings,
    contains,
    isFolder: (path) => kindAt(path) === "directory",
    expand,
  };
}
