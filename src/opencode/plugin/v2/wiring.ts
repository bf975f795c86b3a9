import { closeBridge, createBridge } from "../../../bridge/bridge.ts";
import { reload } from "../../../bridge/loading/reload.ts";
import { openSession } from "../../../bridge/sessions.ts";
import { sessionRunning, shellEnv } from "../../../bridge/shell_env.ts";
import { type Folder, folderOptions } from "../folder.ts";
import type { Context, Event } from "./api.ts";
import { onEvent } from "./events.ts";
import { createHost } from "./host.ts";
import { onPrompt } from "./prompt_hook.ts";
import type { Registry } from "./registry.ts";
import { onCompaction, onContext, onGenerate, onIdle, onTitle } from "./request_hooks.ts";
import type { LAZY_HOOKS } from "./start.ts";
import type { V2 } from "./state.ts";
import { onEvaluate, onToolAfter, onToolBefore } from "./tool_hooks.ts";

/** OpenCode 2's hooks, joined to the bridge. */
export type Wired = Record<typeof LAZY_HOOKS[number][1], (event: never) => Promise<void> | void> & {
  event(event: Event): Promise<void>;
  showStatus(sessionId: string): Promise<void>;
  reload(): Promise<void>;
  close(): Promise<void>;
};

/** Creates a folder's bridge, and joins each of OpenCode 2's hooks to it. */
export function wireV2(ctx: Context, folder: Folder, registry: Registry): Wired {
  const loaded = registry.loaded();
  const servers = [...loaded.catalogue.servers.keys(), ...folder.taken.servers ?? []];
  const v2 = { ctx, servers, checks: new Map(), notes: new WeakMap() } as unknown as V2;
  const bridge = v2.bridge = createBridge(
    { runtime: folder.runtime, host: createHost(v2), options: folderOptions(folder), load: registry.reload },
    loaded,
  );
  return {
    prompt: (event) => onPrompt(v2, event),
    context: (event) => onContext(v2, event),
    title: (event) => onTitle(v2, event),
    generate: (event) => onGenerate(v2, event),
    compaction: (event) => onCompaction(v2, event),
    "experimental.idle": (event) => onIdle(v2, event),
    "execute.before": (event) => onToolBefore(v2, event),
    "execute.after": (event) => onToolAfter(v2, event),
    evaluate: (event) => onEvaluate(v2, event),
    async "create.before"({ command, env }: { command: string; env: Record<string, string | undefined> }) {
      Object.assign(env, await shellEnv(bridge, sessionRunning(bridge, command), env));
    },
    event: (event) => onEvent(v2, event),
    async showStatus(id) {
      await openSession(bridge, id);
      bridge.host.notify(id, await bridge.host.status());
    },
    reload: () => reload(bridge),
    close: () => closeBridge(bridge, "other"),
  };
}
