import { basename, dirname, resolve } from "node:path";
import { GUARD_EVENTS } from "../claude/mod.ts";
import type { Permissions, Setup } from "../setup/mod.ts";
import type { Footprint } from "./footprint.ts";
import type { Paths } from "./paths.ts";
import { everyPart, type Line } from "./shell/line.ts";
import { readsUnseen } from "./shell/wrappers.ts";
import type { Decision, FileAccess } from "./types.ts";

/** OpenCode's config, wherever it is, because it can take the bridge itself away. */
const HOST_CONFIG = /^opencode\.jsonc?$/;

/** The setting that keeps each kind of access inside the working folders. */
const CONFINED_BY = {
  Read: "blockReadsOutsideWorkingDirectories",
  Edit: "blockWritesOutsideWorkingDirectories",
} as const;

/** The files whose edits take effect at once, when the setup has any guard that an edit could switch off. */
export function guardFilesOf({ hooks, permissions, watched }: Setup): string[] {
  const guards = permissions.deny.length + permissions.ask.length > 0 || permissions.defaultMode ||
    Object.values(CONFINED_BY).some((setting) => permissions[setting]) ||
    hooks.some(({ event }) => GUARD_EVENTS.includes(event));
  return guards ? watched.map(({ file }) => file) : [];
}

const nameOf = (path: string): string => basename(resolve(path)).toLowerCase();

function findGuardFile({ call, file, line, otherShell }: Footprint, guardFiles: string[], paths: Paths) {
  const folders = guardFiles.map((each) => dirname(each));
  const text = `${file?.path ?? call.input.command} ${call.cwd}`.toLowerCase();
  // We cannot tell what another shell does with a file, so naming one is enough.
  const named = otherShell &&
    (guardFiles.find((each) => text.includes(nameOf(each))) ?? /opencode\.jsonc?/.exec(text)?.[0]);
  if (named) return paths.locate(named);
  // Most calls name no JSON file, pattern or folder of settings, and need not even be parsed.
  if (!/\.json|[*?[{]/.test(text) && !folders.some((folder) => text.includes(nameOf(folder)))) return undefined;

  const isAmong = (known: string[], path: string) =>
    known.some((each) => nameOf(each) === nameOf(path) && paths.contains(paths.follow(path), paths.follow(each)));
  for (const use of file ? [file] : line?.().files ?? []) {
    if (use.access !== "Edit" || use.guessed) continue;
    const known = use.removed ? [...guardFiles, ...folders] : guardFiles;
    const hit = (paths.expand(use) ?? [use.path]).find((path) =>
      HOST_CONFIG.test(nameOf(path)) || isAmong(known, path)
    );
    if (hit) return hit;
  }
}

/** Asks before a model edits the files that hold its own guards, as Claude Code does whatever the rules allow. */
export function askForGuardFile(footprint: Footprint, guardFiles: string[], paths: Paths): Decision | undefined {
  const file = guardFiles.length > 0 && findGuardFile(footprint, guardFiles, paths);
  if (!file) return undefined;
  const reason = `A change to ${resolve(file)} could switch your hooks and rules off, so it needs approval.`;
  return { effect: "ask", reason, rules: [] };
}

/** The working folders, and the settings that keep calls inside them. */
export interface Confinement {
  permissions: Permissions;
  paths: Paths;
  /** Whether a path leads into a folder that is open to this access. */
  isWorking(access: FileAccess, path: string): boolean;
}

function stopped(effect: "deny" | "ask", access: FileAccess, what: string): Decision {
  return { effect, reason: `${what}, and permissions.${CONFINED_BY[access]} is set.`, rules: [] };
}

/** Refuses a file tool outside the working folders, where a setting confines it to them. */
export function refuseOutside({ file }: Footprint, { permissions, isWorking }: Confinement): Decision | undefined {
  if (!file || !permissions[CONFINED_BY[file.access]] || isWorking(file.access, file.path)) return undefined;
  return stopped("deny", file.access, `${resolve(file.path)} is outside the working folders`);
}

function hidesItsReads({ unparsed, unreadable, unknownPaths, parts }: Line): boolean {
  return unparsed || unreadable || unknownPaths || everyPart(parts).some(({ words }) => readsUnseen(words));
}

/**
 * Asks about a line that may read outside the working folders, where reads are confined to them. Claude Code asks
 * here too, rather than refuses, and does not confine what a line writes.
 */
export function askForLineOutside({ line, otherShell }: Footprint, within: Confinement): Decision | undefined {
  const { permissions, paths, isWorking } = within;
  if (!line || !permissions[CONFINED_BY.Read]) return undefined;
  const unseen = stopped("ask", "Read", "This command could read outside the working folders");
  if (otherShell) return unseen;
  for (const use of line().files.filter(({ access }) => access === "Read")) {
    const matches = paths.expand(use);
    if (!matches) return unseen;
    const outside = matches.find((path) => !isWorking("Read", path));
    if (outside) return stopped("ask", "Read", `${resolve(outside)} is outside the working folders`);
  }
  return hidesItsReads(line()) ? unseen : undefined;
}

/** Asks about a path in a foreign tool's input, of which we know neither that it is a file nor what is done to it. */
export function askForImpliedOutside(footprint: Footprint, within: Confinement): Decision | undefined {
  const refusal = refuseOutside(footprint, within);
  if (!refusal) return askForLineOutside(footprint, within);
  // Text such as `/users` or `/api/users` starts in no real folder.
  const folder = dirname(footprint.file!.path);
  return folder !== dirname(folder) && within.paths.isFolder(folder) ? { ...refusal, effect: "ask" } : undefined;
}
