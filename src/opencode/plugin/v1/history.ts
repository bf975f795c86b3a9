import type { Entry } from "../../../transcript/mod.ts";
import { toCalls, type Translator } from "../../tools/translate.ts";
import { toolEntries, usageOf } from "../history.ts";
import type { V1Message } from "./api.ts";
import { isMarked, TYPED } from "./parts.ts";

function entriesOf(translator: Translator, { info, parts }: V1Message): Entry[] {
  const time = info.time.created;
  const texts = parts.filter((part) => part.type === "text").filter(({ text }) => text);
  if (info.role === "user") {
    return isMarked(parts, "blocked") ? [] : texts.flatMap(({ id: key, text, synthetic: meta, ignored, metadata }) => {
      const command = ignored && !!metadata?.[TYPED];
      return ignored && !command ? [] : { type: "prompt", key, time, text, meta, command };
    });
  }
  if (info.summary) return [{ type: "summary", key: info.id, time, text: texts.map(({ text }) => text).join("\n") }];

  const reply = { id: info.id, model: info.modelID, usage: usageOf(info.tokens) };
  return parts.flatMap((part): Entry[] => {
    if (part.type === "text") return part.text ? [{ type: "text", key: part.id, time, text: part.text, reply }] : [];
    if (part.type !== "tool" || part.state.status === "pending") return [];
    const { callID: id, state } = part;
    const text = state.status === "completed" ? state.output : state.status === "error" ? state.error : undefined;
    return toolEntries(toCalls(translator, translator.fullIds?.get(part.tool) ?? part.tool, state.input), {
      id,
      time,
      reply,
      text,
      failed: state.status === "error",
    });
  });
}

/** A session's messages as the bridge reads them. */
export function v1History(translator: Translator, messages: V1Message[]): Entry[] {
  return messages.flatMap((message) => entriesOf(translator, message));
}
