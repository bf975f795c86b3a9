import { policyOf } from "../permissions/mod.ts";
import { unawaited } from "./guards/fire.ts";
import { watchSetup } from "./loading/reload.ts";
import { endSession, removeOldFiles } from "./moments/lifecycle.ts";
import type { Loaded } from "../catalogue/catalogue.ts";
import type { Bridge } from "./state.ts";

/** How long an exiting OpenCode waits for hooks that nobody else waits for. */
const EXIT_WAIT_MS = 1500;

/** Creates the bridge of one folder, and starts to follow its settings files. */
export function createBridge(parts: Pick<Bridge, "runtime" | "host" | "options" | "load">, loaded: Loaded): Bridge {
  const bridge: Bridge = {
    ...parts,
    ...loaded,
    policy: policyOf(parts.runtime, loaded.setup),
    sessions: new Map(),
    told: new Set(),
    recentRuns: [],
    unawaited: new Set(),
    watchers: new Map(),
    subfolders: new Set(),
  };
  watchSetup(bridge);
  unawaited(bridge, Promise.resolve(bridge.runtime).then(removeOldFiles));
  return bridge;
}

/** The moment when OpenCode exits or unloads the folder. */
export async function closeBridge(bridge: Bridge, reason: string): Promise<void> {
  for (const stop of bridge.watchers.values()) stop();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const patience = new Promise((resolve) => timer = setTimeout(resolve, EXIT_WAIT_MS));
  const roots = [...bridge.sessions.values()].filter(({ parent }) => !parent);
  await Promise.race([Promise.all(bridge.unawaited), patience]);
  clearTimeout(timer);
  await Promise.allSettled(roots.map((session) => endSession(bridge, session, reason)));
}
