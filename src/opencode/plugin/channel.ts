/**
 * How the plugin and its terminal part talk. They run in different threads or processes, or even on different machines.
 *
 * @module
 */
import type { News, ScreenServices } from "../../bridge/mod.ts";

/** A call of one of the bridge's {@linkcode ScreenServices}. */
export interface ServiceCall {
  service: keyof ScreenServices;
  input?: unknown;
}

/** What the call gave, or the message of what it threw. */
export interface ServiceReply {
  value?: unknown;
  error?: string;
}

/** Makes a call that has come over a channel. */
export async function callService(services: ScreenServices, { service, input }: ServiceCall): Promise<ServiceReply> {
  try {
    // OpenCode 2 takes only JSON, which has no `undefined`.
    return JSON.parse(JSON.stringify({ value: await services[service](input as never) }));
  } catch (error) {
    return { error: (error as Error).message };
  }
}

const ANY_OBJECT = { type: "object" } as const;

/** OpenCode 2's channel. */
export const V2_CHANNEL = {
  id: "claude-bridge",
  methods: { call: { input: ANY_OBJECT, output: ANY_OBJECT } },
  events: { news: { schema: ANY_OBJECT } },
} as const;

/** What goes over OpenCode 1's channel. Everyone hears all of it, so a reply names its call. */
export type V1Packet =
  | { kind: "call"; id: string; call: ServiceCall }
  | { kind: "reply"; id: string; reply: ServiceReply }
  | { kind: "news"; news: News };

const PREFIX = "claude-bridge:";

/** OpenCode 1 has no channel, but passes on to plugins and UIs the event that runs a UI command of any name. */
export function eventOfPacket(packet: V1Packet): { type: "tui.command.execute"; properties: { command: string } } {
  return { type: "tui.command.execute", properties: { command: PREFIX + JSON.stringify(packet) } };
}

/** The packet that one of OpenCode 1's events carries, if it is one of ours. */
export function packetOfEvent({ type, properties }: { type: string; properties?: object }): V1Packet | undefined {
  const command = type === "tui.command.execute" && (properties as { command: string }).command;
  return command && command.startsWith(PREFIX) ? JSON.parse(command.slice(PREFIX.length)) : undefined;
}
