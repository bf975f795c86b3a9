import type { Handler } from "../../setup/types.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";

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
export async function runMcpTool(
  { server, tool, input = {} }: Extract<Handler, { type: "mcp_tool" }>,
  payload: Payload,
  { callTool }: HookContext,
  signal: AbortSignal,
): Promise<HandlerOutput> {
  if (!callTool) throw new Error("an mcp_tool hook needs a running OpenCode");
  const name = `mcp__${server}__${tool}`.replace(/[^\w-]/g, "_");
  return { code: 0, stdout: await callTool(name, fill(input, payload) as Record<string, unknown>, signal), stderr: "" };
}
