/**
 * Makes a Claude Code setup work in OpenCode 1 and 2, unedited.
 *
 * The default export is the plugin with no options. {@linkcode createClaudeBridge} makes one with options, and
 * {@linkcode loadSetup} and {@linkcode fireHooks} are the loader and the hooks runtime by themselves.
 *
 * @module
 */
import { createPlugin, type OpenCodePlugin } from "./src/opencode/plugin/mod.ts";

export type { BridgeOptions } from "./src/catalogue/mod.ts";
export {
  type ClaudeBridge,
  createClaudeBridge,
  createRepositoryHooks,
  type OpenCodePlugin,
} from "./src/opencode/plugin/mod.ts";
export {
  fireHooks,
  type FireOptions,
  type Firing,
  type HookContext,
  type HookRun,
  type ModelQuestion,
  type Payload,
  type Verdict,
} from "./src/hooks/start.ts";
export type * from "./src/runtime/ports.ts";
export { createRuntime } from "./src/runtime/start.ts";
export { type Effort, HOOK_EVENTS, type HookEvent } from "./src/claude/mod.ts";
export { loadSetup } from "./src/setup/start.ts";
export type * from "./src/setup/types.ts";

/**
 * The plugin that needs no options. It takes those of its entry in OpenCode's config.
 *
 * @example A file in `.opencode/plugins/`
 * ```ts
 * export { default } from "@scope/claude-bridge";
 * ```
 */
const plugin: OpenCodePlugin = createPlugin("claude-bridge", {});
export default plugin;
