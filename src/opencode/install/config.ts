import { join, resolve } from "node:path";
import { parse, type ParseError } from "jsonc-parser";
import { xdgFolder } from "../../runtime/folders.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { type Reader, readJsonText } from "../../setup/files.ts";
import type { Diagnostic, Places } from "../../setup/types.ts";
import { type Fields, isFields } from "../../setup/values.ts";

const NAMES = ["opencode.json", "opencode.jsonc"];

/** One of OpenCode's config files. */
export interface Config {
  file: string;
  /** Whether the repository supplies it. */
  project: boolean;
  /** Empty when it has a fault. */
  values: Fields;
  fault?: Pick<Diagnostic, "line" | "cause" | "remedy">;
}

function parseConfig(text: string): Pick<Config, "values" | "fault"> {
  const errors: ParseError[] = [];
  const values: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    return { values: {}, fault: { line, cause: "It is not valid JSON.", remedy: "Correct that line." } };
  }
  if (isFields(values) && (values.plugin === undefined || Array.isArray(values.plugin))) return { values };
  return { values: {}, fault: { cause: 'It is not an object with a list as its "plugin".', remedy: "Correct it." } };
}

function readConfigs(runtime: Runtime, files: string[], project: boolean): Config[] {
  return files.flatMap((file) => {
    const reader: Reader = { runtime, diagnostics: [] };
    const text = readJsonText(reader, { kind: "settings", file });
    if (text !== undefined) return { file, project, ...parseConfig(text) };
    return reader.diagnostics.map((fault) => ({ file, project, values: {}, fault }));
  });
}

/** The user's config folders, the lowest rank first. OpenCode 1 adds `OPENCODE_CONFIG_DIR`, and OpenCode 2 moves to it. */
export function userFolders(runtime: Runtime, version?: 1 | 2): string[] {
  const usual = xdgFolder(runtime, "config", "opencode");
  const chosen = runtime.env.OPENCODE_CONFIG_DIR;
  return chosen ? [...new Set([...version === 2 ? [] : [usual], resolve(chosen)])] : [usual];
}

/** The project's `.opencode` folders, the lowest rank first. */
export const projectFolders = ({ folders }: Places): string[] =>
  folders.toReversed().map((folder) => join(folder, ".opencode"));

/** The config files in one of the user's folders, the lowest rank first. */
export function userConfigs(runtime: Runtime, folder: string, version?: 1 | 2): Config[] {
  const readsOldName = version !== 2 && folder === xdgFolder(runtime, "config", "opencode");
  const names = readsOldName ? ["config.json", ...NAMES] : NAMES;
  return readConfigs(runtime, names.map((name) => join(folder, name)), false);
}

/** The config files of one of the project's folders and of its `.opencode`, the lowest rank first. */
export function projectConfigs(runtime: Runtime, folder: string): Config[] {
  const files = [folder, join(folder, ".opencode")].flatMap((place) => NAMES.map((name) => join(place, name)));
  return readConfigs(runtime, files, true);
}

/** Every config that OpenCode reads in a folder, the lowest rank first. Without a version, those of either. */
export function allConfigs(runtime: Runtime, places: Places, version?: 1 | 2): Config[] {
  const { OPENCODE_CONFIG: file, OPENCODE_CONFIG_CONTENT: content } = runtime.env;
  const user = userFolders(runtime, version).flatMap((folder) => {
    const configs = userConfigs(runtime, folder, version);
    // In OpenCode 1, one file's list replaces that of its neighbours.
    const hidden = version === 1 ? configs.filter(({ values }) => values.plugin).slice(0, -1) : [];
    for (const { values } of hidden) delete values.plugin;
    return configs;
  });
  return [
    ...user,
    ...readConfigs(runtime, file ? [resolve(places.project, file)] : [], false),
    ...places.folders.toReversed().flatMap((folder) => projectConfigs(runtime, folder)),
    ...content ? [{ file: "OPENCODE_CONFIG_CONTENT", project: false, ...parseConfig(content) }] : [],
  ];
}
