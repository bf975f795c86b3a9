import type { ToolContext } from "@opencode/plugin/promise/tool";
import { createBridge, type Host, type ProvidedTool } from "../../../bridge/mod.ts";
import type { Folder } from "../../../catalogue/mod.ts";
import type { Fields } from "../../../setup/mod.ts";
import { OPENCODE_2 } from "../../profile.ts";
import { usualShellKind } from "../../tools/translate.ts";
import { callService, type ServiceCall, type ServiceReply } from "../channel.ts";
import type { V2Context, V2Event, V2Result } from "./api.ts";
import { onV2Event } from "./events.ts";
import { createV2Host } from "./host.ts";
import { notify } from "./notices.ts";
import { onEvaluate } from "./permission_checks.ts";
import { onPrompt } from "./prompt_hooks.ts";
import type { Registry } from "./registry.ts";
import { onCompaction, onContext, onGenerate, onIdle, onTitle } from "./request_hooks.ts";
import type { V2_HOOKS } from "./start.ts";
import type { V2 } from "./state.ts";
import { afterV2Tool, beforeShell, beforeV2Tool } from "./tool_hooks.ts";
import { onRetry } from "./turn_model.ts";
import { runCarried } from "./waiting_calls.ts";

/** OpenCode 2's hooks, joined to the bridge. */
export type WiredV2 = Record<typeof V2_HOOKS[number][1], (event: never) => Promise<void> | void> & {
  event(event: V2Event): Promise<void>;
  providedTool(tool: ProvidedTool, input: Fields, context: ToolContext): Promise<V2Result>;
  showStatus(sessionId: string): Promise<void>;
  screenCall(call: ServiceCall): Promise<ServiceReply>;
  reload(): Promise<void>;
  close(): Promise<void>;
};

/** Creates a folder's bridge, and joins each of OpenCode 2's hooks to it. */
export function wireV2(ctx: V2Context, folder: Folder, registry: Registry, show: Host["show"]): WiredV2 {
  const { runtime, loaded, taken } = folder;
  const v2: V2 = {
    get bridge() {
      return bridge;
    },
    profile: OPENCODE_2,
    folder,
    ctx,
    servers: [...loaded.catalogue.servers.keys(), ...taken.servers ?? []],
    shell: usualShellKind(runtime),
    checks: new Map(),
    starting: new Map(),
    idleHook: "untested",
    notes: new Map(),
  };
  const bridge = createBridge({ ...createV2Host(v2, registry), show });
  return {
    prompt: (event) => onPrompt(v2, event),
    context: (event) => onContext(v2, event),
    title: (event) => onTitle(v2, event),
    generate: (event) => onGenerate(v2, event),
    compaction: (event) => onCompaction(v2, event),
    retry: (event) => onRetry(v2, event),
    "experimental.idle": (event) => onIdle(v2, event),
    "execute.before": (event) => beforeV2Tool(v2, event),
    "execute.after": (event) => afterV2Tool(v2, event),
    evaluate: (event) => onEvaluate(v2, event),
    "create.before": (event) => beforeShell(v2, event),
    event: (event) => onV2Event(v2, event),
    providedTool: async (tool, input, context) =>
      await runCarried(v2, context) ?? { content: await bridge.runTool(context.sessionID, tool, input) },
    showStatus: async (id) => notify(v2, id, await bridge.status(id)),
    screenCall: (call) => callService(bridge.screen, call),
    reload: () => bridge.reload(),
    close: () => bridge.close("other"),
  };
}
