import type { Call, Companion } from "../companion.ts";
import { accessFor } from "../consult/access.ts";
import { checkChanges, pick, resolve } from "../consult/names.ts";
import { count } from "../input/limits.ts";
import { splitModel } from "../../opencode/client/api.ts";
import type { OpenCode } from "../../opencode/client/warm.ts";
import { readDefaults, saveDefaults, SETTINGS, type Settings, VARIABLES } from "../store/defaults.ts";
import { changeSession, sessionIds } from "../store/sessions.ts";
import { chosenId, describe } from "./sessions.ts";
import { EFFECTS, NAME, type Tool, tool } from "./tool.ts";

const FRESH = { fresh: true };

const ACCESS = {
  none: "no tools, because the claude-bridge plugin, which enforces your Claude Code rules, did not load in OpenCode",
  read: "read-only",
  write: "opencode_discuss may change files if the session's agent may; the other tools are read-only",
};

function changeActive(companion: Companion, given: Partial<Settings>, { signal }: Call): Promise<string> {
  const id = chosenId(companion);
  return companion.server.use((opencode) =>
    changeSession(companion.runtime, id, signal, (session) => {
      const changes = checkChanges(opencode, session, given);
      const access = given.agent ? ` Access: ${ACCESS[accessFor(companion, opencode, true)]}.` : "";
      return { changes, result: `Session ${id} now uses ${describe({ ...session, ...changes })}.${access}` };
    })
  );
}

function listModels({ catalog }: OpenCode, wanted?: string): string {
  const providers = [...new Set(catalog.models.map(({ name }) => splitModel(name)[0]))].sort().map((name) => ({
    name,
  }));
  const groups = (wanted ? [pick("provider", wanted, providers)] : providers).map(({ name: provider }) => {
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
  return SETTINGS.map((key) => `${key}: ${values[key] || "OpenCode's default"} (${sources[key]})`).join("\n");
}

function checkHealth(companion: Companion, opencode: OpenCode): string {
  const { runtime, started } = companion;
  const { version, program, catalog } = opencode;
  if (catalog.models.length === 0) throw new Error(listModels(opencode));
  const { agent, model = "", variant = "" } = resolve(opencode, readDefaults(runtime).values);
  return [
    "Status: ok",
    `OpenCode: ${version} (${program}), with ${count(catalog.models.length, "model")}`,
    `Defaults: ${describe({ model, agent: agent.name, variant })}`,
    `Access: ${ACCESS[accessFor(companion, opencode, true)]}`,
    `Sessions: ${sessionIds(runtime).length}`,
    `Uptime: ${Math.round((runtime.now() - started) / 1000)} s`,
  ].join("\n");
}

/** The tools that show and change who is asked. */
export const SETTINGS_TOOLS: Record<string, Tool> = {
  model: tool({
    description: "Change the active session's model.",
    effect: EFFECTS.sets,
    input: { model: NAME.min(1).describe("provider/model") },
    run: changeActive,
  }),
  agent: tool({
    description: "Change the active session's OpenCode agent.",
    effect: EFFECTS.sets,
    input: { agent: NAME.min(1).describe("Such as plan, build, explore or general") },
    run: changeActive,
  }),
  variant: tool({
    description: "Change the active session's reasoning level.",
    effect: EFFECTS.sets,
    input: { variant: NAME.describe("Such as low, high or max; empty for none") },
    run: changeActive,
  }),
  models: tool({
    description: "List OpenCode's models. With a provider, also their variants.",
    effect: EFFECTS.looks,
    input: { provider: NAME.optional() },
    run: ({ server }, { provider }) => server.use((opencode) => listModels(opencode, provider), FRESH),
  }),
  agents: tool({
    description: "List OpenCode's agents.",
    effect: EFFECTS.looks,
    input: {},
    run: ({ server }) =>
      server.use(({ agents }) =>
        agents.map(({ name, description }) => `- ${name}: ${description?.split(/\n|(?<=\.) /)[0] ?? ""}`).join("\n")
      ),
  }),
  config: tool({
    description: "Show the defaults of new sessions.",
    effect: EFFECTS.looks,
    input: {},
    run: showDefaults,
  }),
  configure: tool({
    description: "Save the default model, agent or variant of new sessions.",
    effect: EFFECTS.sets,
    input: { model: NAME.optional(), agent: NAME.optional(), variant: NAME.optional() },
    async run(companion, given, { signal }) {
      const { runtime, server } = companion;
      const keys = SETTINGS.filter((key) => given[key] !== undefined);
      if (keys.length === 0) throw new Error("Give a model, an agent or a variant.");
      // Only the file's own variant may be dropped for a new model, not one that a variable sets.
      const { values } = readDefaults({ ...runtime, env: { ...runtime.env, [VARIABLES.variant]: undefined } });
      await saveDefaults(runtime, await server.use((opencode) => checkChanges(opencode, values, given)), signal);
      const overriding = keys.map((key) => VARIABLES[key]).filter((variable) => runtime.env[variable]?.trim());
      const note = overriding.length > 0 ? `, but overridden for now by ${overriding.join(" and ")}` : "";
      const kept = companion.active
        ? `\nThe active session keeps its own settings: ${
          keys.map((key) => `opencode_${key}`).join(" or ")
        } changes them.`
        : "";
      return `Saved${note}.\n${showDefaults(companion)}${kept}`;
    },
  }),
  health: tool({
    description: "Check that OpenCode starts and knows the default model, agent and variant.",
    effect: EFFECTS.looks,
    input: {},
    run: (companion) => companion.server.use((opencode) => checkHealth(companion, opencode), FRESH),
  }),
};
