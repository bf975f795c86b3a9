import type { Fields } from "../../../setup/mod.ts";
import { effectOf, type HostRule } from "../../tools/rules.ts";
import { toCalls } from "../../tools/translate.ts";
import { startBehind } from "../servers.ts";
import { configRules, type V1, v1Notes } from "./state.ts";
import { afterV1Tool, beforeV1Tool } from "./tool_hooks.ts";
import type { RequestStart } from "./tool_list.ts";

/** Calls an MCP tool through OpenCode's own connection, once its server has started. Gives the text of the result. */
export async function callServerTool(
  v1: V1,
  sessionId: string,
  tool: string,
  input: Fields,
  signal: AbortSignal,
): Promise<string> {
  await startBehind(v1.starting, tool);
  signal.throwIfAborted();
  const parentId = v1.bridge.session(sessionId)?.rootId ?? sessionId;
  const action = effectOf(configRules(v1), tool) === "deny" ? "deny" : "allow";
  const permission: HostRule[] = [{ permission: tool, pattern: "*", action }];
  const state = await v1.ghost.call({ parentId, turn: v1Notes(v1, parentId).turn, tool, input, permission, signal });
  if (state?.status === "completed" && state.title !== "Invalid Tool") return state.output;
  throw new Error(state?.status === "error" ? state.error : `OpenCode has no tool ${tool}`);
}

/** A model's call as OpenCode would have run it, hooks and all, had the tool been there when the request was sent. */
async function runLateCall(v1: V1, sessionID: string, tool: string, args: Fields, callID: string, signal: AbortSignal) {
  // Only OpenCode's own run of the tool can ask the user on behalf of OpenCode's rules.
  if (await v1.bridge.hostPolicy(sessionID, toCalls(v1, tool, args)[0]!) !== "allow") {
    await startBehind(v1.starting, tool);
    throw new Error(`The server of ${tool} was still starting. If the tool is offered now, call it again.`);
  }
  await beforeV1Tool(v1, { tool, sessionID, callID }, { args });
  const result = { content: [{ type: "text", text: await callServerTool(v1, sessionID, tool, args, signal) }] };
  await afterV1Tool(v1, { tool, sessionID, callID, args }, result as never);
  return { title: "", metadata: {}, output: result.content.map(({ text }) => text).join("\n\n") };
}

/** Makes a request's tools answer to any name of a server that is still starting, so that such a call waits and runs. */
export function acceptLateCalls(v1: V1, { metadata, tools }: RequestStart): void {
  const sessionId = metadata?.sessionId ?? "";
  const starting = new Map(v1.starting);
  if (starting.size === 0 || !tools?.WaitForMcpServers || !v1.bridge.session(sessionId)) return;
  const standIn = (tool: string) => ({
    ...tools.WaitForMcpServers,
    execute: (args: Fields, { toolCallId, abortSignal }: { toolCallId: string; abortSignal: AbortSignal }) =>
      runLateCall(v1, sessionId, tool, args, toolCallId, abortSignal),
  });
  const get = (plain: object, name: string | symbol) =>
    typeof name === "string" && startBehind(starting, name) ? standIn(name) : Reflect.get(plain, name);
  Object.setPrototypeOf(tools, new Proxy({}, { get }));
}
