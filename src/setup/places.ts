import { basename, dirname, join, resolve } from "node:path";
import type { Runtime } from "../runtime/mod.ts";
import { kindAt, readText } from "./files.ts";
import { ancestry, resolveWritten } from "./paths.ts";
import type { Places } from "./types.ts";

const MANAGED: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** A path with its links resolved, or as it is when it leads nowhere. */
export function realOr({ fs }: Runtime, path: string): string {
  return fs.realPath(path) ?? path;
}

/** The main checkout of a linked worktree. It must link back, or any folder could borrow another's trust. */
function mainCheckout(runtime: Runtime, root: string): string | undefined {
  const pointer = (folder: string, name: string) => {
    const text = readText({ runtime, diagnostics: [] }, { kind: "settings", file: join(folder, name) });
    return text && runtime.fs.realPath(resolve(folder, text.replace(/^gitdir:/, "").trim()));
  };
  const own = pointer(root, ".git");
  if (!own || pointer(own, "gitdir") !== join(root, ".git")) return undefined;
  const common = pointer(own, "commondir");
  return common === dirname(dirname(own)) && basename(common) === ".git" ? dirname(common) : undefined;
}

/** The start folder and its parents, nearest first, up to but without the home folder. */
function belowHome(project: string, home: string): string[] {
  const folders = ancestry(project);
  const at = folders.indexOf(home);
  return at < 0 ? folders : folders.slice(0, at || 1);
}

/** The folders that Claude Code reads when it starts in a folder. */
export function findPlaces(runtime: Runtime, directory: string): Places {
  const { env, home, platform } = runtime;
  const project = realOr(runtime, resolve(directory));
  // A repository of dotfiles in the home folder does not own the folders below it.
  const folders = belowHome(project, realOr(runtime, home));
  const top = folders.findIndex((folder) => kindAt(runtime, join(folder, ".git")));
  const root = folders[top] ?? project;
  return {
    project,
    root,
    checkout: top >= 0 && mainCheckout(runtime, root) || root,
    home,
    config: resolveWritten(env.CLAUDE_CONFIG_DIR || "~/.claude", project, home),
    managed: MANAGED[platform] ?? "/etc/claude-code",
    repository: top >= 0,
    folders: top < 0 ? folders : folders.slice(0, top + 1),
  };
}
