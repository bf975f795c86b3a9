import type { BridgeOptions, Registration } from "../../catalogue/mod.ts";
import type { Runtime } from "../../runtime/mod.ts";
import { shortHash } from "../../text/start.ts";
import type { PluginCopy } from "./copies.ts";
import { startV1 } from "./v1/start.ts";

/** A plugin as both OpenCodes load it from a default export. */
export interface OpenCodePlugin {
  /** Tells it from other plugins. */
  id: string;
  /** OpenCode 1's entry. */
  server(input: unknown, options?: BridgeOptions): Promise<object>;
  /** OpenCode 2's entry. */
  setup(context: unknown): Promise<(() => Promise<void>) | undefined>;
}

/** An OpenCode 1 plugin function. Its `plugin` is the default export that serves both versions. */
export interface ClaudeBridge {
  /** OpenCode 1 calls this for a named export. */
  (input: unknown, options?: BridgeOptions): Promise<object>;
  /** The same bridge in the form that OpenCode 2 needs. */
  plugin: OpenCodePlugin;
}

/** A plugin for one registration. Options from OpenCode's config entry go on top of its own. */
export function createPlugin(id: string, registration: Registration, adapters: Partial<Runtime> = {}): OpenCodePlugin {
  const copy = (options?: BridgeOptions): PluginCopy => (
    { registration: registration === "repository" ? registration : { ...registration, ...options }, adapters }
  );
  return {
    id,
    server: (input, options) => startV1(input as Parameters<typeof startV1>[0], copy(options)),
    async setup(context) {
      const v2 = context as import("@opencode/plugin").Plugin.Context;
      // OpenCode 1 calls this too, with a context that can do nothing.
      if (!v2.tool?.hook) return undefined;
      return (await import("./v2/start.ts")).startV2(v2, copy(v2.options));
    },
  };
}

/**
 * Creates the plugin with options.
 *
 * @example A file in `.opencode/plugins/`
 * ```ts
 * import { createClaudeBridge } from "@scope/claude-bridge";
 *
 * const bridge = createClaudeBridge({ sources: [{ dir: ".claude" }] });
 * export const MyBridge = bridge; // OpenCode 1
 * export default bridge.plugin; // OpenCode 1 and 2
 * ```
 *
 * @param adapters Ports to use in place of the system's.
 */
export function createClaudeBridge(options: BridgeOptions = {}, adapters: Partial<Runtime> = {}): ClaudeBridge {
  // OpenCode 2 drops a plugin whose id it has already seen.
  const plugin = createPlugin(`claude-bridge-${shortHash(JSON.stringify(options))}`, options, adapters);
  return Object.assign((input: unknown, more?: BridgeOptions) => plugin.server(input, more), { plugin });
}

/**
 * The plugin that `claude-bridge convert` writes: the repository's own hooks, and nothing else of the setup.
 *
 * @example A file in `.opencode/plugins/`
 * ```ts
 * import { createRepositoryHooks } from "@scope/claude-bridge";
 *
 * export default createRepositoryHooks();
 * ```
 */
export function createRepositoryHooks(): OpenCodePlugin {
  return createPlugin("claude-bridge-repository-hooks", "repository");
}
