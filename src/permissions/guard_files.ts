import { basename, resolve } from "node:path";
import type { Setup } from "../setup/types.ts";
import type { Paths } from "./paths.ts";
import type { Subject } from "./subject.ts";
import type { Decision } from "./types.ts";

/** OpenCode's config, wherever it is, because it can take the bridge itself away. */
const HOST_CONFIG = /^opencode\.jsonc?$/;

/** The files whose edits take effect at once, when the setup has any guard that an edit could switch off. */
export function guardFilesOf({ hooks, permissions, watched }: Setup): string[] {
  const guards = permissions.deny.length + permissions.ask.length > 0 || permissions.defaultMode ||
    hooks.some(({ event }) => event === "PreToolUse" || event === "PermissionRequest");
  return guards ? watched.map(({ file }) => file) : [];
}

/** Asks before a model edits the files that hold its own guards, as Claude Code does whatever the rules allow. */
export function askForGuardFile(
  { call, file, line }: Subject,
  guardFiles: string[],
  paths: Paths,
): Decision | undefined {
  // Every guard file is JSON, so most calls need not even be parsed.
  if (guardFiles.length === 0 || !/\.json/i.test(file?.path ?? String(call.input.command))) return undefined;
  const nameOf = (path: string) => basename(path).toLowerCase();
  const isGuardFile = (path: string) =>
    HOST_CONFIG.test(nameOf(path)) ||
    guardFiles.some((known) =>
      nameOf(known) === nameOf(path) && paths.contains(paths.follow(known), paths.follow(path))
    );
  const edit = (file ? [file] : line?.().files ?? []).find(({ access, path, guessed }) =>
    access === "Edit" && !guessed && isGuardFile(path)
  );
  const reason = `A change to ${
    edit && resolve(edit.path)
  } could switch your hooks and rules off, so it needs approval.`;
  return edit && { effect: "ask", reason, rules: [] };
}
