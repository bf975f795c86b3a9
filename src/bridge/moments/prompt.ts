import type { Verdict } from "../../hooks/mod.ts";
import type { Skill } from "../../setup/types.ts";
import { sourceOf } from "../context/embedded_shell.ts";
import { type Fork, forkOf } from "../context/fork.ts";
import { loadSkill } from "../context/skills.ts";
import { fire } from "../guards/fire.ts";
import type { ModelRef } from "../host.ts";
import { claudeAgentName, hostAgentName, STATUS_COMMAND } from "../../catalogue/catalogue.ts";
import { resolveModel } from "../models.ts";
import { beginTurn } from "../sessions.ts";
import { type Bridge, reminder, type Session } from "../state.ts";
import { startSession } from "./lifecycle.ts";
import { tellProblems } from "./notifications.ts";

/** A prompt as it was typed, or as a subagent is given it. */
export interface Prompt {
  text: string;
  /** OpenCode's name of the agent that will answer. */
  agent: string;
  model?: ModelRef;
  /** Skills that the user has picked to go with it. */
  skills?: Skill[];
}

/** How a prompt is changed on its way to the model. */
export interface Changes {
  /** Replaces the text. */
  text?: string;
  /** Hidden texts that go with it. */
  context: string[];
  /** The model and the agent for this turn. */
  model?: ModelRef;
  agent?: string;
  /** Replaces the text by a subagent's task. */
  fork?: Fork;
}

/** What a host does with a prompt: show this to the user and send nothing, or send it with changes. */
export type PromptPlan = { blocked: string } | (Changes & { blocked?: undefined });

const objection = ({ block, halt }: Verdict) =>
  block ?? (halt === undefined ? undefined : "A hook stopped this prompt.");

async function subagentPrompt(bridge: Bridge, session: Session): Promise<PromptPlan> {
  const { catalogue, setup, runtime } = bridge;
  const agent = catalogue.agents.get(session.agent);
  const context: string[] = [];
  if (!session.started) {
    session.started = true;
    const subject = { name: claudeAgentName(catalogue, session.agent) };
    context.push(...(await fire(bridge, session, "SubagentStart", {}, subject)).context);
    for (const name of agent?.skills ?? []) {
      const skill = catalogue.skills.get(`${agent?.plugin?.name}:${name}`) ?? catalogue.skills.get(name);
      if (skill?.modelInvocable) context.push(await loadSkill(bridge, session, skill, "", "model").catch(String));
    }
  }
  const wanted = agent?.model ?? setup.settings.env.CLAUDE_CODE_SUBAGENT_MODEL ??
    runtime.env.CLAUDE_CODE_SUBAGENT_MODEL;
  // A model that differs from the parent's was chosen for this very call.
  const chosen = session.model?.id !== session.parent?.model?.id;
  const model = chosen ? undefined : await resolveModel(bridge, wanted, session.model);
  session.model = model ?? session.model;
  return { context: context.map(reminder), model };
}

async function expandCommand(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  args: string,
): Promise<Omit<Changes, "context">> {
  const text = await loadSkill(bridge, session, skill, args, "user");
  const fork = await forkOf(bridge, session, skill, text);
  if (fork) return { fork };
  const agent = skill.kind === "command" && skill.agent ? hostAgentName(bridge.catalogue, skill.agent) : undefined;
  const model = await resolveModel(bridge, skill.model, session.model);
  const isKnown = agent === "build" || agent === "plan" || bridge.catalogue.agents.has(agent ?? "");
  return { text, model, agent: isKnown ? agent : undefined };
}

async function userPrompt(bridge: Bridge, session: Session, given: string, picked: Skill[]): Promise<PromptPlan> {
  // `opencode run` puts quotes round an argument that holds a space.
  const text = /^"(\/.*)"$/s.exec(given.trim())?.[1]?.replaceAll('\\"', '"') ?? given;
  const [, name = "", args = ""] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  if (name === STATUS_COMMAND) return { blocked: await bridge.host.status() };
  const skill = bridge.catalogue.commands.get(name);
  if (skill && !skill.userInvocable) return { blocked: `/${name} is a skill that the user cannot invoke.` };

  tellProblems(bridge, session);
  if (!session.started) await startSession(bridge, session);
  const verdicts: Verdict[] = [];
  if (skill) {
    const fields = {
      expansion_type: "slash_command",
      command_name: skill.name,
      command_args: args,
      command_source: sourceOf(skill),
      prompt: text,
    };
    verdicts.push(await fire(bridge, session, "UserPromptExpansion", fields, { name: skill.name, aliases: [name] }));
  }
  if (!verdicts.some(objection)) verdicts.push(await fire(bridge, session, "UserPromptSubmit", { prompt: text }));
  const blocked = verdicts.map(objection).find(Boolean) ??
    (session.turn.abort.signal.aborted ? "Interrupted." : undefined);
  if (blocked) return { blocked };

  const context = verdicts.flatMap((verdict) => verdict.context).map(reminder);
  try {
    for (const each of picked) context.push(await loadSkill(bridge, session, each, "", "user"));
    const changes = skill && await expandCommand(bridge, session, skill, args);
    // Context that a blocked prompt would have carried is still queued for this one.
    return { ...changes, context: [...session.queued.splice(0), ...context] };
  } catch (error) {
    return { blocked: (error as Error).message };
  }
}

/** The moment when a prompt arrives, before it is stored. It also expands `/name arguments`. */
export async function beforePrompt(
  bridge: Bridge,
  session: Session,
  { text, agent, model, skills = [] }: Prompt,
): Promise<PromptPlan> {
  const { selected: previous, turn } = session;
  const before = { ...turn };
  beginTurn(session);
  session.agent = agent;
  session.model = session.selected = model ?? session.model;
  if (session.forHook) return { context: [] };
  if (session.parent) return subagentPrompt(bridge, session);

  if (session.started && previous && model && previous.id !== model.id) {
    const fields = { from_model: previous.id, to_model: model.id, requested_model: model.id, source: "command" };
    session.queued.push(...(await fire(bridge, session, "PostModelSwitch", fields)).context.map(reminder));
  }
  const plan = await userPrompt(bridge, session, text, skills);
  session.transcript.invalidate();
  if (plan.blocked !== undefined) {
    // A blocked prompt that was typed during a turn leaves that turn as it was.
    if (session.turn === turn) Object.assign(turn, before);
    else session.turn.halted = true;
    return plan;
  }
  session.agent = plan.agent ?? agent;
  const own = plan.model ??
    await resolveModel(bridge, bridge.catalogue.agents.get(session.agent)?.model, session.model);
  session.model = own ?? session.model;
  return { ...plan, model: own };
}
