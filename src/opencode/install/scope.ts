import { basename, dirname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Runtime } from "../../runtime/mod.ts";
import { userConfigFolders } from "../config_folders.ts";
import type { ConfigLayout } from "../profile.ts";
import { type ConfigFile, projectConfigs, userConfigs } from "./config.ts";
import { requireSound, textToEdit, withoutPlugin, withPlugin, withSpecifier } from "./edit.ts";
import { isBridge, pluginEntries, projectCopy, userCopy } from "./entries.ts";

/** Where an install goes: to the user, or to one repository. */
export interface InstallScope {
  /** The repository, unless it goes to the user. */
  root?: string;
  /** The folder of the bridge's copy. */
  copy: string;
  /** The configs that exist there, the lowest rank first. */
  configs: ConfigFile[];
  /** How OpenCode reads them. */
  layout: ConfigLayout;
  /** The config to create when there is none. */
  fresh: string;
  /** How a config names the copy. */
  specifierIn(config: string): string;
}

/** An install for all of the user's projects. */
export function userScope(runtime: Runtime, layout: ConfigLayout): InstallScope {
  const folder = userConfigFolders(runtime, layout).at(-1)!;
  const copy = userCopy(runtime);
  const configs = userConfigs(runtime, folder, layout);
  return { copy, configs, layout, fresh: join(folder, "opencode.json"), specifierIn: () => pathToFileURL(copy).href };
}

/** An install that a repository commits. */
export function projectScope(runtime: Runtime, root: string, layout: ConfigLayout): InstallScope {
  const copy = projectCopy(root);
  return {
    root,
    copy,
    configs: projectConfigs(runtime, root),
    layout,
    fresh: join(dirname(copy), "opencode.json"),
    // A relative path holds in every clone.
    specifierIn: (config) => `./${relative(dirname(config), copy).replaceAll(sep, "/")}`,
  };
}

/** The config that is to name the copy, and its new text unless it does so already. Throws on a broken config. */
export function planEntry(runtime: Runtime, scope: InstallScope): { file: string; text?: string } {
  const { configs, root, layout } = scope;
  requireSound(configs);
  // Where only the last list of plugins counts, starting a later one would switch the user's other plugins off.
  const listing = configs.findLast(({ values }) => values.plugin);
  const candidates = root || layout.mergesPluginLists || !listing ? configs : [listing];
  for (const config of candidates) {
    const { file } = config;
    const entry = pluginEntries(config, layout).find((each) => isBridge(runtime, each));
    if (!entry) continue;
    if (entry.path === scope.copy) return { file };
    return { file, text: withSpecifier(textToEdit(runtime, file), entry.specifierAt, scope.specifierIn(file)) };
  }
  const file = (listing ?? configs.findLast(({ file }) => basename(file) !== "config.json"))?.file ?? scope.fresh;
  return { file, text: withPlugin(textToEdit(runtime, file), scope.specifierIn(file)) };
}

/** The configs that name the bridge, each with its text without that entry. Throws on a broken config. */
export function planRemoval(runtime: Runtime, { configs, layout }: InstallScope): { file: string; text: string }[] {
  requireSound(configs);
  return configs.flatMap((config) => {
    const places = pluginEntries(config, layout).filter((entry) => isBridge(runtime, entry)).map(({ at }) => at);
    if (places.length === 0) return [];
    return { file: config.file, text: places.reduceRight(withoutPlugin, textToEdit(runtime, config.file)) };
  });
}
