import { policyOf } from "../../permissions/mod.ts";
import type { WatchedFile } from "../../setup/types.ts";
import { fire, unawaited } from "../guards/fire.ts";
import { watchNamedFiles } from "../moments/lifecycle.ts";
import { tellProblems } from "../moments/notifications.ts";
import type { Bridge } from "../state.ts";

/** Reads the files again, and puts what they say in force. */
export async function reload(bridge: Bridge): Promise<void> {
  const { setup, catalogue } = await bridge.load([...bridge.subfolders]);
  Object.assign(bridge, { setup, catalogue, policy: policyOf(bridge.runtime, setup) });
  watchSetup(bridge);
}

/** Follows an edit to the settings or a new trust record, unless a ConfigChange hook objects. */
async function onChange(bridge: Bridge, { file, source }: WatchedFile): Promise<void> {
  const conversations = [...bridge.sessions.values()].filter(({ parent, started }) => started && !parent);
  for (const session of source ? conversations : []) {
    const { block } = await fire(bridge, session, "ConfigChange", { source, file_path: file });
    if (block !== undefined && source !== "policy_settings") return bridge.host.notify(session.id, block);
  }
  const before = bridge.catalogue;
  await reload(bridge);

  // OpenCode 1 takes these from a plugin only when it starts.
  const added = (["servers", "agents", "commands"] as const)
    .filter((kind) =>
      bridge.host.version === 1 && [...bridge.catalogue[kind].keys()].some((name) => !before[kind].has(name))
    );
  if (added.length > 0) bridge.restartFor = added.join(" and ");
  for (const session of conversations) {
    watchNamedFiles(bridge, session);
    tellProblems(bridge, session);
  }
}

/** Watches the files that the setup was read from. */
export function watchSetup(bridge: Bridge): void {
  const { watchers, runtime } = bridge;
  for (const watched of bridge.setup.watched) {
    if (watchers.has(watched.file)) continue;
    watchers.set(watched.file, runtime.fs.watch(watched.file, () => unawaited(bridge, onChange(bridge, watched))));
  }
}
