import type { ToolContext } from "@opencode/plugin/promise/tool";
import { isString } from "../../../setup/mod.ts";
import { contentOf, type ToolEvent, type V2Result } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

// OpenCode 2 runs only what the request offered, under the name that it had there. So a call to a tool that waits is
// sent to ToolSearch, which runs that tool in its place.

const CARRIER = "ToolSearch";

function route(v2: V2, event: ToolEvent): void {
  const notes = v2.notes.get(event.sessionID);
  const offered = notes?.offer?.get(event.tool);
  if (!notes || !offered || notes.scripts.has(event.id)) return;
  if (!offered.waits) return void (event.tool = offered.calledAs);
  if (notes.offer?.get(CARRIER)?.waits !== false) return;
  (notes.carried ??= new Map()).set(event.id, { id: event.tool, input: event.input });
  Object.assign(event, { tool: CARRIER, input: { query: `select:${event.tool}` } });
}

/** Starts to route calls. This hook is added late, so that it runs last and other plugins' guards see the true call. */
export async function routeCalls(v2: V2): Promise<void> {
  await (v2.routing ??= v2.ctx.tool.hook("execute.before", (event) => route(v2, event as ToolEvent)));
}

/** Runs the waiting tool that a call was meant for, if it was. That tool makes its own permission check. */
export async function runCarried(v2: V2, context: ToolContext): Promise<V2Result | undefined> {
  const { carried } = v2Notes(v2, context.sessionID);
  const call = carried?.get(context.id);
  if (!call) return undefined;
  carried?.delete(context.id);
  const tool = (await v2.ctx.tool.list()).find(({ id }) => id === call.id);
  if (!tool) throw new Error(`The tool ${call.id} is gone.`);
  const result = await tool.execute(call.input, context);
  const { output = "" } = result;
  return {
    content: contentOf(result).length > 0 ? result.content : isString(output) ? output : JSON.stringify(output),
  };
}
