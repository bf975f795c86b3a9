import { TOOLS } from "../../claude/mod.ts";
import type { Verdict } from "../../hooks/mod.ts";
import { impliesDefaultMode, type Suggestion } from "../../permissions/mod.ts";
import { parseRule } from "../../setup/mod.ts";
import { fireOnCall, hooksOnCall } from "../events/fire.ts";
import { dialogClosed, dialogOpened } from "../events/notifications.ts";
import type { ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import { type BridgeState, rootOf, type RunningUse, type Session } from "../session/state.ts";
import { allowAlways, describeSuggestion, suggestionFor, suggestionsForHooks } from "./always.ts";
import {
  type AskRuling,
  DENIED_BY_HOST,
  type FinalRuling,
  hostPolicy,
  refused,
  rewrite,
  type Ruling,
} from "./judge.ts";

const WHY_WE_ASK = "Your Claude Code settings list what is allowed, so the rest needs approval, as it does there. To " +
  'stop these questions, give opencode.json a rule such as "permission": {"bash": "allow"}, or set ' +
  'permissions.defaultMode to "bypassPermissions", which stops them in Claude Code too. Denies, ask rules and hooks ' +
  "still hold.";
const NEVER_ASKS = "It needs approval, and denyInsteadOfPrompting refuses such calls.";

/** One of OpenCode's own permission prompts. */
export interface HostPrompt {
  /** The tool use that it is for. */
  useId: string;
  /** The folders in question, when it is the prompt for leaving the project. */
  folders?: string[];
}

/** What a host does with one of its own prompts: answer it in the user's place, or let the user answer. */
export type PromptAnswer = { kind: "allow" } | { kind: "deny"; reason: string } | { kind: "leave" };

/** An entry of a PermissionRequest hook's `updatedPermissions`. */
interface PermissionUpdate {
  type?: string;
  behavior?: string;
  mode?: string;
  rules?: { toolName?: string; ruleContent?: string }[];
}

/** A hook's updates last for the session, whatever their `destination`: only the user changes a settings file. */
function applyUpdates({ setup }: BridgeState, { granted }: Session, updates: unknown[] = []): void {
  for (const update of updates) {
    const { type, behavior, mode, rules } = (update ?? {}) as PermissionUpdate;
    if (type === "setMode" && (mode === "default" || mode === "acceptEdits" || mode === "dontAsk")) granted.mode = mode;
    if (type !== "addRules" || !Array.isArray(rules) || (behavior !== "allow" && behavior !== "deny")) continue;
    if (behavior === "allow" && setup.permissions.managedRulesOnly) continue;
    granted[behavior].push(...rules.flatMap(({ toolName, ruleContent }) => {
      const text = ruleContent ? `${toolName}(${ruleContent})` : `${toolName}`;
      return parseRule(text, setup.places.project, "a PermissionRequest hook") ?? [];
    }));
  }
}

async function askHooks(bridge: BridgeState, session: Session, use: RunningUse, call: ToolCall): Promise<Verdict> {
  use.requested = true;
  const fields = { permission_suggestions: suggestionsForHooks(suggestionFor(bridge, session, [call])) };
  const verdict = await fireOnCall(bridge, session, "PermissionRequest", call, fields);
  if (verdict.block === undefined) applyUpdates(bridge, rootOf(session), verdict.updatedPermissions);
  return verdict;
}

const hooksListen = (bridge: BridgeState, session: Session, call: ToolCall) =>
  hooksOnCall(bridge, session, "PermissionRequest", call).length > 0;

/**
 * Lets PermissionRequest hooks answer for a call that a rule, or OpenCode's own policy, would ask about. This happens
 * before the tool starts, because only then can a hook's new input still be applied.
 */
export async function offerToHooks(
  bridge: BridgeState,
  session: Session,
  use: RunningUse,
  call: ToolCall,
  ruling: Ruling,
): Promise<Ruling> {
  if (ruling.kind === "refused" || ruling.kind === "allowed") return ruling;
  const mayAnswer = !(ruling.kind === "ask" && ruling.by === "hook") && hooksListen(bridge, session, call);
  if (ruling.kind === "open" && !mayAnswer) return ruling;
  const own = await hostPolicy(bridge, session, call);
  // OpenCode refuses the call itself, so there is nothing to ask.
  if (ruling.kind === "ask" && own === "deny") return DENIED_BY_HOST;
  if (!mayAnswer || (ruling.kind === "open" && own !== "ask")) return ruling;

  const { block, permission, updatedInput } = await askHooks(bridge, session, use, call);
  if (block !== undefined) return refused(block);
  if (permission !== "allow") return ruling;
  const refusal = await rewrite(bridge, session, call, updatedInput, use.rewritable);
  if (refusal) return refusal;
  const { effect, byMode, reason } = bridge.policy.decide(call, grantsOf(bridge, session));
  const isDenied = updatedInput && effect === "deny" && !byMode;
  return isDenied ? refused(reason) : { kind: "allowed", reason: "A hook approved it." };
}

/** Says once in a conversation why calls are asked about, when no setting says so in as many words. */
function explainAllowList({ setup, host }: BridgeState, session: Session): void {
  const { id, life: { told } } = rootOf(session);
  if (!impliesDefaultMode(setup.permissions) || told.has(WHY_WE_ASK)) return;
  told.add(WHY_WE_ASK);
  host.notify(id, WHY_WE_ASK);
}

/** Asks the user, once, about a tool use of which some calls need approval. */
export async function askUser(
  bridge: BridgeState,
  session: Session,
  { id: useId, calls }: RunningUse,
  asked: Map<ToolCall, AskRuling>,
): Promise<FinalRuling> {
  const { turn } = session;
  const rulings = [...asked.values()];
  const byMode = rulings.every(({ by }) => by === "mode");
  // That nothing approves a call is said once, and only when no rule or hook has a reason of its own.
  const reasons = byMode ? rulings.slice(0, 1) : rulings.filter(({ by }) => by !== "mode");
  const reason = [...new Set(reasons.map(({ reason }) => reason))].join(" ");
  if (bridge.setup.permissions.denyInsteadOfPrompting) return refused(`${reason}\n${NEVER_ASKS}`);
  const suggestion: Suggestion = byMode ? suggestionFor(bridge, session, [...asked.keys()]) : { kind: "none" };
  if (byMode) explainAllowList(bridge, session);

  const question = { useId, calls, reason, byMode, always: describeSuggestion(bridge, suggestion) };
  dialogOpened(bridge, session, useId, calls[0]!.tool);
  const answer = await bridge.host.ask(session.id, question, turn.abort.signal)
    .finally(() => dialogClosed(session, useId));
  if (answer.kind === "approved") {
    if (answer.always) await allowAlways(bridge, session, suggestion);
    return { kind: "allowed", reason: "The user approved it." };
  }
  if (answer.kind === "unanswered") return refused(`${reason}\n${answer.reason}`);
  if (!answer.feedback) turn.halted = turn.rejected = true;
  return refused(`${reason}\n${answer.feedback || "The user rejected this call."}`);
}

/** What becomes of one of OpenCode's prompts that nothing has answered. */
function unansweredPrompt({ setup }: BridgeState): PromptAnswer {
  return setup.permissions.denyInsteadOfPrompting ? { kind: "deny", reason: NEVER_ASKS } : { kind: "leave" };
}

async function askHooksLate(bridge: BridgeState, session: Session, use: RunningUse): Promise<PromptAnswer> {
  const verdicts = await Promise.all(use.calls.map((call) => askHooks(bridge, session, use, call)));
  const block = verdicts.find(({ block }) => block !== undefined)?.block;
  if (block !== undefined) return { kind: "deny", reason: block };
  if (verdicts.some(({ updatedInput }) => updatedInput)) {
    return { kind: "deny", reason: "A hook approved only a rewritten call, too late to apply it." };
  }
  use.approved = verdicts.every(({ permission }) => permission === "allow");
  return use.approved ? { kind: "allow" } : unansweredPrompt(bridge);
}

/**
 * Answers a prompt that OpenCode itself is about to show. The answer is a promise only when hooks must run, so that
 * a host can tell at once whether it has to hold the prompt back.
 */
export function answerHostPrompt(
  bridge: BridgeState,
  session: Session,
  { useId, folders = [] }: HostPrompt,
): PromptAnswer | Promise<PromptAnswer> {
  const use = session.calls.running.get(useId);
  const call = use?.calls[0];
  if (!use || !call) return { kind: "leave" };
  if (use.approved) return { kind: "allow" };

  const { policy } = bridge;
  const grants = grantsOf(bridge, session);
  const onlyReads = TOOLS.get(call.tool)?.file?.access === "Read" ||
    (call.tool === "Bash" && policy.isReadOnly(String(call.input.command), grants, call.shell));
  const isWorking = (folder: string) => policy.isWorkingPath(folder, onlyReads ? grants : undefined);
  if (folders.length > 0 && folders.every(isWorking)) return { kind: "allow" };
  const isForHooks = !use.requested && use.calls.some((each) => hooksListen(bridge, session, each));
  return isForHooks ? askHooksLate(bridge, session, use) : unansweredPrompt(bridge);
}
