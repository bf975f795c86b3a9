import type { SetupOptions } from "../setup/types.ts";

/** Options of the bridge. With none, everything that Claude Code would load is found. */
export interface BridgeOptions extends SetupOptions {
  /** `false` switches CLAUDE.md, rules and output styles off. */
  memory?: boolean;
  /** The `provider/model` that an alias or a model id stands for, such as `{ haiku: "openai/gpt-5-mini" }`. */
  models?: Record<string, string>;
  /** Where OpenCode 1's skill files are kept. Default `$XDG_CACHE_HOME/claude-bridge/skills`. */
  cacheRoot?: string;
}

/** One registration of the plugin. `repository` is a converted plugin: the project's own hooks and nothing else. */
export type Registration = BridgeOptions | "repository";
