import { EVENTS } from "../../claude/mod.ts";
import { describeDiagnostic, hookTitle, inactiveGuards } from "../../report/mod.ts";
import { withoutSecrets } from "../../runtime/mod.ts";
import type { Agent, Hook, Setup, Skill } from "../../setup/mod.ts";
import { counted } from "../../text/mod.ts";
import { type BridgeState, conversations, type Session } from "../session/state.ts";

/** The most lines of one kind in a notice. */
const MOST_SHOWN = 5;

/** The settings that restrict by being set at all. */
const RESTRICTIONS = [
  "blockReadsOutsideWorkingDirectories",
  "blockWritesOutsideWorkingDirectories",
  "disableSkillShellExecution",
  "allowedHttpHookUrls",
  "httpHookAllowedEnvVars",
  "availableModels",
] as const;

const guardingHooks = (hooks: Hook[]): string[] =>
  hooks.filter(({ event }) => EVENTS[event].blocks || EVENTS[event].guard).map(hookTitle);

function limitsOfAgent({ name, tools, callableAgents, disallowedTools, permissionMode }: Agent): string[] {
  return [
    ...tools ? ["tools"] : [],
    ...callableAgents ? ["the list of agents that it may call"] : [],
    ...disallowedTools.map((tool) => `disallowedTools ${tool}`),
    ...permissionMode ? [`permissionMode ${permissionMode}`] : [],
  ].map((limit) => `agent ${name}: ${limit}`);
}

function limitsOfSkill({ name, modelInvocable, disallowedTools, hooks }: Skill): string[] {
  return [
    ...modelInvocable ? [] : ["disable-model-invocation"],
    ...disallowedTools.map(({ text }) => `disallowed-tools ${withoutSecrets(text)}`),
    ...guardingHooks(hooks),
  ].map((limit) => `${name}: ${limit}`);
}

/** @param stays Whether an agent or a skill is still there. The limits of one that has gone are no loss. */
function guardsOf(setup: Setup, stays: (item: Agent | Skill) => boolean = () => true): string[] {
  const { permissions, settings, hooks, agents, skills } = setup;
  const { deny, ask, defaultMode } = permissions;
  const values = { ...permissions, ...settings };
  return [
    ...deny.map(({ text }) => `deny ${withoutSecrets(text)}`),
    ...ask.map(({ text }) => `ask ${withoutSecrets(text)}`),
    ...defaultMode ? [`defaultMode ${defaultMode}`] : [],
    ...RESTRICTIONS.filter((name) => values[name]),
    ...guardingHooks([...hooks, ...agents.flatMap((agent) => agent.hooks)]),
    ...agents.filter(stays).flatMap(limitsOfAgent),
    ...skills.filter(stays).flatMap(limitsOfSkill),
  ];
}

/** A notice of the guards that one setup has and the next lacks, if there are any. */
export function lostGuards(before: Setup, after: Setup): string | undefined {
  const kept = new Set(guardsOf(after));
  const names = new Set([...after.agents, ...after.skills].map(({ name }) => name));
  const lost = [...new Set(guardsOf(before, ({ name }) => names.has(name)))].filter((guard) => !kept.has(guard));
  if (lost.length === 0) return undefined;
  const more = lost.splice(MOST_SHOWN).length;
  return `The setup has changed, and these guards are no longer in force: ${lost.join("; ")}${
    more ? `; and ${more} more` : ""
  }.`;
}

/** Shows a notice in every conversation, or in the next one if there is none yet. */
export function tellEveryone(bridge: BridgeState, text: string): void {
  const listeners = conversations(bridge);
  for (const { id } of listeners) bridge.host.notify(id, text);
  if (listeners.length === 0) bridge.reloading.untold = [...bridge.reloading.untold.slice(-MOST_SHOWN), text];
}

function waitingForTrust({ waiting }: Setup): string[] {
  const kinds = [...new Set(waiting.map(({ kind }) => kind.replace(/s$/, "")))];
  const held = kinds.map((noun) => counted(waiting.filter(({ kind }) => kind.startsWith(noun)).length, noun));
  if (held.length === 0) return [];
  return [`This repository's ${held.join(", ")} will not take effect until you run \`claude-bridge trust\` here.`];
}

/** What a host that takes its items only at start-up is missing. */
export function waitingForRestart(
  { host, catalogue: now, reloading: { first: { catalogue: then } } }: BridgeState,
): string[] {
  if (host.profile.takesNewItems || now === then) return [];
  const differing = <T>(before: Map<string, T>, after: Map<string, T>, registered: (item: T) => unknown) =>
    [...after].filter(([name, item]) => {
      const earlier = before.get(name);
      return !earlier || JSON.stringify(registered(earlier)) !== JSON.stringify(registered(item));
    }).map(([name]) => name);
  const lines = {
    "to get the agents": differing(then.agents, now.agents, (agent) => [agent.tools, agent.disallowedTools]),
    "to start the MCP servers": differing(then.servers, now.servers, ({ transport }) => transport),
    "to stop the MCP servers": differing(now.servers, then.servers, () => true),
    "to see in its menu the commands, which already work when typed,": differing(
      then.commands,
      now.commands,
      () => true,
    ),
  };
  return Object.entries(lines).filter(([, names]) => names.length > 0).map(([purpose, names]) =>
    `Restart OpenCode ${purpose} ${names.slice(0, MOST_SHOWN).join(", ")}${
      names.length > MOST_SHOWN ? " and more" : ""
    }.`
  );
}

/** Tells a conversation which guards are not in force, and what waits for trust or a restart. Each is told once. */
export function tellProblems(bridge: BridgeState, { id, life: { told } }: Session, more: string[] = []): void {
  const { runtime, setup, catalogue, host, reloading } = bridge;
  const isNews = (line: string) => !told.has(line) && !!told.add(line);
  const guards = inactiveGuards({ runtime, setup, catalogue, profile: host.profile })
    .map((guard) => `Not in force: ${describeDiagnostic(guard)}`).filter(isNews);
  const unshown = guards.splice(MOST_SHOWN).length;
  const lines = [
    ...reloading.untold.splice(0),
    ...guards,
    ...unshown ? [`And ${unshown} more. Run \`claude-bridge doctor\` to see them all.`] : [],
    ...[...more, ...waitingForTrust(setup), ...waitingForRestart(bridge)].filter(isNews),
  ];
  if (lines.length > 0) host.notify(id, lines.join("\n"));
}
