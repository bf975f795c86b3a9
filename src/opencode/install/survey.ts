import { join } from "node:path";
import manifest from "../../../deno.json" with { type: "json" };
import { createCatalogue, type Taken } from "../../catalogue/catalogue.ts";
import type { Registration } from "../../catalogue/options.ts";
import { loadRegistered, optionsOf } from "../../catalogue/registrations.ts";
import type { Loaded } from "../../catalogue/catalogue.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { kindAt, type Reader, readText } from "../../setup/files.ts";
import { loadSetup } from "../../setup/load.ts";
import { findPlaces } from "../../setup/places.ts";
import type { Places, Setup } from "../../setup/types.ts";
import { fieldsOf } from "../../setup/values.ts";
import { entriesIfAny, locate, markdownFiles, type Search } from "../../setup/walk.ts";
import { allConfigs, type Config, projectFolders, userFolders } from "./config.ts";
import { entriesOf, isBridge } from "./entries.ts";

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
  configs: Config[];
  registered: Registered[];
  taken: Taken;
}

const quiet = (runtime: Runtime): Reader => ({ runtime, diagnostics: [] });
const bothSpellings = (folder: string, noun: string) => [join(folder, noun), join(folder, `${noun}s`)];

function registeredInCode(runtime: Runtime, file: string, project: boolean): Registered[] {
  const text = /\.[jt]s$/.test(file) && readText(quiet(runtime), { kind: "settings", file }) || "";
  if (text.includes("createRepositoryHooks(")) return [{ file, project, registration: "repository" }];
  const inCode = text.includes("createClaudeBridge(") || text.includes(`"${manifest.name}"`);
  return inCode ? [{ file, project, registration: {}, inCode }] : [];
}

/** The files in a config folder's plugin folders that load the bridge. */
export function pluginFiles(runtime: Runtime, folder: string, project: boolean): Registered[] {
  return bothSpellings(folder, "plugin").flatMap((place) =>
    entriesIfAny(quiet(runtime), "settings", place)
      .flatMap(({ name }) => registeredInCode(runtime, join(place, name), project))
  );
}

/** The names that a running OpenCode would report as the user's own. */
function takenNames(runtime: Runtime, configs: Config[], folders: string[]): Taken {
  const search: Search = { reader: quiet(runtime), kind: "settings", mayFollow: () => true };
  const places = (noun: string) => folders.flatMap((folder) => bothSpellings(folder, noun));
  const defined = (noun: string) =>
    new Set([
      ...configs.flatMap(({ values }) => Object.keys({ ...fieldsOf(values[noun]), ...fieldsOf(values[`${noun}s`]) })),
      ...places(noun).flatMap((place) => markdownFiles(search, locate(search, place)))
        .map(({ names }) => names.join("/").slice(0, -".md".length)),
    ]);
  // A link there usually leads back to one of Claude's skills.
  const skills = places("skill").filter((place) => kindAt(runtime, place) && !runtime.fs.readLink(place))
    .flatMap((place) => entriesIfAny(search.reader, "skill", place)).filter(({ kind }) => kind === "directory");
  const servers = configs.map(({ values }) => fieldsOf(values.mcp))
    .flatMap(({ servers, ...others }) => Object.keys({ ...others, ...fieldsOf(servers) }));
  return {
    agents: defined("agent"),
    commands: defined("command"),
    skills: new Set(skills.map(({ name }) => name)),
    servers: new Set(servers),
  };
}

/** Reads OpenCode's own files, and runs none of them. Without a version, it reads those of either. */
export function surveyOpenCode(runtime: Runtime, directory: string, version?: 1 | 2): Survey {
  const places = findPlaces(runtime, directory);
  const configs = allConfigs(runtime, places, version);
  const [user, project] = [userFolders(runtime, version), projectFolders(places)];
  const named = configs.flatMap((config) =>
    entriesOf(config, version).flatMap((entry): Registered[] => {
      const { path, options: registration } = entry;
      if (isBridge(runtime, entry)) return [{ file: config.file, project: config.project, registration, path }];
      return path ? registeredInCode(runtime, path, config.project) : [];
    })
  );
  const files = [...user, ...project].flatMap((folder) => pluginFiles(runtime, folder, project.includes(folder)));
  return {
    places,
    configs,
    registered: [...named, ...files],
    taken: takenNames(runtime, configs, [...user, ...project]),
  };
}

/** Whether the user trusts a folder, whatever its own files say. */
export const trustOf = (runtime: Runtime, { project }: Places): Pick<Setup, "trusted" | "trustedBy"> =>
  loadSetup(runtime, project, { sources: [] });

/** Loads what the plugin loads under these registrations. With none, it loads what an install would. */
export function loadAs(runtime: Runtime, { places, taken }: Survey, registered: Registered[]): Loaded {
  const registrations = registered.length > 0 ? registered.map(({ registration }) => registration) : [{}];
  const setup = loadRegistered(runtime, places.project, registrations);
  if (optionsOf(registrations).length === 0) {
    // A converted plugin loads as if the folder were trusted, which says nothing of the user's own choice.
    const { trusted, trustedBy } = trustOf(runtime, places);
    Object.assign(setup, { trusted, trustedBy });
  }
  return { setup, catalogue: createCatalogue(setup, taken) };
}
