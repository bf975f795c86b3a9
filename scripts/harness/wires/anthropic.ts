import { type Block, dataEvent, type RequestBody, type WireFormat } from "./format.ts";

const event = (type: string, data: object = {}) => `event: ${type}\n${dataEvent({ type, ...data })}`;

function blockEvents(block: Exclude<Block, { type: "tool_result" }>, index: number): string[] {
  const [empty, delta] = block.type === "text"
    ? [{ ...block, text: "" }, { type: "text_delta", text: block.text }]
    : [{ ...block, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    event("content_block_start", { index, content_block: empty }),
    event("content_block_delta", { index, delta }),
    event("content_block_stop", { index }),
  ];
}

/** Anthropic's Messages API. */
export const anthropic: WireFormat<RequestBody> = {
  title: "Anthropic Messages",
  route: /\/messages/,
  read: (raw) => raw,
  refusals: () => [],
  write({ serial, model, text, calls, tokens }) {
    const content = [
      ...text ? [{ type: "text" as const, text }] : [],
      ...calls.map((call) => ({ type: "tool_use" as const, ...call })),
    ];
    const usage = { input_tokens: tokens.input, output_tokens: tokens.output };
    const ending = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn", stop_sequence: null };
    const whole = { id: `msg_${serial}`, type: "message", role: "assistant", model, content, usage, ...ending };
    const stream = [
      event("message_start", { message: { ...whole, content: [], stop_reason: null } }),
      ...content.flatMap(blockEvents),
      event("message_delta", { delta: ending, usage }),
      event("message_stop"),
    ];
    return { whole, stream };
  },
};
