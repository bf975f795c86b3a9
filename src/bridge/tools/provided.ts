import type { ToolName } from "../../claude/mod.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { todoWrite } from "./todo_write.ts";
import { toolSearch } from "./tool_search.ts";
import { waitForServers } from "./wait_for_servers.ts";

/**
 * One of Claude's tools that the bridge supplies to a host that lacks it. Its calls pass through hooks, rules and
 * agents' tool lists like any other. Start-up registers it, so its file imports anything heavy only when it runs.
 */
export interface ProvidedTool {
  name: ToolName;
  description: string;
  /** The JSON Schema of its input. */
  schema: Record<string, unknown>;
  /** Gives the text for the model. What it throws fails the call with that message. */
  run(input: Record<string, unknown>, bridge: BridgeState, session: Session): string | Promise<string>;
  /** The `tool_response` of a call that has run, where the text of its result does not hold that. */
  response?(input: Record<string, unknown>, bridge: BridgeState, session: Session): Promise<unknown>;
}

/** Every tool that the bridge can supply. */
export const PROVIDED_TOOLS: readonly ProvidedTool[] = [todoWrite, toolSearch, waitForServers];
