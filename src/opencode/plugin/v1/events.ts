import { usageOf } from "../history.ts";
import type { ArgumentsOf, Part, V1Message } from "./api.ts";
import { type Asked, onAsked, onReplied, type Replied } from "./permission_prompts.ts";
import { type V1, v1Notes } from "./state.ts";
import { onIdleStatus } from "./stop_gate.ts";

type Event =
  | Exclude<ArgumentsOf<"event">[0]["event"], { type: "permission.replied" }>
  | { type: "permission.asked"; properties: Asked }
  | { type: "permission.replied"; properties: Replied };

/** How OpenCode words a denied permission and an interrupted call. */
const REFUSAL = /^The user (rejected|has specified a rule|dismissed)|^Tool execution aborted/;

/** Events are not awaited, so the next request is made to wait for what they start. */
function beforeNextRequest(v1: V1, id: string, work: Promise<void>): Promise<void> {
  const notes = v1Notes(v1, id);
  notes.catchingUp = Promise.allSettled([notes.catchingUp, work]).then(() => {});
  return work;
}

function onMessage(v1: V1, id: string, info: V1Message["info"]): void {
  if (info.role !== "assistant" || info.summary) return;
  v1.bridge.noteReply(id, info.id, info.finish ? usageOf(info.tokens) : undefined);
  v1Notes(v1, id).answered = !info.error && (info.finish === "stop" || info.finish === "length");
}

async function onPart(v1: V1, id: string, part: Part): Promise<void> {
  if (part.type === "compaction") v1Notes(v1, id).trigger = part.auto ? "auto" : "manual";
  // A tool that throws skips `tool.execute.after`.
  if (part.type !== "tool" || part.state.status !== "error") return;
  const { error: text } = part.state;
  const result = { text, status: REFUSAL.test(text) ? "refused" as const : "failed" as const };
  await beforeNextRequest(v1, id, v1.bridge.afterUnseenFailure(id, part.callID, result));
}

/** Passes one of OpenCode's events on. Nothing is awaited before a handler is called, as some change the event. */
export async function onV1Event(v1: V1, given: ArgumentsOf<"event">[0]): Promise<void> {
  const { bridge } = v1;
  const event = given.event as Event;
  if (event.type === "permission.asked") return await onAsked(v1, event.properties);
  if (event.type === "permission.replied") return onReplied(v1, event.properties);

  const about = event.properties as
    | { sessionID?: string; part?: Part; info?: { id: string; sessionID?: string } }
    | undefined;
  const id = about?.sessionID ?? about?.part?.sessionID ?? about?.info?.sessionID ?? about?.info?.id ?? "";
  if (!bridge.session(id)) return;
  switch (event.type) {
    case "message.updated":
      return onMessage(v1, id, event.properties.info);
    case "message.part.updated":
      return await onPart(v1, id, event.properties.part);
    case "session.status":
      return event.properties.status.type === "idle" ? await onIdleStatus(v1, id, event.properties) : undefined;
    case "session.compacted":
      return await beforeNextRequest(v1, id, bridge.afterCompaction(id, v1Notes(v1, id).trigger ?? "auto"));
    case "session.deleted":
      return await bridge.endSession(id);
    case "session.error": {
      const { name, data } = event.properties.error ?? {};
      if (name === "MessageAbortedError") return bridge.afterInterrupt(id);
      if (name !== "APIError" && name !== "ProviderAuthError") return;
      return bridge.afterApiError(id, name === "APIError" ? data?.statusCode as number : 401, String(data?.message));
    }
  }
}
