/**
 * Decides whether a call, in Claude Code's vocabulary, is denied, asked about, allowed, or left to the host.
 *
 * `policy.ts` puts the steps in order. `footprint.ts` works out what a call runs and touches, with `shell/` for a
 * command line. `restriction.ts` looks for a deny or ask rule, `fences.ts` guards the settings files and the edge of
 * the working folders, and `approval.ts` looks for allow rules that cover the whole call. `suggestion.ts` writes the
 * rules that are missing.
 *
 * @module
 */
export { createPolicy, impliesDefaultMode, policyOf } from "./policy.ts";
export { isFailure } from "./shell/exit_code.ts";
export { expandWord, literal, type Word } from "./shell/words.ts";
export { unwrap } from "./shell/wrappers.ts";
export type { Call, Decision, Grants, Policy, Suggestion } from "./types.ts";
