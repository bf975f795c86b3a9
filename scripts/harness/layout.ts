import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Case } from "./case.ts";

/** A case on disk. */
export interface Layout {
  /** The folder that holds all of `dirs`. */
  root: string;
  /** `out` is for what scripts record; they know it as `$OUT`. */
  dirs: Record<"project" | "home" | "out" | "tmp", string>;
  /** The case, with the folders filled in. */
  spec: Case;
}

/** Writes a case's files into a new git repository and a new home folder. */
export function layOut(template: Case): Layout {
  const root = temporaryFolder("case");
  const dirs = {
    project: join(root, "project"),
    home: join(root, "home"),
    out: join(root, "out"),
    tmp: join(root, "tmp"),
  };
  const spec = fill(template, dirs) as Case;
  for (const folder of Object.values(dirs)) mkdirSync(folder);
  execFileSync("git", ["init", "-q", dirs.project]);
  for (const [name, content] of Object.entries(spec.files ?? {})) {
    writeFile(name.startsWith("~/") ? join(dirs.home, name.slice(2)) : join(dirs.project, name), content);
  }
  const projects = spec.trusted === false ? {} : { [dirs.project]: { hasTrustDialogAccepted: true } };
  writeFile(join(dirs.home, ".claude.json"), { hasCompletedOnboarding: true, projects, ...spec.claudeJson });
  return { root, dirs, spec };
}

function fill(value: unknown, dirs: Record<string, string>): unknown {
  if (typeof value === "string") return value.replace(/\{\{(project|home|out)\}\}/g, (_, name) => dirs[name]!);
  if (Array.isArray(value)) return value.map((item) => fill(item, dirs));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map((entry) => fill(entry, dirs) as [string, unknown]));
}

/** Writes text, bytes or JSON, and creates missing folders. Text that starts with `#!` is made executable. */
export function writeFile(path: string, content: unknown): void {
  mkdirSync(dirname(path), { recursive: true });
  const data = typeof content === "string" || content instanceof Uint8Array
    ? content
    : JSON.stringify(content, null, 2);
  writeFileSync(path, data, { mode: typeof data === "string" && data.startsWith("#!") ? 0o755 : 0o644 });
}

/** Creates an empty folder whose path holds no link. */
export function temporaryFolder(prefix: string): string {
  return realpathSync(mkdtempSync(join(tmpdir(), `${prefix}-`)));
}

/** Removes a folder, in which a host's last children may still be writing. */
export function removeFolder(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5 });
}
