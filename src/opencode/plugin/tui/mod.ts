/**
 * The part of the plugin that runs in OpenCode's terminal UI: the status line, what hooks are doing, the choice of
 * trust, and the `/claude-bridge` panel.
 *
 * It only draws. The bridge, on the other side of `../channel.ts`, reads the files and runs the commands.
 * `opencode1.ts` and `opencode2.ts` give each version the shape in `ui.ts`, on which `screen.ts` does the rest.
 *
 * @module
 */
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import type { Plugin } from "@opencode/plugin/tui";
import { loadCanvas } from "./canvas.ts";
import { openCode1Ui } from "./opencode1.ts";
import { openCode2Ui } from "./opencode2.ts";
import { startScreen } from "./screen.ts";

/** A terminal plugin as both OpenCodes load it from a default export. */
export interface TerminalPlugin {
  /** Tells it from other plugins. */
  id: string;
  /** OpenCode 1's entry. */
  tui(api: unknown): Promise<void>;
  /** OpenCode 2's entry. Gives the function that undoes it. */
  setup(context: unknown): Promise<() => void>;
}

/** The terminal part. */
const plugin: TerminalPlugin = {
  id: "claude-bridge",
  async tui(given) {
    const api = given as TuiPluginApi;
    api.lifecycle.onDispose(startScreen(openCode1Ui(api, await loadCanvas())));
  },
  setup: async (context) => startScreen(openCode2Ui(context as Plugin.Context, await loadCanvas())),
};
export default plugin;
