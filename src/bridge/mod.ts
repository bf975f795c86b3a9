/**
 * What happens at each moment of a session, in Claude's vocabulary. {@linkcode createBridge} is the whole surface, and
 * {@linkcode Host} is what it needs in return.
 *
 * Inside, each folder uses only those before it:
 *
 * - `session/` holds the state.
 * - `models/` turns Claude's names for models and effort into the provider's.
 * - `events/` fires hooks.
 * - `door/` decides whether a command may run or a file may reach a model. Nothing else does.
 * - `reload/` follows the setup's files, and tells the user of guards that are not in force.
 * - `context/` makes what the model and the hooks are given: memory, skills, variables and tool responses.
 * - `tools/` has one file for each tool that the bridge provides, and decides which tools a request carries.
 * - `screen/` serves a terminal UI: the status line, the panel and the choice of trust.
 * - `moments/` puts these in order for a prompt, a request, a tool call and a stop.
 *
 * @module
 */
export { type Bridge, createBridge } from "./bridge.ts";
export type { Fork } from "./context/skills.ts";
export type { Recipient } from "./context/system_prompt.ts";
export type { Replacement } from "./context/tool_response.ts";
export type { PromptAnswer } from "./door/approval.ts";
export type * from "./host.ts";
export { isSameModel } from "./models/pick.ts";
export type { ToolPlan } from "./moments/before_tool.ts";
export type { CompactionTrigger } from "./moments/lifecycle.ts";
export type { SendPlan } from "./moments/prompt.ts";
export type { ScreenServices } from "./screen/services.ts";
export type { Showing, StatusOutput } from "./screen/status_line.ts";
export * from "./start.ts";
export type { HostTool, ToolOffer } from "./tools/offer.ts";
export type { ProvidedTool } from "./tools/provided.ts";
export { LONGEST_TOOL_NAME } from "./tools/short_names.ts";
