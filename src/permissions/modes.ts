import type { PermissionMode } from "../setup/types.ts";
import type { Subject } from "./subject.ts";
import type { Decision } from "./types.ts";

/** Whether Claude Code asks about a call of this kind when nothing approves it. */
export function needsApproval({ call, file, line }: Subject): boolean {
  return !!(file ?? line) || /^(WebFetch$|WebSearch$|mcp__)/.test(call.tool);
}

/** The question that a mode puts when nothing approves a call. */
export function askByMode({ call }: Subject, mode: PermissionMode): Decision {
  const reason = `No permission rule allows this ${call.tool} call, which needs approval in ${mode} mode.`;
  return { effect: "ask", reason, rules: [], byMode: true };
}

/** Plan mode refuses the editing tools, whatever allows them. */
export function refuseByPlan({ file }: Subject, mode: PermissionMode | undefined): Decision | undefined {
  if (mode !== "plan" || file?.access !== "Edit") return undefined;
  return { effect: "deny", reason: "Files cannot be changed in plan mode.", rules: [] };
}

/** `dontAsk` mode refuses whatever would be asked. */
export function withoutQuestion(decision: Decision, mode: PermissionMode | undefined): Decision {
  if (mode !== "dontAsk" || decision.effect !== "ask") return decision;
  return { ...decision, effect: "deny", reason: `${decision.reason} It is refused, because dontAsk mode never asks.` };
}
