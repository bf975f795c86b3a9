import { mcpToolName } from "../../claude/mod.ts";
import type { Handler } from "../../setup/mod.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";
import { runHttp } from "./http.ts";
import { runJudge } from "./judge.ts";

function fill(value: unknown, payload: Payload): unknown {
  if (Array.isArray(value)) return value.map((item) => fill(item, payload));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, payload)]));
  }
  if (typeof value !== "string") return value;
  return value.replace(/\$\{([\w.]+)\}/g, (_, path: string) => {
    const found = path.split(".").reduce<unknown>((at, key) => (at as Payload | undefined)?.[key], payload) ?? "";
    return typeof found === "string" ? found : JSON.stringify(found);
  });
}

/** Runs an `mcp_tool` handler, with `${path}` in its input taken from the payload. */
async function runMcpTool(
  { server, tool, input = {} }: Extract<Handler, { type: "mcp_tool" }>,
  payload: Payload,
  { callTool }: HookContext,
  signal: AbortSignal,
): Promise<HandlerOutput> {
  if (!callTool) throw new Error("an mcp_tool hook needs a running OpenCode");
  const stdout = await callTool(mcpToolName(server, tool), fill(input, payload) as Record<string, unknown>, signal);
  return { code: 0, stdout, stderr: "" };
}

/** Runs a handler that asks a server or a model, and stops waiting after `timeout` milliseconds whatever it does. */
export function runService(
  handler: Exclude<Handler, { type: "command" }>,
  payload: Payload,
  context: HookContext,
  timeout: number,
): Promise<HandlerOutput> {
  const limit = new AbortController();
  const interrupt = () => limit.abort(new Error("it was interrupted"));
  const timer = setTimeout(() => limit.abort(new Error("it timed out")), timeout);
  context.signal?.addEventListener("abort", interrupt);
  return new Promise<HandlerOutput>((resolve, reject) => {
    limit.signal.addEventListener("abort", () => reject(limit.signal.reason));
    if (context.signal?.aborted) interrupt();
    else if (handler.type === "http") runHttp(handler, payload, context, limit.signal).then(resolve, reject);
    else if (handler.type === "mcp_tool") runMcpTool(handler, payload, context, limit.signal).then(resolve, reject);
    else runJudge(handler, payload, context, limit.signal).then(resolve, reject);
  }).catch((error: Error) => ({ stdout: "", stderr: error.message })).finally(() => {
    clearTimeout(timer);
    context.signal?.removeEventListener("abort", interrupt);
  });
}
