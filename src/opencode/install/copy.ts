import { join } from "node:path";
import type { Runtime } from "../../runtime/mod.ts";
import { kindAt } from "../../setup/mod.ts";
import { userCopy } from "./entries.ts";

/** The running package, from which copies are made. */
export interface RunningPackage {
  runtime: Runtime;
  /** Its folder: a build, or a checkout. */
  packageFolder(): string;
}

/** Texts by path, in the order in which they are written. */
export type FileTexts = Map<string, string>;

/**
 * The files and folders that make up the plugin. The chunks come before the entry that imports them, so a copy is whole
 * at every moment of an update.
 */
export const PLUGIN_PARTS: readonly string[] = [
  "LICENSE",
  "THIRD_PARTY_NOTICES.md",
  "plugin",
  "index.js",
  "tui.js",
  "outdated.js",
];

/** The built package: this one, or that of the checkout from which the sources run. */
function builtFolder({ runtime, packageFolder }: RunningPackage): string {
  const own = packageFolder();
  const built = [own, join(own, "npm")].find((folder) => kindAt(runtime, join(folder, "index.js")));
  if (!built) throw new Error(`The bridge is not built. Run deno task build in ${own}.`);
  return built;
}

/** Some files and folders of the built package, by their paths in a copy. */
export function readBuilt(running: RunningPackage, names: readonly string[], copy: string): FileTexts {
  const { fs } = running.runtime;
  const built = builtFolder(running);
  const paths = names.flatMap((name) =>
    fs.stat(join(built, name))?.kind === "directory"
      ? fs.list(join(built, name)).map((each) => join(name, each.name))
      : name
  );
  return new Map(paths.map((path) => [join(copy, path), fs.readText(join(built, path))]));
}

/** Writes the files that differ, each atomically, and tells whether any did. */
export function writeFiles(runtime: Runtime, files: FileTexts): boolean {
  const changed = [...files].filter(([file, text]) => !kindAt(runtime, file) || runtime.fs.readText(file) !== text);
  for (const [file, text] of changed) runtime.fs.writeText(file, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  return changed.length > 0;
}

/** Copies the package to the user's data folder. Older chunks stay, as a running OpenCode may yet load them. */
export function writeUserCopy(running: RunningPackage): boolean {
  const names = [...PLUGIN_PARTS, "cli", "cli.js", "package.json"];
  return writeFiles(running.runtime, readBuilt(running, names, userCopy(running.runtime)));
}
