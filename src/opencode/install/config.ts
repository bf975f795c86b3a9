import { join, resolve } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import { type Runtime, xdgFolder } from "../../runtime/mod.ts";
import { type Diagnostic, type Fields, isFields, type Places, type Reader, readJsonText } from "../../setup/mod.ts";
import { searchedFolders, userConfigFolders } from "../config_folders.ts";
import { type ConfigLayout, OPENCODE_1, OPENCODE_2 } from "../profile.ts";

/** The names of OpenCode's config files, the lowest rank first. */
export const CONFIG_NAMES: readonly string[] = ["opencode.json", "opencode.jsonc"];

/** For when the version is not known: OpenCode 1's files, with every plugin list that either version would read. */
export const EITHER_LAYOUT: ConfigLayout = {
  ...OPENCODE_1.config,
  pluginKeys: OPENCODE_2.config.pluginKeys,
  mergesPluginLists: true,
};

/** One of OpenCode's config files. */
export interface ConfigFile {
  file: string;
  /** Whether the repository supplies it. */
  project: boolean;
  /** Empty when it has a fault. */
  values: Fields;
  fault?: Pick<Diagnostic, "line" | "cause" | "remedy">;
}

function parseConfig(text: string): Pick<ConfigFile, "values" | "fault"> {
  const errors: ParseError[] = [];
  const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    return { values: {}, fault: { line, cause: "It is not valid JSON.", remedy: "Correct that line." } };
  }
  if (isFields(values) && (values.plugin === undefined || Array.isArray(values.plugin))) return { values };
  return { values: {}, fault: { cause: 'It is not an object with a list as its "plugin".', remedy: "Correct it." } };
}

function readConfigs(runtime: Runtime, files: string[], project: boolean): ConfigFile[] {
  return files.flatMap((file) => {
    const reader: Reader = { runtime, diagnostics: [] };
    const text = readJsonText(reader, { kind: "settings", file });
    if (text !== undefined) return { file, project, ...parseConfig(text) };
    return reader.diagnostics.map((fault) => ({ file, project, values: {}, fault }));
  });
}

/** The config files in one of the user's folders, the lowest rank first. */
export function userConfigs(runtime: Runtime, folder: string, { readsConfigJson }: ConfigLayout): ConfigFile[] {
  const isUsual = folder === xdgFolder(runtime, "config", "opencode");
  const names = readsConfigJson && isUsual ? ["config.json", ...CONFIG_NAMES] : CONFIG_NAMES;
  return readConfigs(runtime, names.map((name) => join(folder, name)), false);
}

/** The config files of one of the project's folders and of its `.opencode`, the lowest rank first. */
export function projectConfigs(runtime: Runtime, folder: string): ConfigFile[] {
  const files = [folder, join(folder, ".opencode")].flatMap((place) => CONFIG_NAMES.map((name) => join(place, name)));
  return readConfigs(runtime, files, true);
}

/** The configs of OpenCode 1's terminal UI in these folders, the lowest rank first. */
export function terminalConfigs(runtime: Runtime, folders: string[], project: boolean): ConfigFile[] {
  return readConfigs(
    runtime,
    folders.flatMap((folder) => ["tui.json", "tui.jsonc"].map((name) => join(folder, name))),
    project,
  );
}

/** Every config that OpenCode reads when it starts in a folder, the lowest rank first. */
export function allConfigs(runtime: Runtime, places: Places, layout: ConfigLayout): ConfigFile[] {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_CONTENT: content } = runtime.env;
  const user = userConfigFolders(runtime, layout).flatMap((folder) => {
    const configs = userConfigs(runtime, folder, layout);
    const overridden = layout.mergesPluginLists ? [] : configs.filter(({ values }) => values.plugin).slice(0, -1);
    for (const { values } of overridden) delete values.plugin;
    return configs;
  });
  const searched = searchedFolders(places, layout);
  const readsHome = layout.readsHomeFolder && !searched.includes(runtime.home);
  return [
    ...user,
    ...readConfigs(runtime, file ? [resolve(places.project, file)] : [], false),
    ...readsHome ? userConfigs(runtime, join(runtime.home, ".opencode"), layout) : [],
    ...searched.flatMap((folder) => projectConfigs(runtime, folder)),
    ...content ? [{ file: "OPENCODE_CONFIG_CONTENT", project: false, ...parseConfig(content) }] : [],
  ];
}
