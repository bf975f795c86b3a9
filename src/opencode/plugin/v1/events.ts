import { usageOf } from "../history.ts";
import type { ArgumentsOf, Part, V1Message } from "./api.ts";
import { removeEmptyReply } from "./empty_reply.ts";
import { answerOf, savePart } from "./parts.ts";
import { type Asked, onAsked, onReplied, type Replied } from "./permission_prompts.ts";
import { type V1, v1Notes } from "./state.ts";
import { onIdleStatus, whileCallerWaits } from "./stop_gate.ts";
import { afterV1Tool } from "./tool_hooks.ts";
import { restoreOwnChoice, retryRefused } from "./turn_model.ts";

type Event =
  | Exclude<ArgumentsOf<"event">[0]["event"], { type: "permission.replied" }>
  | { type: "permission.asked"; properties: Asked }
  | { type: "permission.replied"; properties: Replied };

/** How OpenCode words a denied permission and an interrupted call. */
const REFUSAL = /^The user (rejected|has specified a rule|dismissed)|^Tool execution aborted/;
const FAILED_TASK = /Subagent failed \(task_id: (\w+)\)/;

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

/** Lets a task whose model was refused end on its caller's model, as if it had not failed. Says whether it has. */
async function redoTask(v1: V1, part: Extract<Part, { type: "tool" }>, sessionId: string): Promise<boolean> {
  const { sessionID, callID, tool, state: { input } } = part;
  const start = v1.folder.runtime.now();
  const reply = await whileCallerWaits(v1, sessionId, () => retryRefused(v1, sessionId));
  if (!reply || "error" in reply.info && reply.info.error) return false;
  const output = `<task id="${sessionId}" state="completed">\n<task_result>\n${
    answerOf(reply)
  }\n</task_result>\n</task>`;
  const result = { title: String(input.description), output, metadata: { sessionId, parentSessionId: sessionID } };
  await afterV1Tool(v1, { tool, sessionID, callID, args: input }, result);
  const time = { start: Math.floor(start), end: Math.floor(v1.folder.runtime.now()) };
  const redone: Part = { ...part, state: { status: "completed", input, ...result, time } };
  (v1Notes(v1, sessionID).redone ??= []).push(redone);
  await savePart(v1.client, redone);
  return true;
}

async function afterFailure(v1: V1, part: Extract<Part, { type: "tool" }>, text: string): Promise<void> {
  const child = part.tool === "task" && FAILED_TASK.exec(text)?.[1];
  if (child && await redoTask(v1, part, child).catch((error) => v1.folder.runtime.log("error", String(error)))) return;
  const status = REFUSAL.test(text) ? "refused" : "failed";
  await v1.bridge.afterUnseenFailure(part.sessionID, part.callID, { text, status });
}

async function onPart(v1: V1, id: string, part: Part): Promise<void> {
  if (part.type === "compaction") v1Notes(v1, id).trigger = part.auto ? "auto" : "manual";
  // A tool that throws skips `tool.execute.after`.
  if (part.type !== "tool" || part.state.status !== "error") return;
  await beforeNextRequest(v1, id, afterFailure(v1, part, part.state.error));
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
      if (event.properties.status.type !== "idle") return;
      await onIdleStatus(v1, id, event.properties);
      return await restoreOwnChoice(v1, id);
    case "session.idle":
      return await removeEmptyReply(v1, id);
    case "session.compacted":
      return await beforeNextRequest(v1, id, bridge.afterCompaction(id, v1Notes(v1, id).trigger ?? "auto"));
    case "session.deleted":
      return await bridge.endSession(id);
    case "session.error": {
      const { name, data } = event.properties.error ?? {};
      if (name === "MessageAbortedError") return bridge.afterInterrupt(id);
      if (name !== "APIError" && name !== "ProviderAuthError") return;
      const status = v1Notes(v1, id).refusal = name === "APIError" ? data?.statusCode as number : 401;
      return bridge.afterApiError(id, status, String(data?.message));
    }
  }
}
