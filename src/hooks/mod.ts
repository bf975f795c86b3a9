/**
 * Claude Code's hooks: select the handlers of an event, run them, and fold their output into one verdict.
 *
 * @module
 */
export { describeHook } from "./describe.ts";
export { eventRow, EVENTS, type Support } from "../claude/mod.ts";
export { fireHooks, sessionsFolder } from "./fire.ts";
export { inheritedEnv } from "./handlers/command.ts";
export { runHooks } from "./run.ts";
export { type Matcher, matcherSelects, type MatchTarget, parseMatcher, selectHooks } from "./select.ts";
export {
  type AssistantReply,
  createTranscript,
  type Entry,
  type Transcript,
  type Usage,
} from "../transcript/writer.ts";
export type { FireOptions, Firing, HookContext, HookRun, ModelQuestion, Payload, Verdict } from "./types.ts";
export { foldVerdicts, silence, summarizeRun } from "./verdict.ts";
