import { afterUnseenFailure } from "../../../bridge/moments/after_tool.ts";
import { afterCompaction } from "../../../bridge/moments/compaction.ts";
import { endSession } from "../../../bridge/moments/lifecycle.ts";
import { noteReply } from "../../../bridge/moments/request.ts";
import { afterApiError, afterInterrupt } from "../../../bridge/moments/stop.ts";
import type { Session } from "../../../bridge/state.ts";
import { usageOf } from "../history.ts";
import type { ArgumentsOf, Message, Part } from "./api.ts";
import { type Asked, onAsked, onReplied, type Replied } from "./permission_prompts.ts";
import { notesOf, type V1 } from "./state.ts";
import { onIdle } from "./stop_gate.ts";

type Event =
  | Exclude<ArgumentsOf<"event">[0]["event"], { type: "permission.replied" }>
  | { type: "permission.asked"; properties: Asked }
  | { type: "permission.replied"; properties: Replied };

/** How OpenCode words a denied permission and an interrupted call. */
const REFUSAL = /^The user (rejected|has specified a rule|dismissed)|^Tool execution aborted/;

/** Events are not awaited, so the next request is made to wait for what they start. */
function beforeNextRequest(v1: V1, session: Session, work: Promise<void>): Promise<void> {
  const notes = notesOf(v1, session);
  notes.settling = Promise.allSettled([notes.settling, work]).then(() => {});
  return work;
}

function onMessage(v1: V1, session: Session, info: Message["info"]): void {
  if (info.role !== "assistant" || info.summary) return;
  noteReply(session, info.id, info.finish ? usageOf(info.tokens) : undefined);
  notesOf(v1, session).answered = !info.error && (info.finish === "stop" || info.finish === "length");
}

async function onPart(v1: V1, session: Session, part: Part): Promise<void> {
  if (part.type === "compaction") notesOf(v1, session).trigger = part.auto ? "auto" : "manual";
  // A tool that throws skips `tool.execute.after`.
  if (part.type !== "tool" || part.state.status !== "error" || !session.uses.has(part.callID)) return;
  const { error: text } = part.state;
  const result = { text, status: REFUSAL.test(text) ? "refused" as const : "failed" as const };
  await beforeNextRequest(v1, session, afterUnseenFailure(v1.bridge, session, part.callID, result));
}

async function onCompacted(v1: V1, session: Session): Promise<void> {
  const summary = (await v1.bridge.host.history(session.id)).findLast((entry) => entry.type === "summary");
  await afterCompaction(v1.bridge, session, notesOf(v1, session).trigger ?? "auto", summary?.text ?? "");
}

/** Passes one of OpenCode's events on. Nothing is awaited before a handler is called, as some change the event. */
export async function onEvent(v1: V1, given: ArgumentsOf<"event">[0]): Promise<void> {
  const { bridge } = v1;
  const event = given.event as Event;
  if (event.type === "permission.asked") return await onAsked(v1, event.properties);
  if (event.type === "permission.replied") return onReplied(v1, event.properties);

  const about = event.properties as
    | { sessionID?: string; part?: Part; info?: { id: string; sessionID?: string } }
    | undefined;
  const session = bridge.sessions.get(
    about?.sessionID ?? about?.part?.sessionID ?? about?.info?.sessionID ?? about?.info?.id ?? "",
  );
  if (!session) return;
  switch (event.type) {
    case "message.updated":
      return onMessage(v1, session, event.properties.info);
    case "message.part.updated":
      return await onPart(v1, session, event.properties.part);
    case "session.status":
      return event.properties.status.type === "idle" ? await onIdle(v1, session, event.properties) : undefined;
    case "session.compacted":
      return await beforeNextRequest(v1, session, onCompacted(v1, session));
    case "session.deleted":
      return await endSession(bridge, session, "other");
    case "session.error": {
      const { name, data } = event.properties.error ?? {};
      if (name === "MessageAbortedError") return afterInterrupt(bridge, session);
      if (name !== "APIError" && name !== "ProviderAuthError") return;
      return afterApiError(
        bridge,
        session,
        name === "APIError" ? data?.statusCode as number : 401,
        String(data?.message),
      );
    }
  }
}
