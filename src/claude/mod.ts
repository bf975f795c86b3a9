/**
 * Claude Code's vocabulary as typed tables: one row for each hook event, tool and setting. Whatever the rest of the
 * code needs to know about one of them is a column here.
 *
 * @module
 */
export { type Effort, effortOf, EFFORTS } from "./effort.ts";
export { variableRow } from "./environment.ts";
export {
  type Concerned,
  type EventRow,
  eventRow,
  EVENTS,
  GUARD_EVENTS,
  HOOK_EVENTS,
  type HookEvent,
  type Support,
} from "./events.ts";
export { AGENT_FIELDS, COMMON_HANDLER_FIELDS, GROUP_FIELDS, HANDLER_FIELDS, SKILL_FIELDS } from "./fields.ts";
export { intendedKey, type KeyRow, type KeyTable, type ValueType } from "./keys.ts";
export { eventSupport, type Profile } from "./profile.ts";
export { PERMISSION_SETTINGS, type SettingRow, SETTINGS } from "./settings.ts";
export {
  CLAUDE_AGENTS,
  currentToolName,
  DEFAULT_AGENT,
  intendedTool,
  mcpSpelling,
  mcpToolName,
  misnamedTool,
  namesTool,
  respelledTool,
  serverOf,
  type ToolName,
  type ToolRow,
  TOOLS,
} from "./tools.ts";
