import { dirname, join, resolve } from "node:path";
import { kindAt, readJson, report } from "../files.ts";
import { folderKey, isInside, resolveWritten } from "../paths.ts";
import { realOr } from "../places.ts";
import type { Loading } from "../progress.ts";
import { declaredMarketplaces, permitsMarketplace } from "../settings/managed.ts";
import { merged, type SettingsFile } from "../settings/scopes.ts";
import { type Fields, fieldsOf, isFields, isString, listOf, textOf } from "../values.ts";
import { entriesIfAny } from "../walk.ts";

/** An enabled plugin that is on disk. */
export interface Install {
  /** `name@marketplace`. */
  id: string;
  /** Its folder. */
  root: string;
  /** Its entry in the marketplace's catalogue, which may be empty. */
  entry: Fields;
  /** The catalogue's file, where there is one. */
  catalogue?: string;
}

interface Marketplace {
  file: string;
  /** Where relative sources start. */
  folder: string;
  /** Whether its plugins are read where they lie, and not from the cache. */
  inPlace: boolean;
  entries: Map<unknown, Fields>;
}

function pluginsFolder({ runtime, places }: Loading): string {
  const chosen = runtime.env.CLAUDE_CODE_PLUGIN_CACHE_DIR;
  return chosen ? resolveWritten(chosen, places.project, places.home) : join(places.config, "plugins");
}

/** A plugin's `${CLAUDE_PLUGIN_DATA}`. */
export function dataFolder(loading: Loading, id: string): string {
  return join(pluginsFolder(loading), "data", id.replace(/[^\w-]/g, "-"));
}

/** The install records by id, from a map of lists, a map of single records, or a flat list. */
function readRecords(loading: Loading, file: string): (id: string) => Fields[] {
  const stored = readJson(loading, "plugin", file, true);
  const records = stored?.plugins;
  if (!Array.isArray(records)) return (id) => listOf(fieldsOf(records)[id]).map(fieldsOf);
  return (id) =>
    records.map(fieldsOf).filter(({ name, marketplace }) => `${textOf(name)}@${textOf(marketplace)}` === id);
}

function readMarketplace(loading: Loading, known: Fields): Marketplace | undefined {
  const { source: type, path } = fieldsOf(known.source);
  const inPlace = type === "directory" || type === "file";
  const written = textOf(known.installLocation) ?? (inPlace ? textOf(path) : undefined);
  if (!written) return undefined;
  const location = resolveWritten(written, loading.places.root, loading.places.home);
  const isFile = kindAt(loading.runtime, location) === "file";
  const file = isFile ? location : join(location, ".claude-plugin", "marketplace.json");
  const catalogue = readJson(loading, "plugin", file);
  return catalogue && {
    file,
    folder: dirname(dirname(file)),
    inPlace,
    entries: new Map(listOf(catalogue.plugins).map(fieldsOf).map((entry) => [entry.name, entry])),
  };
}

/** The newest copy in the cache that Claude Code has not marked as uninstalled. */
function newestCached(loading: Loading, folder: string): string | undefined {
  const { runtime } = loading;
  const modified = (path: string) => runtime.fs.stat(path)?.modified ?? 0;
  return entriesIfAny(loading, "plugin", folder).map(({ name }) => join(folder, name))
    .filter((copy) => kindAt(runtime, copy) === "directory" && !kindAt(runtime, join(copy, ".orphaned_at")))
    .sort((a, b) => modified(b) - modified(a))[0];
}

/** What to type in Claude Code to install a plugin. We never install one ourselves. */
function installHint(id: string, unknownMarketplace: unknown): string {
  const { source, repo } = fieldsOf(fieldsOf(unknownMarketplace).source);
  const add = source === "github" && isString(repo) ? `/plugin marketplace add ${repo}, then ` : "";
  return `Run in Claude Code, in this project: ${add}/plugin install ${id}`;
}

/** Finds each plugin that the settings enable. One that is not on disk gets an install hint. */
export function findInstalls(loading: Loading, files: SettingsFile[]): Install[] {
  const { runtime, places } = loading;
  const isOn = (value: unknown) => value === true || Array.isArray(value);
  const enabled = Object.entries(merged(files, "enabledPlugins"))
    .filter(([id, value]) => isOn(value) && !/@(skills-dir|builtin)$/.test(id));
  if (!enabled.length) return [];

  const folder = pluginsFolder(loading);
  const recordsFile = join(folder, "installed_plugins.json");
  loading.watched.push({ file: recordsFile });
  loading.visited.push(recordsFile);
  const recordsOf = readRecords(loading, recordsFile);
  const known = readJson(loading, "plugin", join(folder, "known_marketplaces.json"));
  const declared = declaredMarketplaces(files);
  const marketplaces = new Map<string, Marketplace | undefined>();
  const key = (path: string) => folderKey(realOr(runtime, path), runtime.platform);
  const here = [places.project, places.root, places.checkout].map(key);
  const applies = ({ projectPath, scope }: Fields) =>
    scope === "user" || scope === "managed" || !isString(projectPath) || here.includes(key(projectPath));

  return enabled.flatMap(([id]): Install | [] => {
    const [, name, market] = /^([^/\\@]+)@([^/\\]+)$/.exec(id) ?? [];
    const enablers = files.filter(({ values }) => isOn(fieldsOf(values.enabledPlugins)[id]));
    const missing = (cause: string, remedy = installHint(id, declared[market ?? ""])): [] =>
      report(loading, "error", { kind: "plugin", name: id, file: enablers.at(-1)!.file }, cause, remedy) ?? [];
    if (!name || !market || [name, market].includes("..")) {
      return missing(`"${id}" is not a plugin's id.`, "Write it as name@marketplace.");
    }
    const registered = fieldsOf([known?.[market], declared[market]].find(isFields));
    if (!permitsMarketplace(files, fieldsOf(registered.source))) {
      return missing(`Your organisation does not allow the marketplace of "${id}".`, "Ask your administrator.");
    }
    if (!marketplaces.has(market)) marketplaces.set(market, readMarketplace(loading, registered));
    const marketplace = marketplaces.get(market);
    const entry = marketplace?.entries.get(name);
    const records = recordsOf(id);
    const record = records.find(applies);
    if (marketplace ? !entry : known && record) {
      return missing(`Plugin "${id}" is enabled, but its marketplace is gone or no longer lists it.`);
    }
    const byUser = enablers.some(({ scope }) => scope === "user" || scope === "managed");
    if (records.length && !record && !byUser) {
      return missing(`Plugin "${id}" is enabled in settings but installed only for another project.`);
    }

    const source = marketplace && isString(entry?.source) ? resolve(marketplace.folder, entry.source) : undefined;
    const listed = source && isInside(marketplace!.folder, source) ? source : undefined;
    const root = [
      marketplace?.inPlace ? listed : undefined,
      textOf(record?.installPath ?? record?.path),
      records.length ? undefined : newestCached(loading, join(folder, "cache", market, name)),
      // Claude Code restores what the user enabled from its copy of the marketplace.
      byUser ? listed : undefined,
    ].find((path) => path && kindAt(runtime, path) === "directory");
    if (!root) return missing(`Plugin "${id}" is enabled in settings but not installed.`);
    return { id, root: resolve(root), entry: entry ?? {}, catalogue: marketplace?.file };
  });
}
