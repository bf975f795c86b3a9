import { hostAgentName } from "../../catalogue/mod.ts";
import { DEFAULT_AGENT } from "../../claude/mod.ts";
import { expandSkill } from "../../prompts/mod.ts";
import { readSmallText } from "../../runtime/mod.ts";
import type { Skill } from "../../setup/mod.ts";
import { isKeptFromSkill } from "../door/files.ts";
import { effortFor, grantWish } from "../models/choose.ts";
import { delegate } from "../session/sessions.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";
import { type Invoker, readableFoldersOf, runEmbedded } from "./embedded_shell.ts";

const LARGEST_ATTACHMENT = 256 * 1024;

/** A skill's text as the task of a subagent. */
export interface Fork {
  /** OpenCode's name of the agent. */
  agent: string;
  title: string;
  prompt: string;
}

/** The text of a file that a skill names with `@`, unless it is missing or may not be read. */
async function attachment(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  path: string,
): Promise<string | undefined> {
  if (!skill.trusted && !bridge.policy.isWorkingPath(path)) return undefined;
  const text = readSmallText(bridge.runtime.fs, path, LARGEST_ATTACHMENT);
  return text === undefined || await isKeptFromSkill(bridge, session, path) ? undefined : text;
}

/** Expands a skill, and then puts its grants and hooks in force. Rejects with the message for the user. */
export async function loadSkill(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  args: string,
  by: Invoker,
): Promise<string> {
  const { project, home } = bridge.setup.places;
  if (skill.plugin && skill.body.includes("CLAUDE_PLUGIN_DATA")) bridge.runtime.fs.makeFolder(skill.plugin.data);
  const text = await expandSkill(skill, {
    args,
    sessionId: rootOf(session).id,
    effort: effortFor(bridge, session, skill),
    project,
    home,
    shell: (command) => runEmbedded(bridge, session, skill, command, by),
    attach: (path) => attachment(bridge, session, skill, path),
  });
  const { turn, skills } = session;
  turn.allow.push(...skill.allowedTools);
  turn.deny.push(...skill.disallowedTools);
  for (const hook of skills.hooks) if (hook.file === skill.file) skills.hooks.delete(hook);
  for (const hook of skill.hooks) skills.hooks.add(hook);
  skills.readable = [...new Set([...skills.readable, ...readableFoldersOf(skill)])];
  return text;
}

/** The subagent's task, for a skill that runs in one. */
export function forkOf(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  prompt: string,
): Fork | undefined {
  const { catalogue } = bridge;
  const named = skill.agent ?? DEFAULT_AGENT;
  const inPlugin = `${skill.plugin?.name}:${named}`;
  const agent = catalogue.agents.has(inPlugin) ? inPlugin : hostAgentName(catalogue, named);
  const definition = catalogue.agents.get(agent);
  // As in OpenCode's own commands, naming a subagent is enough.
  const isSubagent = definition
    ? (definition.mode ?? "subagent") === "subagent"
    : agent === "general" || agent === "explore";
  if (!skill.fork && !(skill.kind === "command" && skill.agent && isSubagent)) return undefined;
  session.turn.forked = true;
  session.turn.forkWish = { model: skill.model, effort: skill.effort };
  return { agent, title: skill.name, prompt };
}

/** Runs a forked skill, and gives the subagent's answer. */
export async function runFork(bridge: BridgeState, session: Session, fork: Fork): Promise<string> {
  const answer = await delegate(bridge, session, { ...fork, signal: session.turn.abort.signal });
  return `The skill ${fork.title} ran in a subagent, which answered:\n\n${answer}`;
}

/** What the Skill tool answers. */
export async function loadForModel(bridge: BridgeState, session: Session, skill: Skill, args: string): Promise<string> {
  const text = await loadSkill(bridge, session, skill, args, "model");
  const fork = session.parent ? undefined : forkOf(bridge, session, skill, text);
  if (fork) return runFork(bridge, session, fork);
  await grantWish(bridge, session, { effort: skill.effort });
  return text;
}
