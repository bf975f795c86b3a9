import type { Runtime } from "../runtime/mod.ts";
import type { Running } from "../setup/mod.ts";
import { createCatalogue, isCompanion, type Loaded, type Taken } from "./catalogue.ts";
import { type BridgeOptions, loadRegistered, optionsOf, type Registration } from "./registrations.ts";

/** What decides a folder's setup. */
export interface FolderInputs {
  runtime: Runtime;
  directory: string;
  /** Every copy of the plugin that has been loaded for it. */
  registrations: Registration[];
  /** What the user has defined in OpenCode itself. */
  taken: Taken;
  /** What the sessions so far have brought into play. */
  running: Required<Running>;
}

/** One project folder in one OpenCode. */
export interface Folder extends FolderInputs {
  /** Its setup as the host last got it. */
  loaded: Loaded;
  /** When its files were first read. */
  loadedAt: number;
}

/** The options of a folder's bridge. A converted plugin by itself brings no memory files. */
export function folderOptions({ registrations }: FolderInputs): BridgeOptions {
  const all = optionsOf(registrations);
  return { ...Object.assign({}, ...all), memory: all.some(({ memory }) => memory !== false) };
}

/** Reads a folder's setup, and names its items. */
export function loadFolder({ runtime, directory, registrations, taken, running }: FolderInputs): Loaded {
  const setup = loadRegistered(runtime, directory, registrations, running);
  if (runtime.env.CLAUDE_BRIDGE_COMPANION) {
    // A read-only consultation can use no server, so it waits for none unless a guard needs one.
    const isUsed = runtime.env.CLAUDE_BRIDGE_COMPANION_WRITE ||
      setup.hooks.some(({ handler }) => handler.type === "mcp_tool");
    setup.servers = setup.servers.filter((server) => isUsed && !isCompanion(server));
  }
  return { setup, catalogue: createCatalogue(setup, taken) };
}

/** Reads a folder for the first time. */
export function openFolder(given: Omit<FolderInputs, "running">): Folder {
  const inputs = { ...given, running: { subfolders: [], settingsTexts: new Map() } };
  const loadedAt = given.runtime.now();
  return { ...inputs, loadedAt, loaded: loadFolder(inputs) };
}
