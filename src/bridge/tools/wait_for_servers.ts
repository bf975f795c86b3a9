import type { BridgeState, Session } from "../session/state.ts";
import type { ProvidedTool } from "./provided.ts";

const startingOf = ({ host, catalogue }: BridgeState) =>
  [...host.startingServers ?? []].filter(([name]) => catalogue.servers.has(name));

/** Lets the model wait for the tools of a server that the first prompt has not waited for. */
export const waitForServers: ProvidedTool = {
  name: "WaitForMcpServers",
  description:
    "Waits for MCP servers that are still starting, whose tools then appear. Use it when the task needs one.",
  schema: {
    type: "object",
    properties: { servers: { type: "array", items: { type: "string" }, description: "Default: all" } },
  },
  async run({ servers }, bridge) {
    const starting = startingOf(bridge);
    const named = starting.filter(([name]) => Array.isArray(servers) && servers.includes(name));
    await Promise.all((named.length > 0 ? named : starting).map(([, start]) => start));
    return "The wait is over. A server whose tools you still lack has failed to start.";
  },
};

const late = new WeakMap<Session, string[]>();

/** The servers that were starting at a session's first request. The tool is offered to it only if there were any. */
export function lateServers(bridge: BridgeState, session: Session): string[] {
  if (!late.has(session)) late.set(session, startingOf(bridge).map(([name]) => name));
  return late.get(session)!;
}
