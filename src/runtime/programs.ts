import { posix, win32 } from "node:path";
import type { Env, FileInfo, Runtime } from "./ports.ts";

/** The path functions of the runtime's system. */
export const pathsOf = ({ platform }: Runtime): typeof posix => platform === "win32" ? win32 : posix;

/** What is known of a plain file, if one is at the path. */
export function fileAt({ fs }: Runtime, path: string): FileInfo | undefined {
  try {
    const info = fs.stat(path);
    return info?.kind === "file" ? info : undefined;
  } catch {
    return undefined;
  }
}

/** The file that a path names as a program, which on Windows may have a further extension. */
export function spellings({ platform }: Runtime, path: string, env: Env): string[] {
  const extensions = platform === "win32" ? (env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").split(";") : [];
  return [...extensions.map((extension) => path + extension), path];
}

/**
 * Finds a program on the PATH.
 *
 * @param cwd Where relative entries start. Without it they do not count, as they may lead into a stranger's repository.
 */
export function findProgram(runtime: Runtime, name: string, env: Env = runtime.env, cwd?: string): string | undefined {
  const { delimiter, isAbsolute, resolve } = pathsOf(runtime);
  return (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => cwd || isAbsolute(folder))
    .flatMap((folder) => spellings(runtime, resolve(cwd ?? "", folder, name), env))
    .find((file) => runtime.platform === "win32" ? fileAt(runtime, file) : fileAt(runtime, file)?.executable);
}
