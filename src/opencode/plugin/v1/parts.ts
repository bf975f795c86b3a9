import { NO_ANSWER } from "../history.ts";
import { type Client, dataOf, type Part, request, type V1Message } from "./api.ts";
import { type V1, v1Notes } from "./state.ts";

type Owner = Pick<V1Message["info"], "id" | "sessionID">;
/** What a part of ours is for: a turn that we keep going, or a prompt that we have blocked. */
type Mark = "follow-up" | "blocked";

/** The metadata field that holds a command as it was typed. */
export const TYPED = "claudeBridgeTyped";

let counter = 0;

/** A new part's identity. Parts sort by id, which starts with the time. */
export function partIds(
  { folder }: V1,
  { id: messageID, sessionID }: Owner,
): Pick<Part, "id" | "messageID" | "sessionID"> {
  const time = BigInt.asUintN(48, BigInt(Math.floor(folder.runtime.now())) * 4096n + 2048n + BigInt(counter++ % 2048));
  return {
    id: `prt_${time.toString(16).padStart(12, "0")}${crypto.randomUUID().replaceAll("-", "").slice(0, 14)}`,
    messageID,
    sessionID,
  };
}

/** Text for the model that the user does not see. */
export const hiddenPart = (v1: V1, owner: Owner, text: string): Part => ({
  ...partIds(v1, owner),
  type: "text",
  text,
  synthetic: true,
});

/** Text for the user that no model sees. */
export const blockedPart = (v1: V1, owner: Owner, text: string): Part => (
  { ...partIds(v1, owner), type: "text", text, ignored: true, metadata: { claudeBridge: "blocked" satisfies Mark } }
);

/** Whether a message is one of ours. */
export const isMarked = (parts: Part[], mark: Mark): boolean =>
  parts.some((part) => part.type === "text" && part.metadata?.claudeBridge === mark);

/** The last text of a reply. */
export const answerOf = ({ parts }: Pick<V1Message, "parts">): string =>
  parts.findLast((part) => part.type === "text")?.text ?? "";

/** Sends the model on with hidden text, and gives its answer. */
export async function followUp(v1: V1, id: string, text: string): Promise<string> {
  const { turn } = v1Notes(v1, id);
  const parts = [{
    type: "text" as const,
    text,
    synthetic: true,
    metadata: { claudeBridge: "follow-up" satisfies Mark },
  }];
  return answerOf(await dataOf(v1.client.session.prompt({ path: { id }, body: { ...turn, parts } })));
}

/** Stores a new or changed part. */
export async function savePart(client: Client, part: Part): Promise<void> {
  await request(client, "patch", `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, part);
}

/** Adds text at the very end of a request's messages and stores it there, so that later requests keep their prefix. */
export async function appendToHistory(v1: V1, messages: V1Message[], text: string): Promise<void> {
  const last = messages.findLast(({ info, parts }) =>
    info.role === "user" || parts.some(({ type }) => type === "tool")
  );
  if (!last) return;
  let part: Part | undefined = last.parts.findLast((each) => each.type === "tool" && last.info.role !== "user");
  if (part?.type === "tool" && part.state.status === "completed") part.state.output += `\n\n${text}`;
  else if (part?.type === "tool" && part.state.status === "error") part.state.error += `\n\n${text}`;
  else last.parts.push(part = hiddenPart(v1, last.info, text));
  await savePart(v1.client, part);
}

/** Puts newer copies of some parts into a request's messages. */
export function replaceParts(messages: V1Message[], newer: Part[]): void {
  for (const part of newer) {
    const message = messages.findLast(({ info }) => info.id === part.messageID);
    if (message) message.parts = message.parts.map((each) => each.id === part.id ? part : each);
  }
}

const FORK_ANSWER = "(The subagent has answered.)";

/**
 * Puts an answer between a tool's result and a user's message, which some providers refuse in a row. That comes about
 * when a turn is halted, and when OpenCode asks for the summary of a forked command.
 */
export function fillMissingAnswers(messages: V1Message[]): void {
  for (let index = messages.length - 2; index > 0; index--) {
    const { info, parts } = messages[index]!;
    if (info.role !== "assistant" || messages[index + 1]!.info.role !== "user") continue;
    const answer = (text: string): V1Message => ({
      info: { ...info, error: undefined },
      parts: [{ id: info.id, messageID: info.id, sessionID: info.sessionID, type: "text", text }],
    });
    if (parts.length === 0 && messages[index - 1]!.parts.some(({ type }) => type === "tool")) {
      messages[index] = answer(NO_ANSWER);
    } else if (parts.some((part) => part.type === "tool" && part.tool === "task" && part.state.input.command)) {
      messages.splice(index + 1, 0, answer(FORK_ANSWER));
    }
  }
}
