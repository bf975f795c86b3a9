import { join, resolve } from "node:path";
import { kindAt, readJson, report } from "../files.ts";
import { isSafeName } from "../items/collection.ts";
import { isInside } from "../paths.ts";
import type { Loading } from "../progress.ts";
import type { ItemKind, Plugin } from "../types.ts";
import { type Fields, fieldsOf, isFields, isScalar, isString, listOf, stringsOf, textOf } from "../values.ts";
import { dataFolder, type Install } from "./installs.ts";

/** A plugin with the two places that say what it holds. */
export interface Package extends Install {
  /** The plugin as the setup lists it. */
  plugin: Plugin;
  /** Its `plugin.json`, which may be empty. */
  manifest: Fields;
  /** The file of the manifest, or of the catalogue when there is none. */
  file: string;
}

/** A block of JSON that a plugin declares, and the file that holds it. */
export interface Block {
  /** The file. */
  file: string;
  /** The block. */
  fields: Fields;
}

const COMPONENTS = ["commands", "agents", "skills", "hooks", "outputStyles"];

function optionsOf(loading: Loading, id: string, file: string, declared: Fields, chosen: Fields): Plugin["options"] {
  const options: Plugin["options"] = {};
  for (const key of Object.keys({ ...declared, ...chosen })) {
    const { default: fallback, required, sensitive } = fieldsOf(declared[key]);
    const value = (Object.hasOwn(chosen, key) ? chosen[key] : undefined) ?? fallback;
    if (value !== undefined) options[key] = listOf(value).filter(isScalar).join(",");
    else if (required || sensitive) {
      const cause = `Its option "${key}" has no value${sensitive ? ": Claude Code's secure store is not read" : ""}.`;
      const remedy = `Set pluginConfigs["${id}"].options.${key} in your user settings.`;
      report(loading, "warning", { kind: "plugin", name: id, file, dueTo: "machine" }, cause, remedy);
    }
  }
  return options;
}

/**
 * Reads a plugin's manifest. A bad one costs that plugin.
 *
 * @param config Its entry in the `pluginConfigs` setting.
 */
export function openPackage(loading: Loading, install: Install, config: unknown): Package | undefined {
  const { id, root, entry, catalogue } = install;
  const manifestFile = join(root, ".claude-plugin", "plugin.json");
  loading.visited.push(manifestFile);
  const present = !!kindAt(loading.runtime, manifestFile);
  const manifest = present ? readJson(loading, "plugin", manifestFile, true) : {};
  if (!manifest) return undefined;
  const file = present ? manifestFile : catalogue ?? root;
  const refuse = (cause: string, remedy: string) =>
    report(loading, "error", { kind: "plugin", name: id, file }, cause, remedy);

  const name = textOf(manifest.name) ?? id.slice(0, id.lastIndexOf("@"));
  if (!isSafeName(name)) return refuse("Its name is not a plain name.", "Rename the plugin.");
  if (present && entry.strict === false && COMPONENTS.some((key) => entry[key])) {
    const cause = 'It has a manifest, yet its catalogue entry lists components with "strict": false.';
    return refuse(cause, 'Ask its author to remove "strict" or the manifest.');
  }
  const declared = fieldsOf(manifest.userConfig ?? entry.userConfig);
  const options = optionsOf(loading, id, file, declared, fieldsOf(fieldsOf(config).options));
  const bin = join(root, "bin");
  const plugin: Plugin = { id, name, root, data: dataFolder(loading, id), options };
  if (kindAt(loading.runtime, bin) === "directory") plugin.bin = bin;
  return { ...install, plugin, manifest, file };
}

/** A path that a plugin declares, if it stays inside the plugin and exists. */
export function declaredPath(loading: Loading, { id, root, file }: Package, written: string): string | undefined {
  const path = resolve(root, written);
  const flaw = !isInside(root, path) ? "leaves the plugin" : kindAt(loading.runtime, path) ? "" : "does not exist";
  if (!flaw) return path;
  const remedy = "Update the plugin, or tell its author.";
  return report(loading, "error", { kind: "plugin", name: id, file }, `Its path "${written}" ${flaw}.`, remedy);
}

/** Where a plugin keeps one kind of item. The manifest's paths replace the usual folder; the catalogue's add to it. */
export function componentPaths(loading: Loading, pack: Package, key: string, usual: string): string[] {
  const { manifest, entry, root } = pack;
  // Several plugins that share the marketplace's root each pick their skills from it.
  const replaced = key === "skills" ? entry.skills && /^\.\/?$/.test(textOf(entry.source) ?? "") : manifest[key];
  const declared = [...stringsOf(manifest[key]), ...stringsOf(entry[key])]
    .flatMap((written) => declaredPath(loading, pack, written) ?? []);
  return [...new Set(replaced ? declared : [join(root, usual), ...declared])];
}

/** A plugin's blocks of one kind: the usual file, then each file or inline block of `declared`. */
export function componentBlocks(
  loading: Loading,
  pack: Package,
  kind: ItemKind,
  declared: unknown,
  usual?: string,
): Block[] {
  const paths = listOf(declared).map((item) => isString(item) ? declaredPath(loading, pack, item) : item);
  return [...new Set([usual && join(pack.root, usual), ...paths])].flatMap((item) => {
    if (!isString(item)) return isFields(item) ? { file: pack.file, fields: item } : [];
    if (/\.(mcpb|dxt)$/.test(item)) {
      const remedy = "Unpack it, and add its server to .mcp.json.";
      return report(loading, "error", { kind, file: item, dueTo: "host" }, "MCP bundles are not supported.", remedy) ??
        [];
    }
    if (kind === "hook") loading.watched.push({ file: item });
    else loading.visited.push(item);
    const fields = readJson(loading, kind, item, kind === "hook" || undefined);
    return fields ? { file: item, fields } : [];
  });
}
