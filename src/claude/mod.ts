/**
 * Claude Code's vocabulary as typed tables: one row for each hook event, tool and setting. Whatever the rest of the
 * code needs to know about one of them is a column here.
 *
 * @module
 */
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
export { eventSupport, type Profile } from "./profile.ts";
export {
  currentToolName,
  mcpSpelling,
  mcpToolName,
  namesTool,
  respelledTool,
  serverOf,
  type ToolName,
  type ToolRow,
  TOOLS,
} from "./tools.ts";
