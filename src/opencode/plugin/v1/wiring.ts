import type { ToolContext } from "@opencode-ai/plugin";
import { createBridge, type ProvidedTool } from "../../../bridge/mod.ts";
import type { Folder } from "../../../catalogue/mod.ts";
import type { Fields } from "../../../setup/mod.ts";
import { OPENCODE_1 } from "../../profile.ts";
import { shellKind, usualShellKind } from "../../tools/translate.ts";
import type { ArgumentsOf, Client, Config } from "./api.ts";
import { askTool } from "./dialog.ts";
import { onV1Event } from "./events.ts";
import { createGhost } from "./ghost.ts";
import { createV1Host } from "./host.ts";
import { onCommand, onMessage } from "./prompt_hooks.ts";
import { onCompacting, onMessages, onSystem } from "./request_hooks.ts";
import { answerScreen } from "./screen_calls.ts";
import { acceptLateCalls } from "./server_calls.ts";
import type { ServerStart } from "./server_start.ts";
import { skillTool } from "./skills.ts";
import type { V1_HOOKS } from "./start.ts";
import type { V1 } from "./state.ts";
import { createToaster } from "./toasts.ts";
import { afterV1Tool, beforeV1Tool } from "./tool_hooks.ts";
import { followToolLists } from "./tool_list.ts";

/** OpenCode 1's hooks and our own tools, joined to the bridge. */
export type WiredV1 =
  & { [Name in typeof V1_HOOKS[number] | "event" | "dispose"]: (...args: ArgumentsOf<Name>) => Promise<void> | void }
  & Record<"askTool" | "skillTool" | "screenCall", (args: never, context: never) => Promise<unknown>>
  & { providedTool(tool: ProvidedTool, input: Fields, context: ToolContext): Promise<string> };

/** Creates a folder's bridge, and joins each of OpenCode 1's hooks to it. */
export function wireV1(client: Client, folder: Folder, config: Config, servers?: ServerStart): WiredV1 {
  const { runtime, loaded: { catalogue } } = folder;
  const ghost = createGhost(client, runtime);
  const headless = runtime.args.includes("run");
  const v1: V1 = {
    get bridge() {
      return bridge;
    },
    profile: OPENCODE_1,
    folder,
    client,
    config,
    ghost,
    headless,
    notify: headless ? (text) => runtime.printError(`claude-bridge: ${text}`) : createToaster(client, runtime),
    dialogs: new Map(),
    servers: Object.keys(config.mcp ?? {}),
    shell: config.shell ? shellKind(config.shell) : usualShellKind(runtime),
    approved: [],
    offered: new Map(),
    registeredPrompts: new Map([...catalogue.agents].map(([name, { prompt }]) => [name, prompt])),
    starting: servers?.starting ?? new Map(),
    notes: new Map(),
  };
  const bridge = createBridge(createV1Host(v1));
  const leaveToolLists = followToolLists(v1, (start) => acceptLateCalls(v1, start));
  const unlessGhost = <Rest extends unknown[], Input extends { sessionID?: string }>(
    hook: (v1: V1, input: Input, ...rest: Rest) => Promise<void>,
  ) =>
  (input: Input, ...rest: Rest) => ghost.sessions.has(input.sessionID ?? "") ? undefined : hook(v1, input, ...rest);

  return {
    "command.execute.before": (...args) => onCommand(v1, ...args),
    "chat.message": unlessGhost(async (...args: Parameters<typeof onMessage>) => {
      await servers?.ready();
      await onMessage(...args);
    }),
    "chat.params"(input) {
      // Failing here is the only way to stop a title request, which would have no prompt to read.
      if (input.agent === "title" && bridge.session(input.sessionID)?.turn.halted) {
        throw new Error("The prompt was not sent");
      }
      return ghost.onRequest(input);
    },
    "experimental.chat.messages.transform": (...args) => onMessages(v1, ...args),
    "experimental.chat.system.transform": (...args) => onSystem(v1, ...args),
    "experimental.session.compacting": unlessGhost(onCompacting),
    "experimental.text.complete"({ sessionID, messageID, partID }, { text }) {
      if (bridge.session(sessionID)?.replyId === messageID) bridge.afterText(sessionID, messageID, partID, text);
    },
    "tool.execute.before": unlessGhost(beforeV1Tool),
    "tool.execute.after": unlessGhost(afterV1Tool),
    async "shell.env"({ sessionID }, { env }) {
      Object.assign(env, await bridge.shellEnv({ sessionId: sessionID }, { ...runtime.env, ...env }));
    },
    event: (event) => onV1Event(v1, event).catch((error) => runtime.log("error", String(error))),
    dispose: () => bridge.close(headless ? "other" : "prompt_input_exit").finally(leaveToolLists),
    screenCall: (packet) => answerScreen(v1, packet),
    askTool: (args, context) => askTool(v1, args, context),
    skillTool: (args, context) => skillTool(v1, args, context),
    providedTool: (tool, input, { sessionID }) => bridge.runTool(sessionID, tool, input),
  };
}
