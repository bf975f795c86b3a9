import { dirname, join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { type Folder, openFolder, optionsOf, type Registration, type Taken } from "../../catalogue/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";
import {
  entriesIfAny,
  findPlaces,
  loadSetup,
  type Places,
  type Reader,
  readText,
  type Setup,
} from "../../setup/mod.ts";
import { bothNumbers, configFolders, searchedFolders } from "../config_folders.ts";
import type { OpenCodeProfile } from "../profile.ts";
import { takenNames } from "../taken.ts";
import { allConfigs, type ConfigFile, EITHER_LAYOUT, terminalConfigs } from "./config.ts";
import { isBridge, pluginEntries } from "./entries.ts";

/** One way in which OpenCode loads the bridge. */
export interface Registered {
  /** The config or the plugin file. */
  file: string;
  /** Whether the repository supplies it. */
  project: boolean;
  registration: Registration;
  /** The file or folder that a config names. */
  path?: string;
  /** Set when the options are in code, which is never run to find them. */
  inCode?: boolean;
}

/** What OpenCode's own files say about a folder. */
export interface Survey {
  places: Places;
  configs: ConfigFile[];
  registered: Registered[];
  taken: Taken;
}

const quiet = (runtime: Runtime): Reader => ({ runtime, diagnostics: [] });

function registeredInCode(runtime: Runtime, file: string, project: boolean): Registered[] {
  const text = /\.[jt]s$/.test(file) && readText(quiet(runtime), { kind: "settings", file }) || "";
  if (text.includes("createRepositoryHooks(")) return [{ file, project, registration: "repository" }];
  const inCode = text.includes("createClaudeBridge(") || text.includes(`"${manifest.name}"`);
  return inCode ? [{ file, project, registration: {}, inCode }] : [];
}

/** The files in a config folder's plugin folders that load the bridge. */
export function pluginFiles(runtime: Runtime, folder: string, project: boolean): Registered[] {
  return bothNumbers("plugin").map((name) => join(folder, name)).flatMap((place) =>
    entriesIfAny(quiet(runtime), "settings", place)
      .flatMap(({ name }) => registeredInCode(runtime, join(place, name), project))
  );
}

/** Reads OpenCode's own files, and runs none of them. Without a profile, it finds the plugins of either version. */
export function surveyOpenCode(runtime: Runtime, directory: string, profile?: OpenCodeProfile): Survey {
  const layout = profile?.config ?? EITHER_LAYOUT;
  const places = findPlaces(runtime, directory);
  const configs = allConfigs(runtime, places, layout);
  const named = configs.flatMap((config) =>
    pluginEntries(config, layout).flatMap((entry): Registered[] => {
      const { path, options: registration } = entry;
      if (isBridge(runtime, entry)) return [{ file: config.file, project: config.project, registration, path }];
      return path ? registeredInCode(runtime, path, config.project) : [];
    })
  );
  const files = configFolders(runtime, places, layout)
    .flatMap((folder) => pluginFiles(runtime, folder, places.folders.includes(dirname(folder))));
  return {
    places,
    configs,
    registered: [...named, ...files],
    taken: takenNames(runtime, directory, { config: layout }, configs.map(({ values }) => values)),
  };
}

/** Whether OpenCode would load the bridge's terminal part along with the bridge. */
export function loadsTerminalPart(runtime: Runtime, { places }: Survey, { config: layout }: OpenCodeProfile): boolean {
  const folders = [...configFolders(runtime, places, layout), ...searchedFolders(places, layout)];
  return layout.findsTerminalParts ||
    terminalConfigs(runtime, folders, false).flatMap((config) => pluginEntries(config, layout)).some((entry) =>
      isBridge(runtime, entry)
    );
}

/** Whether the user trusts a folder, whatever its own files say. */
export const trustOf = (runtime: Runtime, { project }: Places): Pick<Setup, "trusted" | "trustedBy"> =>
  loadSetup(runtime, project, { sources: [] });

/** Loads what the plugin loads under these registrations. With none, it loads what an install would. */
export function loadAs(runtime: Runtime, { places, taken }: Survey, registered: Registered[]): Folder {
  const registrations = registered.length > 0 ? registered.map(({ registration }) => registration) : [{}];
  const folder = openFolder({ runtime, directory: places.project, registrations, taken });
  if (optionsOf(registrations).length === 0) {
    // A converted plugin loads as if the folder were trusted, which says nothing of the user's own choice.
    const { trusted, trustedBy } = trustOf(runtime, places);
    Object.assign(folder.loaded.setup, { trusted, trustedBy });
  }
  return folder;
}
