import type { PluginInput, ToolContext } from "@opencode-ai/plugin";
import { PROVIDED_TOOLS } from "../../../bridge/start.ts";
import { type Folder, openFolder, optionsOf, type Registration } from "../../../catalogue/mod.ts";
import { logProblems } from "../../../report/start.ts";
import { createRuntime, type Log, type Runtime } from "../../../runtime/start.ts";
import type { Fields } from "../../../setup/mod.ts";
import { OPENCODE_1, skillInput } from "../../profile.ts";
import { takenNames } from "../../taken.ts";
import { withModelFields } from "../agents.ts";
import { packetOfEvent } from "../channel.ts";
import { confirmToCompanion, type PluginCopy, reportUnusedAdapters, sharedByCopies } from "../copies.ts";
import { runHeaderHelpers } from "../servers.ts";
import { ASK_TOOL, type Client, type Config } from "./api.ts";
import { applyToConfig } from "./config.ts";
import { prepareServerStart, type ServerStart } from "./server_start.ts";
import type { WiredV1 } from "./wiring.ts";

/** The hooks that are passed on to the wiring, which is loaded when the first of them is called. */
export const V1_HOOKS = [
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

const SKILL_DESCRIPTION = "Loads a skill's instructions. Use it when the task matches one of the available skills.";

/** The first copy of the plugin in a project, as later copies see it. */
interface Serving {
  registrations: Registration[];
  runtime: Promise<Runtime>;
}

/** The system's ports, with OpenCode's own log unless the user has passed one. */
async function runtimeFor(client: Client | undefined, adapters: Partial<Runtime>): Promise<Runtime> {
  const system = await createRuntime(adapters);
  if (adapters.log || !client?.app?.log) return system;
  const log: Log = (level, message) =>
    void Promise.resolve(client.app.log({ body: { service: "claude-bridge", level, message } }))
      .catch(() => system.log(level, message));
  return { ...system, log };
}

/** OpenCode 1's plugin function. Start-up pays only for reading the setup into the config. */
export async function startV1(input: PluginInput, copy: PluginCopy): Promise<object> {
  // All the plugins of one project get the same client.
  const projects = sharedByCopies("projects", () => new WeakMap<object, Serving>());
  const project = input.client ?? input;
  const earlier = projects.get(project);
  if (earlier) {
    earlier.registrations.push(copy.registration);
    reportUnusedAdapters(copy, await earlier.runtime);
    return {};
  }
  const serving = { registrations: [copy.registration], runtime: runtimeFor(input.client, copy.adapters) };
  projects.set(project, serving);

  const { registrations } = serving;
  const runtime = await serving.runtime;
  const directory = input.directory ?? ".";
  let config: Config = {};
  let folder: Folder | undefined;
  let servers: ServerStart | undefined;
  let wired: WiredV1 | undefined;
  let wiring: Promise<WiredV1> | undefined;
  const open = () =>
    openFolder({ runtime, directory, registrations, taken: takenNames(runtime, directory, OPENCODE_1, [config]) });
  const wire = () =>
    wiring ??= import("./wiring.ts").then(({ wireV1 }) =>
      wired = wireV1(input.client, folder ?? open(), config, servers)
    );
  const lazily = (name: keyof WiredV1) => async (...args: unknown[]) =>
    await ((wired ?? await wire())[name] as (...args: unknown[]) => unknown)(...args);

  // A tool's `args` must be a Zod shape, so each JSON Schema is put in place when OpenCode defines the tool.
  const tool: Record<string, object> = {};
  const schemas = new Map<string, object>();
  function addTool(id: string, description: string, execute: unknown, schema?: object): void {
    tool[id] = { description, args: {}, execute };
    if (schema) schemas.set(id, schema);
  }
  addTool(ASK_TOOL, "For claude-bridge's own use. Do not call it.", lazily("askTool"));

  return {
    ...Object.fromEntries(V1_HOOKS.map((name) => [name, lazily(name)])),
    tool,
    async config(given: Config) {
      config = given;
      folder = open();
      logProblems(runtime, folder.loaded);
      await runHeaderHelpers(runtime, folder.loaded);
      applyToConfig(folder, config);
      servers = prepareServerStart(input.client, folder, config);
      confirmToCompanion(runtime);
      if (optionsOf(registrations).length === 0) return;
      addTool("skill", SKILL_DESCRIPTION, lazily("skillTool"), skillInput(OPENCODE_1));
      for (const provided of PROVIDED_TOOLS.filter(({ name }) => !OPENCODE_1.tools.some((own) => own.name === name))) {
        const execute = (input: Fields, context: ToolContext) => lazily("providedTool")(provided, input, context);
        addTool(provided.name, provided.description, execute, provided.schema);
      }
    },
    "tool.definition"({ toolID }: { toolID: string }, definition: { jsonSchema?: object }) {
      if (schemas.has(toolID)) definition.jsonSchema = schemas.get(toolID);
      if (toolID === "task") definition.jsonSchema &&= withModelFields(definition.jsonSchema);
      return Promise.resolve();
    },
    async event(given: Parameters<WiredV1["event"]>[0]) {
      const packet = packetOfEvent(given.event);
      // Other events are changed in place before the first await, so they cannot wait for the wiring.
      await (packet?.kind === "call" ? lazily("screenCall")(packet) : wired?.event(given));
    },
    async dispose() {
      projects.delete(project);
      await wired?.dispose();
    },
  };
}
