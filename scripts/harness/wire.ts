import type { Reply, RequestBody } from "./model.ts";

type Block = { type: "text"; text: string } | { type: "tool_use"; id: string; name: string; input: unknown };

/** Writes a reply as the Anthropic Messages API would. `serial` keeps the ids of different replies apart. */
export function toResponse(reply: Reply, body: RequestBody, serial: number): Response {
  if (reply.status) {
    const error = { type: "invalid_request_error", message: "scripted failure" };
    return Response.json({ type: "error", error }, { status: reply.status });
  }
  const content: Block[] = reply.text ? [{ type: "text", text: reply.text }] : [];
  reply.tools?.forEach(({ tool, input }, index) => {
    content.push({ type: "tool_use", id: `toolu_${serial}_${index}`, name: tool, input });
  });
  const usage = { input_tokens: reply.inputTokens ?? 10, output_tokens: 5 };
  const ending = { stop_reason: reply.tools?.length ? "tool_use" : "end_turn", stop_sequence: null };
  const message = { id: `msg_${serial}`, type: "message", role: "assistant", model: body.model, usage, ...ending };
  if (!body.stream) return Response.json({ ...message, content });

  const events = [
    event("message_start", { message: { ...message, content: [], stop_reason: null } }),
    ...content.flatMap(blockEvents),
    event("message_delta", { delta: ending, usage }),
    event("message_stop", {}),
  ];
  return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
}

function blockEvents(block: Block, index: number): string[] {
  const [empty, delta] = block.type === "text"
    ? [{ ...block, text: "" }, { type: "text_delta", text: block.text }]
    : [{ ...block, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
  return [
    event("content_block_start", { index, content_block: empty }),
    event("content_block_delta", { index, delta }),
    event("content_block_stop", { index }),
  ];
}

function event(type: string, data: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
}
