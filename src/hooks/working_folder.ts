/**
 * Where a command hook runs.
 *
 * As in Claude Code, that is the folder of the call. There a guard written as `./guard.sh` is not found, and Claude Code
 * lets the call through. OpenCode's models name a folder far more often, so here such a guard runs in the project.
 *
 * Claude Code's shell never stays outside the working folders, whereas a call here can name any folder, and its hooks run
 * before anyone has approved it. A hook such as `npm run lint` would run what it finds there, so it follows a call only
 * into folders that the user knows.
 *
 * @module
 */
import { isAbsolute, relative, resolve, sep } from "node:path";
import { policyOf } from "../permissions/mod.ts";
import type { FileInfo, Runtime } from "../runtime/mod.ts";
import { isFamiliarFolder } from "../setup/mod.ts";
import type { HookContext } from "./types.ts";

/** The file names that an interpreter is given. */
export const SCRIPT_NAME = /\.(py|[cm]?[jt]s|sh|bash|rb|pl|php|ps1|jq|awk)$/;

/** The folder in which a hook runs. */
export interface WorkingFolder {
  cwd: string;
  /** Whether its command names something that this folder lacks or has in another version than the project. */
  differsFromProject?: boolean;
}

/** Whatever may be a path in a command. It is no shell parse, since a word too many costs only a look at the disk. */
export function pathsIn(command: readonly string[]): string[] {
  const words = command.flatMap((text) => [text, ...text.split(/["']/), ...text.split(/[\s"'`;&|<>()=]+/)]);
  return [...new Set(words)].filter((word) => /[./\\]/.test(word) && /\w/.test(word) && word.length < 1000);
}

function statOrNothing({ fs }: Runtime, path: string): FileInfo | undefined {
  try {
    return fs.stat(path);
  } catch {
    return undefined;
  }
}

function haveSameText({ fs }: Runtime, first: string, second: string): boolean {
  try {
    return fs.readText(first) === fs.readText(second);
  } catch {
    return false;
  }
}

/**
 * Chooses the folder for a hook.
 *
 * @param command Its shell line, or its program and arguments.
 * @param wanted The payload's `cwd`.
 */
export function workingFolder(command: string[], wanted: unknown, { runtime, setup }: HookContext): WorkingFolder {
  const { project } = setup.places;
  const cwd = typeof wanted === "string" ? resolve(project, wanted) : project;
  if (cwd === project || statOrNothing(runtime, cwd)?.kind !== "directory") return { cwd: project };
  const isKnown = policyOf(runtime, setup).isWorkingPath(cwd) || isFamiliarFolder(runtime, setup.places, cwd);
  if (!isKnown) return { cwd: project };
  const way = relative(project, cwd);
  const isOutside = isAbsolute(way) || way.split(sep)[0] === "..";

  let differsFromProject = false;
  for (const written of pathsIn(command)) {
    const path = written.replace(/^\$\{?PWD\}?\//, "");
    const [own, other] = [resolve(project, path), resolve(cwd, path)];
    const info = own === other ? undefined : statOrNothing(runtime, own);
    if (!info) continue;
    const isScript = info.kind === "file" && (info.executable || SCRIPT_NAME.test(path));
    const found = statOrNothing(runtime, other);
    if (found && (!isScript || found.kind === "file" && haveSameText(runtime, own, other))) continue;
    // A script of the same name outside the project may not be the guard that the user wrote.
    if (isScript && (!found || isOutside)) return { cwd: project };
    differsFromProject = true;
  }
  return { cwd, differsFromProject };
}
