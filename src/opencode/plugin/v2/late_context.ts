import { fieldsOf } from "../../../setup/mod.ts";
import { NO_ANSWER } from "../history.ts";
import type { SessionHooks } from "./api.ts";
import { markOf } from "./marks.ts";
import { type V2, v2Notes } from "./state.ts";

type Request = SessionHooks["context"];
type Message = Request["messages"][number];
type ToolOutcome = { type: string; value: unknown };

const VERSION = 1;

/** Where a session's insertions are stored. */
export const storageKey = (sessionId: string): string => `context/${sessionId}`;

/** Starts the key of an insertion that stands for the model's own words. */
const ANSWER = "answer:";

const textMessage = (role: Message["role"], text: string) => ({ role, content: [{ type: "text", text }] }) as Message;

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
    return [message, textMessage("user", text)];
  }
  return [
    {
      ...message,
      content: [...message.content.slice(0, -1), { ...last, result: extended(last.result, text) }],
    } as Message,
  ];
}

/** A message's parts with a blank line after its text. For some providers OpenCode puts nothing between parts. */
function spaced({ content }: Message): Message["content"][number][] {
  const last = content.findLast(({ type }) => type === "text");
  return content.map((part) => part === last && part.type === "text" ? { ...part, text: `${part.text}\n\n` } : part);
}

/** Makes one of each run of user messages, such as a prompt and its hooks' context. Some providers refuse two in a row. */
export function joinUserMessages(request: Pick<Request, "messages">): void {
  const joined: Message[] = [];
  for (const message of request.messages) {
    const previous = joined.at(-1);
    if (message.role !== "user" || previous?.role !== "user") joined.push(message);
    else joined[joined.length - 1] = { ...previous, content: [...spaced(previous), ...message.content] } as Message;
  }
  request.messages = joined;
}

/** What is stored for a session: texts by the anchor of the message that they follow. */
async function insertionsOf(v2: V2, sessionId: string): Promise<Record<string, string>> {
  const notes = v2Notes(v2, sessionId);
  if (notes.insertions) return notes.insertions;
  const stored = fieldsOf(await v2.ctx.storage.get(storageKey(sessionId)));
  // Release 0.1.0 stored the texts alone.
  const texts = stored.version === undefined ? stored : fieldsOf(stored.version === VERSION && stored.insertions);
  return notes.insertions ??= texts as Record<string, string>;
}

/** Stores texts for the end of a request, and forgets those whose messages have been compacted away. */
async function store(v2: V2, { sessionID, messages }: Request, prefix: string, texts: string[]): Promise<void> {
  const anchors = anchorsOf(messages);
  const last = anchors.findLast(Boolean);
  if (!last) return;
  const before = await insertionsOf(v2, sessionID);
  const present = new Set(anchors.flatMap((anchor) => [anchor, ANSWER + anchor]));
  const kept = Object.fromEntries(Object.entries(before).filter(([key]) => present.has(key)));
  const insertions = { ...kept, [prefix + last]: [before[prefix + last] ?? [], texts].flat().join("\n\n") };
  v2Notes(v2, sessionID).insertions = insertions;
  await v2.ctx.storage.set(storageKey(sessionID), { version: VERSION, insertions });
}

/** Notes that a request will not be sent, so that later ones have an answer between its last result and their prompt. */
export async function noteHalt(v2: V2, request: Request): Promise<void> {
  const messages = request.messages.filter((message) => !markOf(message));
  if (messages.at(-1)?.role === "tool") await store(v2, { ...request, messages }, ANSWER, [NO_ANSWER]);
}

/**
 * Adds texts at the end of a request. A message sent now would arrive one request late and cause another, so they
 * are put into the request instead, and into every later one at the same place.
 */
export async function insertLateContext(v2: V2, request: Request, texts: string[]): Promise<void> {
  if (texts.length > 0) await store(v2, request, "", texts);
  const insertions = await insertionsOf(v2, request.sessionID);
  const anchors = Object.keys(insertions).length > 0 ? anchorsOf(request.messages) : [];
  request.messages = request.messages.flatMap((message, index, all) => {
    const [text, answer] = [insertions[anchors[index]!], insertions[ANSWER + anchors[index]]];
    const isAnswered = answer && all[index + 1]?.role === "user";
    return [...text ? followedBy(message, text) : [message], ...isAnswered ? [textMessage("assistant", answer)] : []];
  });
  joinUserMessages(request);
}
