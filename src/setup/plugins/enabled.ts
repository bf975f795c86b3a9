import { basename } from "node:path";
import { report } from "../files.ts";
import type { FolderPlugin } from "../items/search.ts";
import { hold, type Loading } from "../loading.ts";
import { merged, type SettingsFile } from "../settings/files.ts";
import { findInstalls, type Install } from "./installs.ts";
import { openPackage, type Package } from "./manifest.ts";

/** Opens the plugins that the settings enable, and those that lie in a skills folder and are not switched off. */
export function enabledPackages(loading: Loading, files: SettingsFile[], inFolders: FolderPlugin[]): Package[] {
  const switches = merged(files, "enabledPlugins");
  const loose = inFolders.flatMap(({ root, trusted }): Install | [] => {
    const id = `${basename(root)}@skills-dir`;
    const subject = { kind: "plugin", name: id, file: root } as const;
    if (switches[id] === false) {
      return report(loading, "info", subject, "It is switched off in enabledPlugins.", "Remove that entry.") ?? [];
    }
    return trusted ? { id, root, entry: {} } : hold(loading, { ...subject, effect: "loads the plugin" }) ?? [];
  });
  // A repository may not choose the values that a plugin's servers and hooks run with.
  const configs = merged(files.filter(({ scope }) => scope === "user" || scope === "managed"), "pluginConfigs");
  return [...findInstalls(loading, files), ...loose]
    .flatMap((install) => openPackage(loading, install, configs[install.id]) ?? []);
}
