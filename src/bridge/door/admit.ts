import { agentWithholds, hostAgentName } from "../../catalogue/mod.ts";
import { EVENTS, HOOK_EVENTS, TOOLS } from "../../claude/mod.ts";
import { hooksOnCall } from "../events/fire.ts";
import type { ToolCall } from "../host.ts";
import type { BridgeState, RunningUse, Session } from "../session/state.ts";
import { askUser, offerToHooks } from "./approval.ts";
import { bringsKeptInstructions, isKeptFromConsultant } from "./files.ts";
import {
  type AskRuling,
  DENIED_BY_HOST,
  type FinalRuling,
  hostPolicy,
  isRestricted,
  judge,
  refused,
  type Ruling,
} from "./judge.ts";

const CALL_EVENTS = HOOK_EVENTS.filter((event) => EVENTS[event].tool);

/**
 * The calls to judge for a call whose id could be the tool of more than one server: every reading that has a guard
 * of its own, or else the first that the agent may use.
 */
export function guardedReadings(bridge: BridgeState, session: Session, call: ToolCall): ToolCall[] {
  if (!call.couldAlsoBe?.length) return [call];
  const { catalogue } = bridge;
  const agent = catalogue.agents.get(session.agent);
  const readings = [call, ...call.couldAlsoBe.map((tool) => ({ ...call, tool }))];
  const hooks = readings.map((each) => CALL_EVENTS.flatMap((event) => hooksOnCall(bridge, session, event, each)));
  const guarded = readings.filter((each, index) => {
    return isRestricted(bridge, session, each) ||
      (agent && agentWithholds(catalogue, { ...agent, tools: undefined }, each.tool)) ||
      hooks[index]!.some((hook) => !hooks.every((selected) => selected.includes(hook)));
  });
  return guarded.length > 0 ? guarded : [readings.find(({ tool }) => !agentWithholds(catalogue, agent, tool)) ?? call];
}

/** Why a call cannot be made at all in this session. */
function whyUnavailable(bridge: BridgeState, session: Session, { tool, input }: ToolCall): string | undefined {
  const { catalogue, reloading } = bridge;
  const agent = catalogue.agents.get(session.agent);
  if (agentWithholds(catalogue, agent, tool)) return `This agent may not use ${tool}.`;
  if (session.parent && session.turn.requests > (agent?.maxTurns ?? Infinity)) {
    return "This agent has used up its turns. Answer with what you have.";
  }
  if (tool === "Skill" && catalogue.skills.get(String(input.skill))?.modelInvocable === false) {
    return `Only the user can invoke the skill ${input.skill}.`;
  }
  // A command that the user typed may name any agent.
  if (tool !== "Agent" || (session.turn.forked && session.turn.requests === 0)) return undefined;
  const wanted = String(input.subagent_type);
  if (!session.parent && agent?.callableAgents?.includes(wanted) === false) {
    return `This agent may call only these agents: ${agent.callableAgents.join(", ")}.`;
  }
  // A host that still offers a removed agent would run it without its hooks.
  const hostName = hostAgentName(reloading.first.catalogue, wanted);
  const isGone = reloading.first.catalogue.agents.has(hostName) && !catalogue.agents.has(hostName);
  return isGone ? `The agent ${wanted} no longer exists.` : undefined;
}

async function ruleOn(bridge: BridgeState, session: Session, use: RunningUse, call: ToolCall): Promise<Ruling> {
  const unavailable = whyUnavailable(bridge, session, call);
  if (unavailable) return refused(unavailable);
  const { id, rewritable, caution, context } = use;
  const fields = { tool_use_id: id, ...use.fields };
  const asWritten = call.input;
  let ruling = await judge(bridge, session, call, { event: "PreToolUse", fields, rewritable, caution, context });
  ruling = await offerToHooks(bridge, session, use, call, ruling);
  if (ruling.kind === "refused") return ruling;

  const unavailableNow = call.input !== asWritten && whyUnavailable(bridge, session, call);
  if (unavailableNow) return refused(unavailableNow);
  // OpenCode checks only the tool that it runs.
  if (call.implied && await hostPolicy(bridge, session, call) === "deny") return DENIED_BY_HOST;
  const { access, field = "" } = TOOLS.get(call.tool)?.file ?? {};
  const path = String(call.input[field] ?? ".");
  if (access === "Read" && await isKeptFromConsultant(bridge, session, path)) {
    return refused("A consulted model may not read this path.");
  }
  const isTainted = call.tool === "Read" && await bringsKeptInstructions(bridge, session, path);
  return isTainted
    ? refused("An instruction file beside this path leads to what a consulted model may not read.")
    : ruling;
}

/** Takes a tool use through hooks, rules and, if need be, one question to the user. */
export async function admit(bridge: BridgeState, session: Session, use: RunningUse): Promise<FinalRuling> {
  const asked = new Map<ToolCall, AskRuling>();
  const decided: FinalRuling[] = [];
  for (const call of use.calls) {
    const ruling = await ruleOn(bridge, session, use, call);
    if (ruling.kind === "refused") return ruling;
    if (session.turn.abort.signal.aborted) return refused("Interrupted.");
    if (ruling.kind === "ask") asked.set(call, ruling);
    else decided.push(ruling);
  }
  if (asked.size === 0) return decided.find(({ kind }) => kind === "open") ?? decided[0] ?? { kind: "open" };
  return askUser(bridge, session, use, asked);
}
