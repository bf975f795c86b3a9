/**
 * The part of `hooks/` that OpenCode's start-up needs. `mod.ts` has this and the rest, which is loaded later.
 *
 * @module
 */
export { fireHooks } from "./lazy.ts";
export type { FireOptions, Firing, HookContext, HookRun, ModelQuestion, Payload, Verdict } from "./types.ts";
