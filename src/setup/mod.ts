/**
 * Claude Code's files, read into one plain {@linkcode Setup} with its diagnostics. Nothing here knows of OpenCode,
 * runs a user's code, or writes, except for the record of trust.
 *
 * `load.ts` shows the order: `settings/`, then `items/` (agents, skills and commands), `plugins/` and `servers/`.
 * `memory.ts` is apart because start-up does not need it, nor the Markdown parser that it loads.
 *
 * @module
 */
export { HOOK_EVENTS, type HookEvent } from "../claude/mod.ts";
export { loadSetup } from "./load.ts";
export { loadMemory } from "./memory.ts";
export { realOr } from "./places.ts";
export { parseRule } from "./rule.ts";
export { readSettingsText, type SettingsText } from "./settings/scopes.ts";
export { grantTrust, revokeTrust, trustFile } from "./trust.ts";
export type * from "./types.ts";
export { fillVariables, pluginVariables } from "./variables.ts";
export { describeHandler, describePowers, describeServer } from "./waiting.ts";
export { entriesIfAny } from "./walk.ts";
