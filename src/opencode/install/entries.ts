import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../deno.json" with { type: "json" };
import type { BridgeOptions } from "../../catalogue/mod.ts";
import { type Runtime, xdgFolder } from "../../runtime/mod.ts";
import { fieldsOf, isString, kindAt, listOf, readJson } from "../../setup/mod.ts";
import type { ConfigLayout } from "../profile.ts";
import type { ConfigFile } from "./config.ts";

/** One plugin that a config names. */
export interface PluginEntry {
  /** The key of its list, and its index there. */
  at: [string, number];
  /** The JSON path of its specifier. */
  specifierAt: (string | number)[];
  specifier: string;
  /** The file or folder that it names, unless it names a package. */
  path?: string;
  options: BridgeOptions;
}

/** Where `install` keeps the user's copy of the bridge. */
export const userCopy = (runtime: Runtime): string => join(xdgFolder(runtime, "data"), "package");

/** Where `install --project` and `convert` keep a repository's copy. It is in no folder that OpenCode scans. */
export const projectCopy = (folder: string): string => join(folder, ".opencode", "claude-bridge");

function pathOf(specifier: string, config: string): string | undefined {
  try {
    if (specifier.startsWith("file://")) return resolve(fileURLToPath(specifier));
    return specifier.startsWith(".") || isAbsolute(specifier) ? resolve(dirname(config), specifier) : undefined;
  } catch {
    return undefined;
  }
}

/** The plugins of a config. An entry is a specifier, `[specifier, options]` or `{ package, options }`. */
export function pluginEntries({ file, values }: ConfigFile, { pluginKeys }: ConfigLayout): PluginEntry[] {
  return pluginKeys.flatMap((key) =>
    listOf(Array.isArray(values[key]) ? values[key] : []).flatMap((entry, index) => {
      const [inside, specifier, options] = Array.isArray(entry)
        ? [[0], entry[0], entry[1]]
        : isString(entry)
        ? [[], entry]
        : [["package"], fieldsOf(entry).package, fieldsOf(entry).options];
      if (!isString(specifier)) return [];
      const at: PluginEntry["at"] = [key, index];
      return {
        at,
        specifierAt: [...at, ...inside],
        specifier,
        path: pathOf(specifier, file),
        options: fieldsOf(options),
      };
    })
  );
}

/** Whether an entry is this bridge, and not another package with a similar name. */
export function isBridge(runtime: Runtime, { specifier, path }: PluginEntry): boolean {
  if (!path) return `${specifier}@`.startsWith(`${manifest.name}@`);
  if (path === userCopy(runtime) || path === projectCopy(dirname(dirname(path)))) return true;
  const folder = kindAt(runtime, path) === "file" ? dirname(path) : path;
  return readJson({ runtime, diagnostics: [] }, "settings", join(folder, "package.json"))?.name === manifest.name;
}
