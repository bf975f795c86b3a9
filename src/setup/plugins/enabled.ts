import { basename } from "node:path";
import { report } from "../files.ts";
import type { FolderPlugin } from "../items/search.ts";
import type { Loading } from "../progress.ts";
import { permitsMarketplace } from "../settings/managed.ts";
import { merged, type SettingsFile } from "../settings/scopes.ts";
import { fieldsOf, listOf, stringsOf } from "../values.ts";
import { hold } from "../waiting.ts";
import { findInstalls, type Install } from "./installs.ts";
import { openPackage, type Package } from "./manifest.ts";

/** Leaves out each plugin that depends on one that is not there, as Claude Code does. */
function withDependencies(loading: Loading, packages: Package[]): Package[] {
  const nameOf = (id: string) => id.split("@")[0];
  const present = new Set(packages.map(({ id }) => nameOf(id)));
  const kept = packages.filter(({ id, file, manifest, entry }) => {
    const needed = listOf(manifest.dependencies ?? entry.dependencies).map((item) => fieldsOf(item).name ?? item);
    const absent = stringsOf(needed).find((other) => !present.has(nameOf(other)));
    if (!absent) return true;
    const cause = `It depends on the plugin "${absent}", which is not enabled, so it is skipped.`;
    report(
      loading,
      "error",
      { kind: "plugin", name: id, file, dueTo: "machine" },
      cause,
      `Run in Claude Code: /plugin install ${absent}`,
    );
  });
  return kept.length < packages.length ? withDependencies(loading, kept) : kept;
}

/** Opens the plugins that the settings enable, and those that lie in a skills folder and are not switched off. */
export function enabledPackages(loading: Loading, files: SettingsFile[], inFolders: FolderPlugin[]): Package[] {
  const switches = merged(files, "enabledPlugins");
  const loose = inFolders.flatMap(({ root, trusted }): Install | [] => {
    const id = `${basename(root)}@skills-dir`;
    const subject = { kind: "plugin", name: id, file: root } as const;
    if (switches[id] === false) {
      return report(loading, "info", subject, "It is switched off in enabledPlugins.", "Remove that entry.") ?? [];
    }
    if (!permitsMarketplace(files, { source: "skills-dir" })) {
      const cause = "Your organisation does not allow plugins in a skills folder.";
      return report(loading, "error", subject, cause, "Ask your administrator.") ?? [];
    }
    return trusted ? { id, root, entry: {} } : hold(loading, { ...subject, effect: "loads the plugin" }) ?? [];
  });
  // A repository may not choose the values that a plugin's servers and hooks run with.
  const configs = merged(files.filter(({ scope }) => scope === "user" || scope === "managed"), "pluginConfigs");
  const packages = [...findInstalls(loading, files), ...loose]
    .flatMap((install) => openPackage(loading, install, configs[install.id]) ?? []);
  return withDependencies(loading, packages);
}
