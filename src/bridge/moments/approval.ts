import type { Verdict } from "../../hooks/mod.ts";
import { parseRule } from "../../setup/rule.ts";
import { callFields, fire, hooksFor, subjectOf } from "../guards/fire.ts";
import { grantsOf } from "../guards/grants.ts";
import type { ToolCall } from "../host.ts";
import { type Bridge, rootOf, type RunningUse, type Session } from "../state.ts";
import { answeredByUser, waitingForPermission } from "./notifications.ts";

/** The reason for a refusal, an approval with perhaps a new input, or nothing to leave the call to OpenCode. */
export type Approval = string | { input?: Record<string, unknown> } | undefined;

interface PermissionUpdate {
  type?: string;
  behavior?: string;
  mode?: string;
  rules?: { toolName?: string; ruleContent?: string }[];
}

/** Updates last for the session, whatever their `destination`: we never write to Claude's settings. */
function applyUpdates({ setup }: Bridge, { granted }: Session, updates: unknown[] = []): void {
  for (const update of updates) {
    const { type, behavior, mode, rules } = (update ?? {}) as PermissionUpdate;
    if (type === "setMode" && (mode === "default" || mode === "acceptEdits" || mode === "dontAsk")) granted.mode = mode;
    if (type !== "addRules" || !Array.isArray(rules) || (behavior !== "allow" && behavior !== "deny")) continue;
    granted[behavior].push(...rules.flatMap(({ toolName, ruleContent }) => {
      const text = ruleContent ? `${toolName}(${ruleContent})` : `${toolName}`;
      return parseRule(text, setup.places.project, "a PermissionRequest hook") ?? [];
    }));
  }
}

async function requestPermission(bridge: Bridge, session: Session, use: RunningUse, call: ToolCall): Promise<Verdict> {
  use.requested = true;
  const fields = { ...callFields(bridge, call), permission_suggestions: [] };
  const verdict = await fire(bridge, session, "PermissionRequest", fields, subjectOf(bridge, call));
  if (verdict.block === undefined) applyUpdates(bridge, rootOf(session), verdict.updatedPermissions);
  return verdict;
}

const isListenedFor = (bridge: Bridge, session: Session, call: ToolCall) =>
  hooksFor(bridge, session, "PermissionRequest", subjectOf(bridge, call)).length > 0;

function describeCall({ tool, input }: ToolCall): string {
  const detail = input.command ?? input.file_path ?? input.url ?? input.skill ?? input.subagent_type ??
    JSON.stringify(input);
  return `${tool}(${detail})`;
}

/**
 * Gets a call approved by a PermissionRequest hook or by the user. This happens before the tool runs,
 * because only then can a hook's new input still be applied.
 *
 * @param reason Why a rule or a hook wants approval. Without it, only OpenCode's own policy may.
 * @param userOnly A hook said `ask`, which no other hook may answer.
 */
export async function approve(
  bridge: Bridge,
  session: Session,
  use: RunningUse,
  call: ToolCall,
  reason: string | undefined,
  userOnly: boolean,
): Promise<Approval> {
  const { host } = bridge;
  if (use.agreed.has(call.input.file_path)) return {};
  const listened = !userOnly && isListenedFor(bridge, session, call);
  if (reason === undefined && !listened) return undefined;
  const policy = await host.policy(session.id, call);
  // OpenCode refuses the call itself, so there is nothing to ask.
  if (policy === "deny" && reason !== undefined) return "OpenCode's own permissions deny this call.";
  if (reason === undefined && policy !== "ask") return undefined;

  if (listened) {
    const { block, permission, updatedInput } = await requestPermission(bridge, session, use, call);
    if (block !== undefined) return block;
    if (permission === "allow") return { input: updatedInput };
  }
  if (reason === undefined) return undefined;
  waitingForPermission(bridge, session, use.id, call.tool);
  const refusal = await host.ask(session.id, use.id, `${describeCall(call)}: ${reason}`, session.turn.abort.signal)
    .finally(() => answeredByUser(session, use.id));
  if (refusal === undefined) use.agreed.add(call.input.file_path);
  if (refusal === "") session.turn.halted = true;
  return refusal === undefined ? {} : `${reason}\n${refusal || "The user rejected this call."}`;
}

/** One of OpenCode's own permission prompts. */
export interface HostPrompt {
  /** The tool use that it is for. */
  useId: string;
  /** The folders in question, when it is the prompt for leaving the project. */
  folders?: string[];
}

/** An answer to OpenCode's prompt in the user's place, or nothing to let the user answer. */
export type PromptAnswer = "allow" | { deny: string } | undefined;

/**
 * The moment when OpenCode itself is about to ask the user. The answer is a promise only when hooks must run,
 * so that a host can tell at once whether it has to hold the prompt back.
 */
export function beforeHostPrompt(
  bridge: Bridge,
  session: Session,
  { useId, folders }: HostPrompt,
): PromptAnswer | Promise<PromptAnswer> {
  const use = session.uses.get(useId);
  const call = use?.calls[0];
  if (!use || !call) return undefined;
  if (use.approved) return "allow";

  const { policy } = bridge;
  const grants = grantsOf(bridge, session);
  const onlyReads = /^(Read|Glob|Grep)$/.test(call.tool) ||
    (call.tool === "Bash" && policy.isReadOnly(String(call.input.command), grants));
  if (folders?.length && folders.every((folder) => policy.isWorkingPath(folder, onlyReads ? grants : undefined))) {
    return "allow";
  }
  if (use.requested || !use.calls.some((each) => isListenedFor(bridge, session, each))) return undefined;

  return Promise.all(use.calls.map((each) => requestPermission(bridge, session, use, each))).then((verdicts) => {
    const deny = verdicts.find(({ block }) => block !== undefined)?.block ??
      (verdicts.some(({ updatedInput }) => updatedInput)
        ? "A hook approved only a rewritten call, too late to apply it."
        : undefined);
    if (deny !== undefined) return { deny };
    use.approved = verdicts.every(({ permission }) => permission === "allow");
    return use.approved ? "allow" : undefined;
  });
}
