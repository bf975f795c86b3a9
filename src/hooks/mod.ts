/**
 * Claude Code's hooks: select the handlers of an event, run them, and fold their output into one verdict.
 *
 * @module
 */
export { abridged, describeHook, summarizeRun } from "./describe.ts";
export { hookEnv, inheritedEnv } from "./environment.ts";
export { sessionsFolder } from "./files.ts";
export { hookArgv } from "./handlers/command.ts";
export { listLacking, mayPostTo } from "./handlers/http.ts";
export { runHooks } from "./run.ts";
export { type Matcher, matcherSelects, type MatchTarget, parseMatcher, selectHooks } from "./select.ts";
export * from "./start.ts";
export { foldVerdicts, silence } from "./verdict.ts";
export { pathsIn, SCRIPT_NAME } from "./working_folder.ts";
