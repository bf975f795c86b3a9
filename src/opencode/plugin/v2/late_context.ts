import type { SessionHooks } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

type Request = SessionHooks["context"];
type Message = Request["messages"][number];
type ToolOutcome = { type: string; value: unknown };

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

/** A tool's result with text at its end, in whichever form OpenCode holds it. */
function extended({ type, value }: ToolOutcome, text: string): ToolOutcome {
  if (type === "content") return { type, value: [...value as object[], { type: "text", text }] };
  const before = typeof value === "string" ? value : JSON.stringify(value);
  return { type: type === "error" ? type : "text", value: `${before}\n\n${text}` };
}

/** Some providers refuse a user's message after a tool's result, so there the text joins the result. */
function followedBy(message: Message, text: string): Message[] {
  const last = message.content.at(-1);
  if (message.role !== "tool" || last?.type !== "tool-result") {
    return [message, { role: "user", content: [{ type: "text", text }] } as Message];
  }
  return [
    {
      ...message,
      content: [...message.content.slice(0, -1), { ...last, result: extended(last.result, text) }],
    } as Message,
  ];
}

/** Makes one of each run of user messages, such as a prompt and its hooks' context. Some providers refuse two in a row. */
export function joinUserMessages(request: Pick<Request, "messages">): void {
  const joined: Message[] = [];
  for (const message of request.messages) {
    const previous = joined.at(-1);
    if (message.role !== "user" || previous?.role !== "user") joined.push(message);
    else joined[joined.length - 1] = { ...previous, content: [...previous.content, ...message.content] } as Message;
  }
  request.messages = joined;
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
  if (texts.length === 0 && Object.keys(notes.insertions).length === 0) return joinUserMessages(request);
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
    return text ? followedBy(message, text) : message;
  });
  joinUserMessages(request);
}
