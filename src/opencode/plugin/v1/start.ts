import type { PluginInput } from "@opencode-ai/plugin";
import type { Registration } from "../../../catalogue/options.ts";
import type { Loaded } from "../../../catalogue/catalogue.ts";
import type { Log, Runtime } from "../../../runtime/ports.ts";
import { consoleLog, createRuntime } from "../../../runtime/system.ts";
import { type Folder, loadFolder, logLoading, shared } from "../folder.ts";
import { runHeaderHelpers } from "../servers.ts";
import { skillInput } from "../../tools/table.ts";
import { ASK_TOOL, type Client, type Config } from "./api.ts";
import { applyToConfig, takenNames } from "./config.ts";
import type { Wired } from "./wiring.ts";

/** The hooks that are passed on to the wiring, which is loaded when the first of them is called. */
export const LAZY_HOOKS = [
  "command.execute.before",
  "chat.message",
  "chat.params",
  "experimental.chat.messages.transform",
  "experimental.chat.system.transform",
  "experimental.text.complete",
  "experimental.session.compacting",
  "tool.execute.before",
  "tool.execute.after",
  "shell.env",
] as const;

function logThrough(client: Client | undefined): Log {
  if (!client?.app?.log) return consoleLog;
  return (level, message) => {
    Promise.resolve(client.app.log({ body: { service: "claude-bridge", level, message } })).catch(() =>
      consoleLog(level, message)
    );
  };
}

/** OpenCode 1's plugin function. Start-up pays only for reading the setup into the config. */
export async function startV1(
  input: PluginInput,
  registration: Registration,
  adapters: Partial<Runtime>,
): Promise<object> {
  // All the plugins of one project get the same client.
  const served = shared("clients", () => new WeakMap<object, Registration[]>());
  const project = input.client ?? input;
  if (served.get(project)?.push(registration)) return {};
  const registrations = [registration];
  served.set(project, registrations);

  const runtime = await createRuntime({ log: logThrough(input.client), ...adapters });
  const folder: Folder = { runtime, directory: input.directory ?? ".", registrations, taken: {} };
  let config: Config = {};
  let loaded: Loaded | undefined;
  let wired: Wired | undefined;
  let wiring: Promise<Wired> | undefined;
  const wire = () =>
    wiring ??= import("./wiring.ts").then(({ wireV1 }) =>
      wired = wireV1(input.client, folder, config, loaded ?? loadFolder(folder))
    );
  const lazily = (name: keyof Wired) => async (...args: unknown[]) =>
    await ((wired ?? await wire())[name] as (...args: unknown[]) => unknown)(...args);

  const tool: Record<string, object> = {
    [ASK_TOOL]: { description: "For claude-bridge's own use. Do not call it.", args: {}, execute: lazily("askTool") },
  };
  return {
    ...Object.fromEntries(LAZY_HOOKS.map((name) => [name, lazily(name)])),
    tool,
    async config(given: Config) {
      config = given;
      folder.taken = takenNames(folder, config);
      loaded = loadFolder(folder);
      logLoading(runtime, loaded);
      await runHeaderHelpers(runtime, loaded);
      applyToConfig(folder, loaded, config);
      if (loaded.catalogue.skills.size === 0) return;
      const description = "Loads a skill's instructions. Use it when the task matches one of the available skills.";
      tool.skill = { description, args: {}, execute: lazily("skillTool") };
    },
    "tool.definition"({ toolID }: { toolID: string }, definition: { jsonSchema?: object }) {
      if (toolID === "skill" && tool.skill) definition.jsonSchema = skillInput("name");
      return Promise.resolve();
    },
    // Events are changed in place before the first await, so this one cannot wait for the wiring.
    event: async (event: Parameters<Wired["event"]>[0]) => await wired?.event(event),
    async dispose() {
      served.delete(project);
      await wired?.dispose();
    },
  };
}
