import { basename, dirname, join, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Runtime } from "../../runtime/mod.ts";
import { userConfigFolders } from "../config_folders.ts";
import type { ConfigLayout } from "../profile.ts";
import { type ConfigFile, projectConfigs, terminalConfigs, userConfigs } from "./config.ts";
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
  /** Those of the terminal UI. OpenCode 1 loads the terminal part only if one of them names it too. */
  terminal: ConfigFile[];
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
  return {
    copy,
    configs,
    terminal: terminalConfigs(runtime, [folder], false),
    layout,
    fresh: join(folder, "opencode.json"),
    specifierIn: () => pathToFileURL(copy).href,
  };
}

/** An install that a repository commits. */
export function projectScope(runtime: Runtime, root: string, layout: ConfigLayout): InstallScope {
  const copy = projectCopy(root);
  return {
    root,
    copy,
    configs: projectConfigs(runtime, root),
    terminal: terminalConfigs(runtime, [root, dirname(copy)], true),
    layout,
    fresh: join(dirname(copy), "opencode.json"),
    // A relative path holds in every clone.
    specifierIn: (config) => `./${relative(dirname(config), copy).replaceAll(sep, "/")}`,
  };
}

/** A config, and its new text unless it stays as it is. */
export interface ConfigEdit {
  file: string;
  text?: string;
}

/** What a terminal config of our making holds beside our entry. */
const BARE_TERMINAL_CONFIG = '{\n  "$schema": "https://opencode.ai/tui.json"\n}\n';

/** The first of these configs that names the bridge, made to name this copy. */
function repointed(runtime: Runtime, scope: InstallScope, configs: ConfigFile[]): ConfigEdit | undefined {
  for (const config of configs) {
    const { file } = config;
    const entry = pluginEntries(config, scope.layout).find((each) => isBridge(runtime, each));
    if (!entry) continue;
    if (entry.path === scope.copy) return { file };
    return { file, text: withSpecifier(textToEdit(runtime, file), entry.specifierAt, scope.specifierIn(file)) };
  }
}

/** The config that is to name the copy. Throws on a broken config. */
export function planEntry(runtime: Runtime, scope: InstallScope): ConfigEdit {
  const { configs, root, layout } = scope;
  requireSound(configs);
  // Where only the last list of plugins counts, starting a later one would switch the user's other plugins off.
  const listing = configs.findLast(({ values }) => values.plugin);
  const candidates = root || layout.mergesPluginLists || !listing ? configs : [listing];
  const file = (listing ?? configs.findLast(({ file }) => basename(file) !== "config.json"))?.file ?? scope.fresh;
  return repointed(runtime, scope, candidates) ??
    { file, text: withPlugin(textToEdit(runtime, file), scope.specifierIn(file)) };
}

/** The config that is to name the copy's terminal part. Throws on a broken config. */
export function planTerminalEntry(runtime: Runtime, scope: InstallScope): ConfigEdit {
  requireSound(scope.terminal);
  // Not `tui.json`. Once that exists OpenCode 1 no longer moves an old theme and keys into it, and OpenCode 2 would copy
  // our entry from it to a file of its own, where it would outlive an uninstall.
  const file = join(dirname(scope.fresh), "tui.jsonc");
  return repointed(runtime, scope, scope.terminal) ??
    { file, text: withPlugin(textToEdit(runtime, file) || BARE_TERMINAL_CONFIG, scope.specifierIn(file)) };
}

/**
 * The configs that name the bridge, each with its text without that entry. One that only existed for the entry has no
 * text. Throws on a broken config.
 */
export function planRemoval(
  runtime: Runtime,
  { configs, terminal, layout }: InstallScope,
): { file: string; rest?: string }[] {
  requireSound([...configs, ...terminal]);
  return [...configs, ...terminal].flatMap((config) => {
    const places = pluginEntries(config, layout).filter((entry) => isBridge(runtime, entry)).map(({ at }) => at);
    if (places.length === 0) return [];
    const rest = places.reduceRight(withoutPlugin, textToEdit(runtime, config.file));
    return {
      file: config.file,
      rest: rest === BARE_TERMINAL_CONFIG && !runtime.fs.readLink(config.file) ? undefined : rest,
    };
  });
}
