import { posix, win32 } from "node:path";
import type { Env, FileInfo, Runtime } from "./ports.ts";

/** The ports that finding a program needs. */
export type Machine = Pick<Runtime, "platform" | "env" | "fs">;

/** The path functions of the runtime's system. */
export const pathsOf = ({ platform }: Pick<Machine, "platform">): typeof posix => platform === "win32" ? win32 : posix;

/** What is known of a plain file, if one is at the path. */
export function fileAt({ fs }: Machine, path: string): FileInfo | undefined {
  try {
    const info = fs.stat(path);
    return info?.kind === "file" ? info : undefined;
  } catch {
    return undefined;
  }
}

/** How an environment spells a variable. Windows ignores letter case, and mostly writes `Path` for `PATH`. */
export function variableName({ platform }: Pick<Machine, "platform">, env: Env, name: string): string {
  if (platform !== "win32" || env[name] !== undefined) return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) ?? name;
}

/** The files that a path may name as a program. On Windows it may have a further extension. */
export function spellings(machine: Machine, path: string, env: Env): string[] {
  if (machine.platform !== "win32") return [path];
  const extensions = (env[variableName(machine, env, "PATHEXT")] ?? ".COM;.EXE;.BAT;.CMD").split(";");
  return [...extensions.map((extension) => path + extension), path];
}

/**
 * The folders of the PATH, in order.
 *
 * @param cwd Where relative entries start. Without it they do not count, as they may lead into a stranger's repository.
 */
export function foldersOnPath(machine: Machine, env: Env = machine.env, cwd?: string): string[] {
  const { delimiter, isAbsolute, resolve } = pathsOf(machine);
  return (env[variableName(machine, env, "PATH")] ?? "").split(delimiter)
    .map((entry) => machine.platform === "win32" ? entry.replaceAll('"', "") : entry)
    .filter((entry) => cwd || isAbsolute(entry)).map((entry) => resolve(cwd ?? "", entry));
}

/** The first of some files that exists and can be run. */
export function firstProgram(machine: Machine, files: string[]): string | undefined {
  return files.find((file) => machine.platform === "win32" ? fileAt(machine, file) : fileAt(machine, file)?.executable);
}

/** Finds a program on the PATH. `cwd` is as in {@linkcode foldersOnPath}. */
export function findProgram(machine: Machine, name: string, env: Env = machine.env, cwd?: string): string | undefined {
  const paths = foldersOnPath(machine, env, cwd).map((folder) => pathsOf(machine).resolve(folder, name));
  return firstProgram(machine, paths.flatMap((path) => spellings(machine, path, env)));
}
