/** What a message of ours is for. No model sees either kind. */
export type Mark = { claudeBridge: "notice" } | { claudeBridge: "blocked"; reason: string };

/** A message as it is stored, or as it stands in a request. */
interface AnyMessage {
  metadata?: Record<string, unknown>;
  role?: string;
  content?: readonly object[];
}

/** The metadata field that holds a command's text. The message's own text is the typed line, which the UI shows. */
export const EXPANSION = "claudeBridgeExpansion";

/** Our mark on a message, if it has one. */
export function markOf(message?: AnyMessage): Mark | undefined {
  if (message?.metadata?.claudeBridge) return message.metadata as Mark;
  // In a request, a notice has lost its metadata.
  const isEmpty = message?.role === "user" && message.content?.every((part) => "text" in part && part.text === "");
  return isEmpty ? { claudeBridge: "notice" } : undefined;
}

/** The text that a typed command stands for, if the message is one. */
export function expansionOf({ metadata }: AnyMessage): { typed: string; text: string } | undefined {
  return metadata?.[EXPANSION] as { typed: string; text: string } | undefined;
}
