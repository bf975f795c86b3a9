import type { Verdict } from "../../hooks/mod.ts";
import type { Decision } from "../../permissions/mod.ts";

/** What becomes of a call once hooks and rules have both spoken. `none` leaves it to OpenCode's own policy. */
export interface Ruling {
  effect: "deny" | "ask" | "allow" | "none";
  reason: string;
}

/** Combines the rules' decision with the hooks' verdict. A hook's allow overrides a mode, but never a rule. */
export function combine(decision: Decision, { block, permission, question }: Verdict): Ruling {
  if (block !== undefined) return { effect: "deny", reason: block };
  if (permission === "ask" && decision.effect !== "deny") {
    return { effect: "ask", reason: question ?? "A hook asks for approval." };
  }
  if (permission === "allow" && (decision.byMode || decision.effect === "none")) {
    return { effect: "allow", reason: "A hook allowed it." };
  }
  return { effect: decision.effect, reason: decision.reason };
}
