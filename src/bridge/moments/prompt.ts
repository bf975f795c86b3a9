import { claudeAgentName, hostAgentName, STATUS_COMMAND } from "../../catalogue/mod.ts";
import { effortOf, EVENTS } from "../../claude/mod.ts";
import type { Verdict } from "../../hooks/mod.ts";
import { statusReport } from "../../report/mod.ts";
import type { Skill } from "../../setup/mod.ts";
import { commandSourceOf } from "../context/embedded_shell.ts";
import { memoryOf } from "../context/memory.ts";
import { type Fork, forkOf, loadSkill } from "../context/skills.ts";
import { fire } from "../events/fire.ts";
import { clearBlocks } from "../events/news.ts";
import type { ModelRef } from "../host.ts";
import { grantWish, usualEffort } from "../models/choose.ts";
import { chooseForSubagent } from "../models/subagent.ts";
import { tellProblems } from "../reload/problems.ts";
import { refresh } from "../reload/reload.ts";
import { beginTurn } from "../session/sessions.ts";
import { type BridgeState, reminder, type Session } from "../session/state.ts";
import { startSession } from "./lifecycle.ts";

/** A prompt as it was typed, or as a subagent is given it. */
export interface Prompt {
  text: string;
  /** OpenCode's name of the agent that will answer. */
  agent: string;
  model?: ModelRef;
  /** The names of the skills that the user has picked to go with it. */
  skills?: string[];
}

/** A prompt that is sent, with these changes. */
export interface SendPlan {
  kind: "send";
  /** For `/name arguments`: the line that was typed, and the text or the subagent's task that it stands for. */
  command?: { typed: string; text: string } | { typed: string; fork: Fork };
  /** Hidden texts that go with it. */
  context: string[];
  /** The picked skills that those texts already hold. */
  loadedSkills: string[];
  /** The model for this turn. */
  model?: ModelRef;
  /** A command's own agent, for this turn alone. */
  agent?: string;
}

/** What a host does with a prompt: show the reason to the user and send nothing, or send it. */
export type PromptPlan = { kind: "block"; reason: string } | SendPlan;

const block = (reason: string): PromptPlan => ({ kind: "block", reason });
const send = (changes?: Partial<SendPlan>): SendPlan => ({ kind: "send", context: [], loadedSkills: [], ...changes });
const objection = ({ block, halt }: Verdict) =>
  block ?? (halt === undefined ? undefined : "A hook stopped this prompt.");

/** What `/claude-bridge` shows. */
export function statusText(bridge: BridgeState, session: Session): string {
  const { runtime, setup, catalogue, host: { profile }, recentRuns } = bridge;
  return statusReport({ runtime, setup, catalogue, profile, memory: memoryOf(bridge, session) }, recentRuns);
}

async function subagentPrompt(
  bridge: BridgeState,
  session: Session,
  parent: Session,
  task: string,
): Promise<PromptPlan> {
  const { catalogue } = bridge;
  const agent = catalogue.agents.get(session.agent);
  const context: string[] = [];
  await chooseForSubagent(bridge, session, parent, task);
  if (!session.life.started) {
    session.life.started = true;
    const target = { name: claudeAgentName(catalogue, session.agent) };
    context.push(...(await fire(bridge, session, "SubagentStart", {}, target)).context);
    for (const name of agent?.skills ?? []) {
      const skill = catalogue.skills.get(`${agent?.plugin?.name}:${name}`) ?? catalogue.skills.get(name);
      if (skill?.modelInvocable) context.push(await loadSkill(bridge, session, skill, "", "model").catch(String));
    }
  }
  return send({ context: context.map(reminder), model: session.model });
}

async function expandCommand(
  bridge: BridgeState,
  session: Session,
  skill: Skill,
  typed: string,
  args: string,
): Promise<Partial<SendPlan>> {
  const text = await loadSkill(bridge, session, skill, args, "user");
  const fork = forkOf(bridge, session, skill, text);
  if (fork) return { command: { typed, fork } };
  const agent = skill.kind === "command" && skill.agent ? hostAgentName(bridge.catalogue, skill.agent) : undefined;
  const isKnown = agent === "build" || agent === "plan" || bridge.catalogue.agents.has(agent ?? "");
  await grantWish(bridge, session, bridge.catalogue.agents.get(agent ?? "") ?? {});
  await grantWish(bridge, session, skill);
  return { command: { typed, text }, agent: isKnown ? agent : undefined };
}

