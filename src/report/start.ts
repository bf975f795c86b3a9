/**
 * The part of `report/` that OpenCode's start-up needs. `mod.ts` has this and the rest, which is loaded later.
 *
 * @module
 */
export { logProblems } from "./log.ts";
