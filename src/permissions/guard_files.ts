import { basename, dirname, resolve } from "node:path";
import { GUARD_EVENTS } from "../claude/mod.ts";
import type { Setup } from "../setup/types.ts";
import type { Paths } from "./paths.ts";
import type { Subject } from "./subject.ts";
import type { Decision } from "./types.ts";

/** OpenCode's config, wherever it is, because it can take the bridge itself away. */
const HOST_CONFIG = /^opencode\.jsonc?$/;

/** The files whose edits take effect at once, when the setup has any guard that an edit could switch off. */
export function guardFilesOf({ hooks, permissions, watched }: Setup): string[] {
  const guards = permissions.deny.length + permissions.ask.length > 0 || permissions.defaultMode ||
    hooks.some(({ event }) => GUARD_EVENTS.includes(event));
  return guards ? watched.map(({ file }) => file) : [];
}

/** Asks before a model edits the files that hold its own guards, as Claude Code does whatever the rules allow. */
export function askForGuardFile(
  { call, file, line }: Subject,
  guardFiles: string[],
  paths: Paths,
): Decision | undefined {
  if (guardFiles.length === 0) return undefined;
  const folders = guardFiles.map((each) => dirname(each));
  const nameOf = (path: string) => basename(resolve(path)).toLowerCase();
  const text = `${file?.path ?? call.input.command} ${call.cwd}`.toLowerCase();
  // Most calls name no JSON file, glob or folder of settings, and need not even be parsed.
  if (!/\.json|[*?[]/.test(text) && !folders.some((folder) => text.includes(nameOf(folder)))) return undefined;

  const isAmong = (known: string[], path: string) =>
    known.some((each) => nameOf(each) === nameOf(path) && paths.contains(paths.follow(path), paths.follow(each)));
  for (const use of file ? [file] : line?.().files ?? []) {
    if (use.access !== "Edit" || use.guessed) continue;
    const known = use.removed ? [...guardFiles, ...folders] : guardFiles;
    const hit = (paths.expand(use) ?? [use.path]).find((path) =>
      HOST_CONFIG.test(nameOf(path)) || isAmong(known, path)
    );
    if (!hit) continue;
    const reason = `A change to ${resolve(hit)} could switch your hooks and rules off, so it needs approval.`;
    return { effect: "ask", reason, rules: [] };
  }
}
