import { createCatalogue, isCompanion, type Taken } from "../../catalogue/catalogue.ts";
import type { BridgeOptions, Registration } from "../../catalogue/options.ts";
import { loadRegistered, optionsOf } from "../../catalogue/registrations.ts";
import type { Loaded } from "../../catalogue/catalogue.ts";
import type { Runtime } from "../../runtime/ports.ts";

/** One project folder in one OpenCode. */
export interface Folder {
  runtime: Runtime;
  directory: string;
  /** Every copy of the plugin that has been loaded for it. */
  registrations: Registration[];
  /** What the user has defined in OpenCode itself. */
  taken: Taken;
}

/**
 * Shares a value among all copies of the plugin in this process, which may be separate modules.
 * The first copy to start for a folder serves it, and later ones only add their registration.
 */
export function shared<T>(name: string, create: () => T): T {
  return (globalThis as Record<symbol, T | undefined>)[Symbol.for(`claude-bridge ${name}`)] ??= create();
}

/** The options of a folder's bridge. A converted plugin by itself brings no memory files. */
export function folderOptions({ registrations }: Folder): BridgeOptions {
  const all = optionsOf(registrations);
  return { ...Object.assign({}, ...all), memory: all.some(({ memory }) => memory !== false) };
}

/** Reads a folder's setup, and names its items. */
export function loadFolder({ runtime, directory, registrations, taken }: Folder, subfolders?: string[]): Loaded {
  const setup = loadRegistered(runtime, directory, registrations, { subfolders });
  if (runtime.env.CLAUDE_BRIDGE_COMPANION) {
    // A read-only consultation can use no server, so it waits for none unless a guard needs one.
    const isUsed = runtime.env.CLAUDE_BRIDGE_COMPANION_WRITE ||
      setup.hooks.some(({ handler }) => handler.type === "mcp_tool");
    setup.servers = setup.servers.filter((server) => isUsed && !isCompanion(server));
  }
  return { setup, catalogue: createCatalogue(setup, taken) };
}

/** Logs what went wrong in loading, and the names that were taken. */
export function logLoading({ log }: Runtime, { setup, catalogue }: Loaded): void {
  for (const { severity, file, line, cause, remedy } of setup.diagnostics) {
    log(severity === "info" ? "debug" : "warn", `${file}${line ? `:${line}` : ""}: ${cause} ${remedy}`);
  }
  for (const { item, name } of catalogue.clashes) {
    const outcome = !name ? "is left out" : name === item.name ? "replaces it" : `is registered as "${name}"`;
    log(name === item.name ? "warn" : "info", `OpenCode already has "${item.name}", so ${item.file} ${outcome}.`);
  }
}
