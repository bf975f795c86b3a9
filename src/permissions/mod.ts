/**
 * Decides whether a call, in Claude Code's vocabulary, is denied, asked about, allowed, or left to the host.
 *
 * `policy.ts` puts the steps in order: `restriction.ts` looks for a deny or ask rule, `approval.ts` for allow rules
 * that cover the whole call, and `modes.ts` settles the rest. `shell/` works out what a Bash line runs and touches.
 *
 * @module
 */
export { createPolicy, policyOf } from "./policy.ts";
export { isFailure } from "./shell/exit_code.ts";
export { namesTool } from "./tool_name.ts";
export type { Call, Decision, Grants, Policy } from "./types.ts";
export { matchesWildcard } from "../text/wildcard.ts";
