import type { ToolContext } from "@opencode/plugin/promise/tool";
import { PROVIDED_TOOLS } from "../../../bridge/mod.ts";
import { isString } from "../../../setup/mod.ts";
import { startBehind } from "../servers.ts";
import { contentOf, type ToolEvent, type V2Result } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

// OpenCode 2 runs only what the request offered, under the name that it had there. So a call to a tool that waits is
// sent to ToolSearch, which runs that tool in its place.

const CARRIER = PROVIDED_TOOLS.find(({ name }) => name === "ToolSearch")!;
/** The same for a tool whose server had not started when the request was sent. */
const LATE_CARRIER = "WaitForMcpServers";
/** A tool in a script: `tools.server.name`, or the same with brackets. */
const IN_SCRIPT = /\btools(?:\.|\[["'`])([\w-]+)(?:["'`]\])?(?:\.|\[["'`])([\w-]+)/g;

function route(v2: V2, event: ToolEvent): void {
  const notes = v2.notes.get(event.sessionID);
  const offered = notes?.offer?.get(event.tool);
  if (!notes || notes.scripts.has(event.id)) return;
  if (offered && !offered.waits) return void (event.tool = offered.calledAs);
  const carrier = offered ? CARRIER.name : LATE_CARRIER;
  const isOfOurServer = [...v2.folder.loaded.catalogue.servers.keys()].some((name) =>
    event.tool.startsWith(`${name}_`)
  );
  if (!offered && !isOfOurServer || notes.offer?.get(carrier)?.waits !== false) return;
  (notes.carried ??= new Map()).set(event.id, { id: event.tool, input: event.input });
  Object.assign(event, { tool: carrier, input: offered ? { query: `select:${event.tool}` } : {} });
}

/** Starts to route calls. This hook is added late, so that it runs last and other plugins' guards see the true call. */
export async function routeCalls(v2: V2): Promise<void> {
  await (v2.routing ??= v2.ctx.tool.hook("execute.before", (event) => route(v2, event as ToolEvent)));
}

/** Runs the waiting tool that a call was meant for, if it was. That tool makes its own permission check. */
export async function runCarried(v2: V2, context: ToolContext): Promise<V2Result | undefined> {
  const call = v2Notes(v2, context.sessionID).carried?.get(context.id);
  if (!call) return undefined;
  await startBehind(v2.starting, call.id);
  const tool = (await v2.ctx.tool.list()).find(({ id }) => id === call.id);
  if (!tool) throw new Error(`The tool ${call.id} is not available.`);
  const result = await tool.execute(call.input, context);
  const { output = "" } = result;
  return {
    content: contentOf(result).length > 0 ? result.content : isString(output) ? output : JSON.stringify(output),
  };
}

/** Gives a carried call that has ended its own tool and input back, for our hook and those after it. */
export function restoreCarried(v2: V2, event: ToolEvent): void {
  const { carried } = v2Notes(v2, event.sessionID);
  const call = carried?.get(event.id);
  if (call) Object.assign(event, { tool: call.id, input: call.input });
  carried?.delete(event.id);
}

/** No script can call the setup's MCP tools. Loads those that one has tried, and says how to call them. */
export async function adviceOnScript(v2: V2, { sessionID, input }: ToolEvent): Promise<string[]> {
  const { offer } = v2Notes(v2, sessionID);
  const ids = Array.from(String(input.code).matchAll(IN_SCRIPT), ([, server, name]) => `${server}_${name}`)
    .filter((id) => offer?.has(id));
  if (ids.length === 0) return [];
  const answer = await v2.bridge.runTool(sessionID, CARRIER, { query: `select:${[...new Set(ids)]}` });
  return [`${answer}\nCall each as a tool of its own: a script cannot reach them.`];
}
