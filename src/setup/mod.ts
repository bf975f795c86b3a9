/**
 * Claude Code's files, read into one plain {@linkcode Setup} with its diagnostics. Nothing here knows of OpenCode,
 * runs a user's code, or writes, except for the record of trust.
 *
 * `load.ts` shows the order: `settings/`, then `items/` (agents, skills and commands), `plugins/` and `servers/`.
 * `memory.ts` is apart because start-up does not need it, nor the Markdown parser that it loads.
 *
 * @module
 */
export { readClaudeState } from "./claude_state.ts";
export { type Reader, readJson, readJsonText } from "./files.ts";
export { jsonFault } from "./json_fault.ts";
export { loadMemory } from "./memory.ts";
export { globMatcher, globsOf } from "./memory/globs.ts";
export { isHarmlessLink } from "./paths.ts";
export { realOr } from "./places.ts";
export { parseRule, patternFlaw } from "./rule.ts";
export { localSettingsFile, saveAllowRules } from "./settings/saving.ts";
export { readSettingsText } from "./settings/scopes.ts";
export * from "./start.ts";
export { grantTrust, isFamiliarFolder, revokeTrust, trustFile } from "./trust.ts";
export type * from "./types.ts";
export { isFields } from "./values.ts";
export { pathVariables, pluginVariables } from "./variables.ts";
export { describeHandler, describePowers, describeServer } from "./waiting.ts";
export { entriesIfAny } from "./walk.ts";
