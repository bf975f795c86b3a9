import { resolve } from "node:path";
import { EVENTS, type HookEvent } from "../../claude/mod.ts";
import type { Verdict } from "../../hooks/mod.ts";
import { type Call, type Decision, type Grants, impliesDefaultMode } from "../../permissions/mod.ts";
import { isInside } from "../../setup/mod.ts";
import { fireOnCall } from "../events/fire.ts";
import type { Reach, ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import type { BridgeState, Session } from "../session/state.ts";

/** What becomes of a call. */
export type Ruling =
  | { kind: "refused"; reason: string }
  /** `mode` asks only because nothing approves the call. When a `hook` asks, no other hook may answer. */
  | { kind: "ask"; reason: string; by: "mode" | "rule" | "hook" }
  | { kind: "allowed"; reason: string }
  /** Nothing of Claude's decides, so OpenCode's own policy does. */
  | { kind: "open" };

/** The circumstances in which a call is judged. */
export interface Hearing {
  /** The event whose hooks guard it, and that event's own payload fields. */
  event: HookEvent;
  fields: Record<string, unknown>;
  /** Whether a hook's new input can be applied. */
  rewritable: boolean;
  /** Why the user must be asked whatever the rules allow. */
  caution?: string;
  /** What holds in place of the session's own grants. */
  grants?: Grants;
  /** Takes the texts that the hooks have for the model. */
  context: string[];
}

/** A ruling that needs an answer. */
export type AskRuling = Extract<Ruling, { kind: "ask" }>;

/** A ruling that needs none. */
export type FinalRuling = Exclude<Ruling, AskRuling>;

/** A refusal. */
export const refused = (reason: string): FinalRuling => ({ kind: "refused", reason });

/** The refusal of a call that OpenCode's own rules deny. */
export const DENIED_BY_HOST: FinalRuling = refused("OpenCode's own permissions deny this call.");

function reachOf({ policy, setup }: BridgeState, call: Call, grants: Grants): Reach {
  const { commands, paths } = policy.reachOf(call);
  const outside = paths.filter((path) => !isInside(setup.places.root, path))
    .map((path) => ({ path, isWorking: policy.isWorkingPath(path, grants) }));
  return { call, commands, outside };
}

/** What OpenCode's own rules make of a call. */
export function hostPolicy(
  bridge: BridgeState,
  session: Session,
  call: Call,
  grants: Grants = grantsOf(bridge, session),
): Promise<"allow" | "ask" | "deny"> {
  return bridge.host.policy(session.id, reachOf(bridge, call, grants));
}

/**
 * What the rules say. With an allow list and no mode, the rest needs approval as in `default` mode, except for the
 * calls that the user has written a rule for in OpenCode itself.
 */
async function decide(bridge: BridgeState, session: Session, call: Call, grants: Grants): Promise<Decision> {
  const { policy, setup, host } = bridge;
  if (!impliesDefaultMode(setup.permissions)) return policy.decide(call, grants);
  const mode = grants.mode ?? "default";
  const decision = policy.decide(call, { ...grants, mode });
  const isLeftToHost = decision.byMode && (!grants.mode || mode === "acceptEdits") &&
    await host.hasOwnRule(session.id, reachOf(bridge, call, grants));
  return isLeftToHost ? policy.decide(call, { ...grants, mode: undefined }) : decision;
}

/** Puts a hook's new input in place of a call's own. Gives the refusal when that may not be done. */
export async function rewrite(
  bridge: BridgeState,
  session: Session,
  call: ToolCall,
  input: Call["input"] | undefined,
  rewritable: boolean,
): Promise<Ruling | undefined> {
  if (!input || JSON.stringify(input) === JSON.stringify(call.input)) return undefined;
  if (!rewritable) return refused("A hook rewrote this call, which cannot be rewritten. It was not run.");
  // OpenCode will see only the new input, so a wrapper put before a command would lift its deny.
  if (await hostPolicy(bridge, session, call) === "deny") return DENIED_BY_HOST;
  const { file_path: path } = input;
  call.input = typeof path === "string" ? { ...input, file_path: resolve(bridge.setup.places.project, path) } : input;
}

/** Combines the rules' decision with the hooks' verdict. A hook's allow overrides a mode, but never a rule. */
function combine({ effect, reason, byMode }: Decision, { permission, question }: Partial<Verdict>): Ruling {
  if (permission === "ask" && effect !== "deny") {
    return { kind: "ask", reason: question ?? "A hook asks for approval.", by: "hook" };
  }
  if (permission === "allow" && (byMode || effect === "none")) return { kind: "allowed", reason: "A hook allowed it." };
  if (effect === "ask") return { kind: "ask", reason, by: byMode ? "mode" : "rule" };
  return effect === "none" ? { kind: "open" } : { kind: effect === "deny" ? "refused" : "allowed", reason };
}

/** Puts a call to its hooks and then to the rules. A hook's rewrite changes the call's `input`. */
export async function judge(bridge: BridgeState, session: Session, call: ToolCall, hearing: Hearing): Promise<Ruling> {
  const { event, fields, rewritable, caution, context } = hearing;
  const asWritten = call.input;
  const verdict = await fireOnCall(bridge, session, event, call, fields);
  context.push(...verdict.context);
  const refusal = verdict.block === undefined
    ? await rewrite(bridge, session, call, verdict.updatedInput, rewritable)
    : refused(verdict.block);

  const grants = hearing.grants ?? grantsOf(bridge, session);
  let decision = await decide(bridge, session, call, grants);
  bridge.host.observe?.({ kind: "rules", call, rewritten: call.input !== asWritten, decision });
  if (refusal) return refusal;

  if (caution && decision.effect !== "deny") decision = { effect: "ask", reason: caution, rules: [] };
  // Only PreToolUse's allow approves a call. PreSkillShellCommand's means only that the hook does not object.
  const ruling = combine(decision, verdict.permission === "allow" && !EVENTS[event].guard ? {} : verdict);
  return ruling.kind === "ask" && grants.mode === "dontAsk" ? refused(ruling.reason) : ruling;
}

/** Judges a command that the bridge itself would run. Nobody can be asked, so whatever needs approval is refused. */
export async function judgeUnasked(
  bridge: BridgeState,
  session: Session,
  call: ToolCall,
  hearing: Hearing,
): Promise<FinalRuling> {
  const ruling = await judge(bridge, session, call, hearing);
  if (ruling.kind === "refused" || ruling.kind === "ask") return refused(ruling.reason);
  const own = await hostPolicy(bridge, session, call, hearing.grants);
  if (own === "deny") return DENIED_BY_HOST;
  const needsApproval = own === "ask" && ruling.kind === "open" &&
    !bridge.policy.isReadOnly(String(call.input.command), hearing.grants, call.shell);
  return needsApproval ? refused("It would need approval. Add it to `allowed-tools`, or to the allow rules.") : ruling;
}

/** Whether a deny or an ask rule covers a call, whatever the mode makes of it. */
export function isRestricted(bridge: BridgeState, session: Session, call: Call): boolean {
  const { effect, byMode } = bridge.policy.decide(call, grantsOf(bridge, session));
  return (effect === "deny" || effect === "ask") && !byMode;
}
