import type { Loaded } from "../bridge/state.ts";
import type { Agent } from "../setup/types.ts";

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
function colourOf({ color }: Agent): string | undefined {
  const name = color?.toLowerCase().replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3") ?? "";
  return COLOURS.get(name) ?? (VALID_COLOUR.test(name) ? name : undefined);
}

/** The fields of an agent that both OpenCodes spell alike. Its model is resolved at each call instead. */
export function agentFields(
  agent: Agent,
  { setup }: Loaded,
): { description: string; mode: NonNullable<Agent["mode"]>; color?: string; steps?: number } {
  const color = colourOf(agent);
  return {
    description: agent.description,
    mode: agent.name === setup.settings.agent ? "all" : agent.mode ?? "subagent",
    ...color && { color },
    // OpenCode's last step is for the answer alone.
    ...agent.maxTurns && { steps: agent.maxTurns + 1 },
  };
}

/** The agent in which conversations start, when Claude's settings choose one. */
export function startingAgent({ setup, catalogue }: Loaded): string | undefined {
  if (setup.permissions.defaultMode === "plan") return "plan";
  const chosen = setup.settings.agent;
  return chosen && [...catalogue.agents].find(([, { name }]) => name === chosen)?.[0];
}
