import type { Session } from "../../../bridge/state.ts";
import type { SessionHooks } from "./api.ts";
import { notesOf, type V2 } from "./state.ts";

type Request = SessionHooks["context"];
type Message = Request["messages"][number];

/** Where a session's insertions are stored. */
export const storageKey = (sessionId: string): string => `context/${sessionId}`;

/** A tool's result has no id of its own, so it goes by its call's. */
const anchorOf = ({ id, content }: Message) => id ?? content.map((part) => "id" in part ? part.id : "").join();

/**
 * Adds texts at the end of a request. A message sent now would arrive one request late and cause another, so they
 * are put into the request instead, and into every later one at the same place.
 */
export async function insertLateContext(v2: V2, session: Session, request: Request, texts: string[]): Promise<void> {
  const { storage } = v2.ctx;
  const notes = notesOf(v2, session);
  notes.insertions ??= await storage.get(storageKey(session.id)) as Record<string, string> | undefined ?? {};
  const last = request.messages.findLast(anchorOf);
  if (last && texts.length > 0) {
    const anchors = new Set(request.messages.map(anchorOf));
    const kept = Object.entries(notes.insertions).filter(([anchor]) => anchors.has(anchor));
    const text = [notes.insertions[anchorOf(last)] ?? [], texts].flat().join("\n\n");
    notes.insertions = { ...Object.fromEntries(kept), [anchorOf(last)]: text };
    await storage.set(storageKey(session.id), notes.insertions);
  }
  const { insertions } = notes;
  if (Object.keys(insertions).length === 0) return;
  request.messages = request.messages.flatMap((message) => {
    const text = insertions[anchorOf(message)];
    return text ? [message, { role: "user", content: [{ type: "text", text }] } as Message] : message;
  });
}
