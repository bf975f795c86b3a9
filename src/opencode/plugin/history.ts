import type { ToolCall } from "../../bridge/mod.ts";
import { type AssistantReply, callKey, type Entry, resultKey, type Usage } from "../../transcript/mod.ts";

/** Token counts as both OpenCodes keep them. */
export interface Tokens {
  input: number;
  output: number;
  cache: { read: number; write: number };
}

/** OpenCode's token counts by Claude's names. */
export function usageOf(tokens: Tokens | undefined): Usage | undefined {
  return tokens && {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cache_read_input_tokens: tokens.cache.read,
    cache_creation_input_tokens: tokens.cache.write,
  };
}

/** The entries of one stored tool use. `text` is its result, once it has one. */
export function toolEntries(
  calls: ToolCall[],
  { id, time, reply, text, failed }: {
    id: string;
    time: number;
    reply: AssistantReply;
    text?: string;
    failed: boolean;
  },
): Entry[] {
  const entries = calls.filter(({ implied }) => !implied).map(({ tool: name, input }, index): Entry => ({
    type: "call",
    key: callKey(reply.id, id, index),
    time,
    id,
    name,
    input,
    reply,
  }));
  return text === undefined || calls.length === 0
    ? entries
    : [...entries, { type: "result", key: resultKey(reply.id, id), time, id, text, failed }];
}

/** Stands in a request for the answer that a halted turn never gave. Some providers refuse a prompt after a tool's result. */
export const NO_ANSWER = "(The turn was ended here.)";
