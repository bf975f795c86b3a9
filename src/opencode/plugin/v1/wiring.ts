import { closeBridge, createBridge } from "../../../bridge/bridge.ts";
import { afterText } from "../../../bridge/moments/request.ts";
import { shellEnv } from "../../../bridge/shell_env.ts";
import type { Loaded } from "../../../catalogue/catalogue.ts";
import { type Folder, folderOptions, loadFolder } from "../folder.ts";
import type { ArgumentsOf, Client, Config } from "./api.ts";
import { askTool } from "./dialog.ts";
import { onEvent } from "./events.ts";
import { createGhost } from "./ghost.ts";
import { createHost } from "./host.ts";
import { onCommand, onMessage } from "./prompt_hooks.ts";
import { onCompacting, onMessages, onSystem } from "./request_hooks.ts";
import { skillTool } from "./skills.ts";
import type { LAZY_HOOKS } from "./start.ts";
import type { V1 } from "./state.ts";
import { onToolAfter, onToolBefore } from "./tool_hooks.ts";

/** OpenCode 1's hooks and our two tools, joined to the bridge. */
export type Wired =
  & { [Name in typeof LAZY_HOOKS[number] | "event" | "dispose"]: (...args: ArgumentsOf<Name>) => Promise<void> | void }
  & Record<"askTool" | "skillTool", (args: never, context: never) => Promise<unknown>>;

/** Creates a folder's bridge, and joins each of OpenCode 1's hooks to it. */
export function wireV1(client: Client, folder: Folder, config: Config, loaded: Loaded): Wired {
  const { runtime } = folder;
  const ghost = createGhost(client, runtime);
  const headless = runtime.args.includes("run");
  const servers = Object.keys(config.mcp ?? {});
  const v1 = {
    client,
    folder,
    config,
    ghost,
    headless,
    servers,
    approved: [],
    offered: new Map(),
    notes: new WeakMap(),
  } as unknown as V1;
  const bridge = v1.bridge = createBridge(
    {
      runtime,
      host: createHost(v1),
      options: folderOptions(folder),
      load: (subfolders) => loadFolder(folder, subfolders),
    },
    loaded,
  );
  const unlessGhost = <Rest extends unknown[], Input extends { sessionID?: string }>(
    hook: (v1: V1, input: Input, ...rest: Rest) => Promise<void>,
  ) =>
  (input: Input, ...rest: Rest) => ghost.sessions.has(input.sessionID ?? "") ? undefined : hook(v1, input, ...rest);

  return {
    "command.execute.before": (...args) => onCommand(v1, ...args),
    "chat.message": unlessGhost(onMessage),
    "chat.params"(input) {
      // Failing here is the only way to stop a title request, which would have no prompt to read.
      if (input.agent === "title" && bridge.sessions.get(input.sessionID)?.turn.halted) {
        throw new Error("The prompt was not sent");
      }
      return ghost.onRequest(input);
    },
    "experimental.chat.messages.transform": (...args) => onMessages(v1, ...args),
    "experimental.chat.system.transform": (...args) => onSystem(v1, ...args),
    "experimental.session.compacting": unlessGhost(onCompacting),
    "experimental.text.complete"({ sessionID, messageID, partID }, { text }) {
      const session = bridge.sessions.get(sessionID);
      if (session && session.reply.id === messageID) afterText(bridge, session, messageID, partID, text);
    },
    "tool.execute.before": unlessGhost(onToolBefore),
    "tool.execute.after": unlessGhost(onToolAfter),
    async "shell.env"({ sessionID = "" }, output) {
      Object.assign(
        output.env,
        await shellEnv(bridge, bridge.sessions.get(sessionID), { ...runtime.env, ...output.env }),
      );
    },
    event: (event) => onEvent(v1, event).catch((error) => runtime.log("error", String(error))),
    dispose: () => closeBridge(bridge, headless ? "other" : "prompt_input_exit"),
    askTool: (args, context) => askTool(v1, args, context),
    skillTool: (args, context) => skillTool(v1, args, context),
  };
}