/** Tells the user of the setup's problems. Gives the reason not to go on, when a Stop hook could not hold the model. */
async function reviewSetup(bridge: BridgeState, session: Session): Promise<string | undefined> {
  const unfit = await bridge.host.unfit();
  if (unfit && bridge.setup.hooks.some(({ event }) => EVENTS[event].stop)) {
    return `${unfit} Your Stop hooks would not hold, so the prompt was not sent. Upgrade OpenCode.`;
  }
  if (!session.life.started || unfit) tellProblems(bridge, session, unfit ? [`${unfit} Upgrade OpenCode.`] : []);
}

async function userPrompt(bridge: BridgeState, session: Session, given: string, picked: string[]): Promise<PromptPlan> {
  const { catalogue } = bridge;
  // `opencode run` puts quotes round an argument that holds a space.
  const text = /^"(\/.*)"$/s.exec(given.trim())?.[1]?.replaceAll('\\"', '"') ?? given;
  const [, name = "", args = ""] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  if (name === STATUS_COMMAND) return block(statusText(bridge, session));
  const skill = catalogue.commands.get(name);
  if (skill && !skill.userInvocable) return block(`/${name} is a skill that the user cannot invoke.`);

  const unsafe = await reviewSetup(bridge, session);
  if (unsafe) return block(unsafe);
  if (!session.life.started) await startSession(bridge, session);
  const verdicts: Verdict[] = [];
  if (skill) {
    const fields = {
      expansion_type: "slash_command",
      command_name: skill.name,
      command_args: args,
      command_source: commandSourceOf(skill),
      prompt: text,
    };
    verdicts.push(await fire(bridge, session, "UserPromptExpansion", fields, { name: skill.name, aliases: [name] }));
  }
  if (!verdicts.some(objection)) verdicts.push(await fire(bridge, session, "UserPromptSubmit", { prompt: text }));
  const reason = verdicts.map(objection).find(Boolean) ?? (session.turn.abort.signal.aborted && "Interrupted.");
  if (reason) return block(reason);

  const context = verdicts.flatMap((verdict) => verdict.context).map(reminder);
  const loadedSkills = picked.filter((each) => catalogue.skills.has(each));
  try {
    for (const each of loadedSkills) {
      context.push(await loadSkill(bridge, session, catalogue.skills.get(each)!, "", "user"));
    }
    const changes = skill && await expandCommand(bridge, session, skill, text.trim(), args);
    // Context that a blocked prompt would have carried is still queued for this one.
    return send({ ...changes, loadedSkills, context: [...session.inbox.context.splice(0), ...context] });
  } catch (error) {
    return block((error as Error).message);
  }
}

/** The moment when a prompt arrives, before it is stored. It also expands `/name arguments`. */
export async function beforePrompt(
  bridge: BridgeState,
  session: Session,
  { text, agent, model, skills = [] }: Prompt,
): Promise<PromptPlan> {
  const { selected: previous, turn, parent, model: running, effort } = session;
  const before = { ...turn };
  beginTurn(session);
  session.agent = agent;
  session.model = session.selected = model ?? session.model;
  session.effort = effortOf(session.model?.variant);
  if (session.forHook) return send();
  if (parent) return subagentPrompt(bridge, session, parent, text);

  clearBlocks(bridge, session);
  await refresh(bridge);
  if (session.life.started && previous && model && previous.id !== model.id) {
    const fields = { from_model: previous.id, to_model: model.id, requested_model: model.id, source: "command" };
    session.inbox.context.push(...(await fire(bridge, session, "PostModelSwitch", fields)).context.map(reminder));
  }
  // A variant that the user has chosen in OpenCode beats Claude's settings.
  if (!session.model?.variant) await grantWish(bridge, session, { effort: usualEffort(bridge) });
  session.selected = session.model;
  await grantWish(bridge, session, bridge.catalogue.agents.get(agent) ?? {});
  const plan = await userPrompt(bridge, session, text, skills);
  session.hooks.transcript.invalidate();
  if (plan.kind === "block") {
    // A blocked prompt that was typed during a turn leaves that turn as it was.
    if (session.turn !== turn) session.turn.halted = true;
    else Object.assign(session, { model: running, effort, turn: Object.assign(turn, before) });
    return plan;
  }
  session.agent = plan.agent ?? agent;
  return { ...plan, model: session.model };
}
