import type { SessionHooks } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

type Request = SessionHooks["context"];
type Message = Request["messages"][number];

/** Where a session's insertions are stored. */
export const storageKey = (sessionId: string): string => `context/${sessionId}`;

/**
 * A lasting name for each message. A tool's result has no id of its own, so it goes by its call's. Some providers use
 * the same call ids in every reply, and then the message before it tells them apart.
 */
function anchorsOf(messages: readonly Message[]): string[] {
  const seen = new Set<string>();
  let lastId = "";
  return messages.map(({ id, content }) => {
    if (id) return lastId = id;
    const calls = content.map((part) => "id" in part ? part.id : "").join();
    const anchor = calls && seen.has(calls) ? `${lastId}/${calls}` : calls;
    seen.add(calls);
    return anchor;
  });
}

/**
 * Adds texts at the end of a request. A message sent now would arrive one request late and cause another, so they
 * are put into the request instead, and into every later one at the same place.
 */
export async function insertLateContext(v2: V2, request: Request, texts: string[]): Promise<void> {
  const { storage } = v2.ctx;
  const notes = v2Notes(v2, request.sessionID);
  const key = storageKey(request.sessionID);
  notes.insertions ??= await storage.get(key) as Record<string, string> | undefined ?? {};
  if (texts.length === 0 && Object.keys(notes.insertions).length === 0) return;
  const anchors = anchorsOf(request.messages);
  const last = anchors.findLast(Boolean);
  if (last && texts.length > 0) {
    const present = new Set(anchors);
    const kept = Object.entries(notes.insertions).filter(([anchor]) => present.has(anchor));
    notes.insertions = {
      ...Object.fromEntries(kept),
      [last]: [notes.insertions[last] ?? [], texts].flat().join("\n\n"),
    };
    await storage.set(key, notes.insertions);
  }
  const { insertions } = notes;
  request.messages = request.messages.flatMap((message, index) => {
    const text = insertions[anchors[index]!];
    return text ? [message, { role: "user", content: [{ type: "text", text }] } as Message] : message;
  });
}
