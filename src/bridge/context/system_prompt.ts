import { listedSkills } from "../../catalogue/mod.ts";
import { withholds } from "../session/grants.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { memoryForSystem } from "./memory.ts";

/** Tells the model what the tools that Claude's prompts name are called here. */
function toolNameNote({ host }: BridgeState): string {
  const names = ["Agent", "AskUserQuestion", "Bash"].map((name) => `${name} is \`${host.profile.toolIds.get(name)}\``);
  return `Some instructions were written for Claude Code and use its tool names. Here ${names.join(", ")}, ` +
    "Task means Agent, mcp__server__tool is `server_tool`, and the others are in lower case.";
}

/**
 * What the bridge adds to a system prompt. It is the same for each request, until one of the setup's files changes.
 *
 * @param native The instruction files that OpenCode has already put there.
 */
export function systemTexts(bridge: BridgeState, session: Session, native: string[]): string[] {
  const { setup, catalogue } = bridge;
  const { described, named } = listedSkills(catalogue);
  return [
    ...described.size + setup.agents.length > 0 ? [toolNameNote(bridge)] : [],
    ...named.length > 0 && !withholds(bridge, session, "Skill")
      ? [`More skills, by name only: ${named.join(", ")}`]
      : [],
    ...memoryForSystem(bridge, session, native),
  ];
}
