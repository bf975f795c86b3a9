import type { Fields } from "../../../setup/mod.ts";
import type { Entry } from "../../../transcript/mod.ts";
import { toCalls, type Translator } from "../../tools/translate.ts";
import { toolEntries, usageOf } from "../history.ts";
import { contentOf, textOfContent, type V2Message } from "./api.ts";
import { expansionOf, markOf } from "./marks.ts";

/** The key of a reply's nth text. */
export const textKey = (messageId: string, ordinal: number): string => `${messageId}:${ordinal}`;

function entriesOf(translator: Translator, message: V2Message): Entry[] {
  const { id: key, time: { created: time } } = message;
  if (markOf(message)) return [];
  if (message.type === "user") {
    const command = expansionOf(message);
    const typed: Entry = { type: "prompt", key, time, text: message.text, command: !!command };
    return command ? [typed, { type: "prompt", key: `${key}:text`, time, text: command.text, meta: true }] : [typed];
  }
  if (message.type === "synthetic") return [{ type: "prompt", key, time, text: message.text, meta: true }];
  if (message.type === "compaction" && message.status === "completed") {
    return [{ type: "summary", key, time, text: message.summary }];
  }
  if (message.type !== "assistant") return [];

  const reply = { id: key, model: message.model.id, usage: usageOf(message.tokens) };
  let texts = 0;
  return message.content.flatMap((part): Entry[] => {
    if (part.type === "text") return [{ type: "text", key: textKey(key, texts++), time, text: part.text, reply }];
    if (part.type !== "tool" || part.state.status === "streaming") return [];
    const { id, state } = part;
    const text = state.status === "completed"
      ? textOfContent(contentOf(state))
      : state.status === "error"
      ? state.error.message
      : undefined;
    return toolEntries(toCalls(translator, translator.fullIds?.get(part.name) ?? part.name, state.input as Fields), {
      id,
      time,
      reply,
      text,
      failed: state.status === "error",
    });
  });
}

/** A session's messages since its last compaction, as the bridge reads them. */
export function v2History(translator: Translator, messages: readonly V2Message[]): Entry[] {
  return messages.flatMap((message) => entriesOf(translator, message));
}
