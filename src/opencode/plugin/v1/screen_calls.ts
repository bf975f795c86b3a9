import { callService, eventOfPacket, type V1Packet } from "../channel.ts";
import { request } from "./api.ts";
import type { V1 } from "./state.ts";

/** Sends a packet to the terminal UIs. */
export function sendPacket({ client, headless, folder }: V1, packet: V1Packet): void {
  if (headless) return;
  request(client, "post", "/tui/publish", eventOfPacket(packet))
    .catch((error) => folder.runtime.log("warn", `Could not reach the terminal UI: ${error}`));
}

/** Answers a terminal UI's call. */
export async function answerScreen(v1: V1, { id, call }: Extract<V1Packet, { kind: "call" }>): Promise<void> {
  sendPacket(v1, { kind: "reply", id, reply: await callService(v1.bridge.screen, call) });
}
