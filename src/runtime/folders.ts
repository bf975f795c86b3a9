import { isAbsolute, join } from "node:path";
import type { Runtime } from "./ports.ts";

const XDG = {
  config: ["XDG_CONFIG_HOME", ".config"],
  cache: ["XDG_CACHE_HOME", ".cache"],
  data: ["XDG_DATA_HOME", ".local/share"],
  state: ["XDG_STATE_HOME", ".local/state"],
} as const;

/** An application's XDG folder. OpenCode uses these on every system, so we do too. */
export function xdgFolder(
  { env, home }: Pick<Runtime, "env" | "home">,
  kind: keyof typeof XDG,
  application = "claude-bridge",
): string {
  const [variable, fallback] = XDG[kind];
  const chosen = env[variable];
  return join(chosen && isAbsolute(chosen) ? chosen : join(home, fallback), application);
}
