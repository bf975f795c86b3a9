import type { Registration } from "../../catalogue/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";

// The plugin may be loaded more than once for a folder, even as separate modules. The first copy to start serves the
// folder, and later ones only add their registration.

/** A value that all copies of the plugin in this process share. */
export function sharedByCopies<T>(name: string, create: () => T): T {
  return (globalThis as Record<symbol, T | undefined>)[Symbol.for(`claude-bridge ${name}`)] ??= create();
}

/** One copy of the plugin: its options, and the ports that it was given in place of the system's. */
export interface PluginCopy {
  registration: Registration;
  adapters: Partial<Runtime>;
}

/** Says, in both copies' logs, that a later copy's ports cannot be used. */
export function reportUnusedAdapters({ adapters }: PluginCopy, serving: Runtime): void {
  const unused = Object.entries(adapters).filter(([name, port]) => serving[name as keyof Runtime] !== port);
  if (unused.length === 0) return;
  const names = unused.map(([name]) => name).join(", ");
  const message =
    `An earlier registration serves this folder, so these adapters of a later one are not used: ${names}. ` +
    "Pass them to the registration that OpenCode loads first.";
  for (const log of new Set([serving.log, adapters.log])) log?.("warn", message);
}

/**
 * Tells the companion that started this OpenCode, if one did, that its model's reads are guarded. OpenCode's own list
 * of plugins cannot tell it that, since an older copy with the same id may have taken this one's place.
 */
export function confirmToCompanion({ env, fs }: Runtime): void {
  if (env.CLAUDE_BRIDGE_COMPANION_RECEIPT) fs.writeText(env.CLAUDE_BRIDGE_COMPANION_RECEIPT, "");
}
