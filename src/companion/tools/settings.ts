import { type ReadyServer, splitModel } from "../../opencode/client/mod.ts";
import { counted } from "../../text/mod.ts";
import type { Companion, McpCall } from "../companion.ts";
import { accessFor, type ToolAccess } from "../consult/access.ts";
import { checkChanges, pickNamed, resolveNames } from "../consult/names.ts";
import { whyUnguarded } from "../guards.ts";
import { type Consultant, CONSULTANT_KEYS, DEFAULT_VARIABLES, readDefaults, saveDefaults } from "../store/defaults.ts";
import { changeSession, sessionIds } from "../store/sessions.ts";
import { chosenId, describeConsultant } from "./sessions.ts";
import { type CompanionTool, defineTool, NAME_PARAMETER, TOOL_EFFECTS } from "./tool.ts";

const FRESH = { fresh: true };

function describeAccess(access: ToolAccess): string {
  if (access.kind === "none") return `no tools, because ${access.reason}`;
  if (access.kind === "read") return "read-only.";
  return "opencode_discuss may change files if the session's agent may; the other tools are read-only.";
}

function changeActive(companion: Companion, given: Partial<Consultant>, { signal }: McpCall): Promise<string> {
  const id = chosenId(companion);
  return companion.server.use((opencode) =>
    changeSession(companion.runtime, id, signal, (session) => {
      const changes = checkChanges(opencode, session, given);
      const access = given.agent ? ` Access: ${describeAccess(accessFor(companion, opencode, true))}` : "";
      return { changes, result: `Session ${id} now uses ${describeConsultant({ ...session, ...changes })}.${access}` };
    })
  );
}

function listModels({ catalog }: ReadyServer, wanted?: string): string {
  const providers = [...new Set(catalog.models.map(({ name }) => splitModel(name)[0]))].sort().map((name) => ({
    name,
  }));
  const groups = (wanted ? [pickNamed("provider", wanted, providers)] : providers).map(({ name: provider }) => {
    const lines = catalog.models.filter(({ name }) => name.startsWith(`${provider}/`)).map(({ name, variants }) => {
      // With hundreds of models, the variants of them all would fill the caller's context.
      const levels = wanted && variants.length > 0 ? ` [${variants.join(", ")}]` : "";
      return `- ${name}${name === catalog.defaultModel ? " (default)" : ""}${levels}`;
    });
    return [`${provider}:`, ...lines.sort()].join("\n");
  });
  return groups.join("\n\n") || "OpenCode has no models. Connect a provider with `opencode auth login`.";
}

function showDefaults({ runtime }: Companion): string {
  const { values, sources } = readDefaults(runtime);
  return CONSULTANT_KEYS.map((key) => `${key}: ${values[key] || "OpenCode's default"} (${sources[key]})`).join("\n");
}

function checkHealth(companion: Companion, opencode: ReadyServer): string {
  const { runtime, started } = companion;
  const { version, program, catalog } = opencode;
  if (catalog.models.length === 0) throw new Error(listModels(opencode));
  const { agent, model = "", variant = "" } = resolveNames(opencode, readDefaults(runtime).values);
  const access = accessFor(companion, opencode, true);
  const lost = whyUnguarded(runtime, companion.directory);
  return [
    `Status: ${access.kind === "none" ? "limited" : "ok"}`,
    `OpenCode: ${version} (${program}), with ${counted(catalog.models.length, "model")}`,
    `Defaults: ${describeConsultant({ model, agent: agent.name, variant })}`,
    `Access: ${describeAccess(access)}`,
    ...lost ? [`Attachments: refused, because ${lost}`] : [],
    `Sessions: ${sessionIds(runtime).length}`,
    `Uptime: ${Math.round((runtime.now() - started) / 1000)} s`,
  ].join("\n");
}

/** The tools that show and change who is asked. */
export const SETTINGS_TOOLS: Record<string, CompanionTool> = {
  model: defineTool({
    description: "Change the active session's model.",
    effect: TOOL_EFFECTS.sets,
    input: { model: NAME_PARAMETER.min(1).describe("provider/model") },
    run: changeActive,
  }),
  agent: defineTool({
    description: "Change the active session's OpenCode agent.",
    effect: TOOL_EFFECTS.sets,
    input: { agent: NAME_PARAMETER.min(1).describe("Such as plan, build, explore or general") },
    run: changeActive,
  }),
  variant: defineTool({
    description: "Change the active session's reasoning level.",
    effect: TOOL_EFFECTS.sets,
    input: { variant: NAME_PARAMETER.describe("Such as low, high or max; empty for none") },
    run: changeActive,
  }),
  models: defineTool({
    description: "List OpenCode's models. With a provider, also their variants.",
    effect: TOOL_EFFECTS.looks,
    input: { provider: NAME_PARAMETER.optional() },
    run: ({ server }, { provider }) => server.use((opencode) => listModels(opencode, provider), FRESH),
  }),
  agents: defineTool({
    description: "List OpenCode's agents.",
    effect: TOOL_EFFECTS.looks,
    input: {},
    run: ({ server }) =>
      server.use(({ agents }) =>
        agents.map(({ name, description }) => `- ${name}: ${description?.split(/\n|(?<=\.) /)[0] ?? ""}`).join("\n")
      ),
  }),
  config: defineTool({
    description: "Show the defaults of new sessions.",
    effect: TOOL_EFFECTS.looks,
    input: {},
    run: showDefaults,
  }),
  configure: defineTool({
    description: "Save the default model, agent or variant of new sessions.",
    effect: TOOL_EFFECTS.sets,
    input: { model: NAME_PARAMETER.optional(), agent: NAME_PARAMETER.optional(), variant: NAME_PARAMETER.optional() },
    async run(companion, given, { signal }) {
      const { runtime, server } = companion;
      const keys = CONSULTANT_KEYS.filter((key) => given[key] !== undefined);
      if (keys.length === 0) throw new Error("Give a model, an agent or a variant.");
      // A new model may drop the saved variant. The variable's variant is not saved, so it is left out of that check.
      const { values } = readDefaults({ ...runtime, env: { ...runtime.env, [DEFAULT_VARIABLES.variant]: undefined } });
      await saveDefaults(runtime, await server.use((opencode) => checkChanges(opencode, values, given)), signal);
      const overriding = keys.map((key) => DEFAULT_VARIABLES[key]).filter((variable) => runtime.env[variable]?.trim());
      const note = overriding.length > 0 ? `, but overridden for now by ${overriding.join(" and ")}` : "";
      const kept = companion.active
        ? `\nThe active session keeps its own settings: ${
          keys.map((key) => `opencode_${key}`).join(" or ")
        } changes them.`
        : "";
      return `Saved${note}.\n${showDefaults(companion)}${kept}`;
    },
  }),
  health: defineTool({
    description: "Check that OpenCode starts and knows the default model, agent and variant.",
    effect: TOOL_EFFECTS.looks,
    input: {},
    run: (companion) => companion.server.use((opencode) => checkHealth(companion, opencode), FRESH),
  }),
};
