import type { Skill } from "../../setup/types.ts";
import type { ModelRef } from "../host.ts";
import { hostAgentName } from "../../catalogue/catalogue.ts";
import { resolveModel } from "../models.ts";
import type { Bridge, Session } from "../state.ts";

/** A skill's text as the task of a subagent. */
export interface Fork {
  /** OpenCode's name of the agent. */
  agent: string;
  title: string;
  prompt: string;
  model?: ModelRef;
}

/** The subagent's task, for a skill that runs in one. */
export async function forkOf(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  prompt: string,
): Promise<Fork | undefined> {
  const { catalogue } = bridge;
  const named = skill.agent ?? "general-purpose";
  const inPlugin = `${skill.plugin?.name}:${named}`;
  const agent = catalogue.agents.has(inPlugin) ? inPlugin : hostAgentName(catalogue, named);
  const definition = catalogue.agents.get(agent);
  // As in OpenCode's own commands, naming a subagent is enough.
  const isSubagent = definition
    ? (definition.mode ?? "subagent") === "subagent"
    : agent === "general" || agent === "explore";
  if (!skill.fork && !(skill.kind === "command" && skill.agent && isSubagent)) return undefined;
  session.turn.forked = true;
  return { agent, title: skill.name, prompt, model: await resolveModel(bridge, skill.model, session.model) };
}

/** Runs a forked skill, and gives the subagent's answer. */
export async function runFork({ host }: Bridge, session: Session, fork: Fork): Promise<string> {
  const answer = await host.delegate(session.id, { ...fork, signal: session.turn.abort.signal });
  return `The skill ${fork.title} ran in a subagent, which answered:\n\n${answer}`;
}
