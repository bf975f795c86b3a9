import type { Loaded } from "../../catalogue/mod.ts";
import { EFFORTS } from "../../claude/mod.ts";
import type { Agent } from "../../setup/mod.ts";

const COLOURS = new Map(Object.entries({
  red: "#ef4444",
  blue: "#3b82f6",
  green: "#22c55e",
  yellow: "#eab308",
  purple: "#a855f7",
  orange: "#f97316",
  pink: "#ec4899",
  cyan: "#06b6d4",
  magenta: "#d946ef",
  teal: "#14b8a6",
  gray: "#6b7280",
  grey: "#6b7280",
}));
const VALID_COLOUR = /^(#[0-9a-f]{6}|primary|secondary|accent|success|warning|error|info)$/;

/** One colour that OpenCode does not know stops its terminal UI from starting. */
function colourOf(color: string): string | undefined {
  const name = color.toLowerCase().replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");
  return COLOURS.get(name) ?? (VALID_COLOUR.test(name) ? name : undefined);
}

/** The fields of an agent that both OpenCodes spell alike. Its model is resolved at each call instead. */
export function agentFields(
  { name, description, mode = "subagent", color, maxTurns }: Agent,
  { setup }: Loaded,
): Record<string, unknown> {
  const fields: Record<string, unknown> = { description, mode: name === setup.settings.agent ? "all" : mode };
  const valid = color && colourOf(color);
  if (valid) fields.color = valid;
  // OpenCode's last step is for the answer alone.
  if (maxTurns) fields.steps = maxTurns + 1;
  return fields;
}

/** The agent in which conversations start, when Claude's settings choose one. */
export function startingAgent({ setup, catalogue }: Loaded): string | undefined {
  if (setup.permissions.defaultMode === "plan") return "plan";
  const chosen = setup.settings.agent;
  return chosen && [...catalogue.agents].find(([, { name }]) => name === chosen)?.[0];
}

/** A subagent tool's JSON Schema, with the fields by which a call of Claude's chooses the model and its effort. */
export function withModelFields<Schema extends object>(schema: Schema): Schema {
  const model = { type: "string", description: "sonnet, opus, haiku, fable or provider/id. Set only when told to" };
  const effort = { type: "string", enum: [...EFFORTS], description: "Set only when told to" };
  return { ...schema, properties: { ...(schema as { properties?: object }).properties, model, effort } };
}
