import { createPolicy } from "../permissions/mod.ts";
import type { WatchedFile } from "../setup/types.ts";
import { fire, unawaited } from "./fire.ts";
import { endSession, removeOldFiles, watchNamedFiles } from "./lifecycle.ts";
import { tellOnce, tellProblems } from "./notifications.ts";
import type { Bridge, Loaded } from "./state.ts";

/** How long an exiting OpenCode waits for hooks that nobody else waits for. */
const EXIT_WAIT_MS = 1500;

/** Puts edited settings or a new trust record in force, unless a ConfigChange hook objects. */
async function reload(bridge: Bridge, { file, source }: WatchedFile): Promise<void> {
  const conversations = [...bridge.sessions.values()].filter(({ parent, started }) => started && !parent);
  for (const session of source ? conversations : []) {
    const { block } = await fire(bridge, session, "ConfigChange", { source, file_path: file });
    if (block !== undefined && source !== "policy_settings") return bridge.host.notify(session.id, block);
  }
  const { servers } = bridge.catalogue;
  adoptSetup(bridge, bridge.load());

  const added = [...bridge.catalogue.servers.keys()].filter((name) => !servers.has(name));
  for (const session of conversations) {
    watchNamedFiles(bridge, session);
    tellProblems(bridge, session);
    if (added.length > 0) {
      tellOnce(bridge, session, `Restart OpenCode to start these MCP servers: ${added.join(", ")}.`);
    }
  }
}

function watchSetup(bridge: Bridge): void {
  const { watchers } = bridge;
  for (const watched of bridge.setup.watched) {
    if (watchers.has(watched.file)) continue;
    watchers.set(watched.file, bridge.runtime.fs.watch(watched.file, () => unawaited(bridge, reload(bridge, watched))));
  }
}

/** Puts another setup in force. */
export function adoptSetup(bridge: Bridge, { setup, catalogue }: Loaded): void {
  Object.assign(bridge, { setup, catalogue, policy: createPolicy(bridge.runtime, setup.permissions, setup.places) });
  watchSetup(bridge);
}

/** Creates the bridge of one folder, and starts to follow its settings files. */
export function createBridge(parts: Pick<Bridge, "runtime" | "host" | "options" | "load">, loaded: Loaded): Bridge {
  const bridge: Bridge = {
    ...parts,
    ...loaded,
    policy: createPolicy(parts.runtime, loaded.setup.permissions, loaded.setup.places),
    sessions: new Map(),
    told: new Set(),
    recentRuns: [],
    unawaited: new Set(),
    watchers: new Map(),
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
