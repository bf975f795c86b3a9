// OpenAI's two APIs. Most other providers and local servers speak the first.
import {
  type Block,
  dataEvent,
  type Message,
  type RequestBody,
  thoseThatHold,
  toolListFaults,
  type WireFormat,
} from "./format.ts";

type Content = string | { type: string; text?: string }[] | null | undefined;

interface Declaration {
  name: string;
  description?: string;
  parameters?: unknown;
}

interface Invocation {
  name: string;
  arguments: string;
}

interface ChatMessage {
  role: string;
  content?: Content;
  tool_calls?: { id: string; function: Invocation }[];
  tool_call_id?: string;
}

interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: { function: Declaration }[];
}

type Item =
  | { type?: "message"; role: string; content: Content }
  | { type: "function_call"; call_id: string } & Invocation
  | { type: "function_call_output"; call_id: string; output: unknown }
  | { type: "reasoning" | "item_reference" };

/** A function, one of the provider's own tools, which has no name, or a namespace of tools. */
interface ResponsesTool extends Partial<Declaration> {
  type: string;
  tools?: ResponsesTool[];
}

interface ResponsesRequest {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: ResponsesTool[];
}

const TOOL_NAME = /^[\w-]{1,64}$/;

const isSystem = ({ role }: { role: string }) => role === "system" || role === "developer";

function textBlocks(content: Content): Block[] {
  const texts = Array.isArray(content)
    ? content.map((part) => part.text ?? JSON.stringify(part))
    : [content || []].flat();
  return texts.map((text) => ({ type: "text", text }));
}

const callBlock = (id: string, { name, arguments: json }: Invocation): Block => (
  { type: "tool_use", id, name, input: JSON.parse(json) }
);

const resultMessage = (id: string, content: unknown): Message => (
  { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] }
);

function bodyOf(model: string, all: Message[], declarations?: Declaration[]): RequestBody {
  return {
    model,
    system: all.filter(isSystem).map(({ content }) => content).flat(),
    messages: all.filter((message) => !isSystem(message)),
    tools: declarations?.map(({ name, description, parameters }) => ({ name, description, input_schema: parameters })),
  };
}

/** Whether the calls of each message are answered by the messages that directly follow it, and nothing else is. */
function resultsFollowCalls(messages: ChatMessage[]): boolean {
  let unanswered = new Set<string | undefined>();
  for (const { role, tool_calls: calls = [], tool_call_id: answered } of messages) {
    if (role === "tool" ? !unanswered.delete(answered) : unanswered.size > 0) return false;
    if (role !== "tool") unanswered = new Set(calls.map(({ id }) => id));
  }
  return unanswered.size === 0;
}

/** The Chat Completions API. */
export const chat: WireFormat<ChatRequest> = {
  title: "OpenAI Chat Completions",
  route: /\/chat\/completions/,
  read({ model, messages, tools }) {
    const all = messages.map(({ role, content, tool_calls: calls = [], tool_call_id: answered }) =>
      role === "tool"
        ? resultMessage(answered!, content)
        : { role, content: [...textBlocks(content), ...calls.map((call) => callBlock(call.id, call.function))] }
    );
    return bodyOf(model, all, tools?.map((tool) => tool.function));
  },
  refusals: ({ messages, tools }, body) => [
    ...toolListFaults(body, TOOL_NAME, 128),
    ...thoseThatHold({
      "its list of tools is empty": tools?.length === 0,
      "a message is empty": body.messages.some(({ content }) => content.length === 0),
      "each call's result must come right after it": !resultsFollowCalls(messages),
      "a call's id has over 40 characters": messages.some(({ tool_call_id: id = "" }) => id.length > 40),
    }),
  ],
  cautions({ messages }) {
    const userFollows = (earlier: string) =>
      messages.some(({ role }, index) => role === "user" && messages[index - 1]?.role === earlier);
    return thoseThatHold({
      "Qwen's template refuses a system message that is not the first": messages.slice(1).some(isSystem),
      "Gemma's and Mistral's templates refuse two user messages in a row": userFollows("user"),
      "Mistral refuses a user message after a tool's result": userFollows("tool"),
      "Mistral refuses a request that ends with the assistant's message": messages.at(-1)?.role === "assistant",
    });
  },
  write({ serial, model, text = null, calls, tokens: { input, output } }) {
    const toolCalls = calls.map(({ id, name, input }, index) => (
      { index, id, type: "function", function: { name, arguments: JSON.stringify(input) } }
    ));
    const message = { role: "assistant", content: text, tool_calls: calls.length > 0 ? toolCalls : undefined };
    const ending = { index: 0, finish_reason: calls.length > 0 ? "tool_calls" : "stop" };
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    const head = { id: `chatcmpl-${serial}`, created: 1, model };
    const chunk = (fields: object) => dataEvent({ ...head, object: "chat.completion.chunk", ...fields });
    return {
      whole: { ...head, object: "chat.completion", choices: [{ ...ending, message }], usage },
      stream: [
        chunk({ choices: [{ index: 0, delta: message }] }),
        chunk({ choices: [{ ...ending, delta: {} }], usage }),
        "data: [DONE]\n\n",
      ],
    };
  },
};

function messagesOf(item: Item): Message[] {
  if (item.type === "function_call") return [{ role: "assistant", content: [callBlock(item.call_id, item)] }];
  if (item.type === "function_call_output") return [resultMessage(item.call_id, item.output)];
  return "role" in item ? [{ role: item.role, content: textBlocks(item.content) }] : [];
}

const declarationsOf = ({ type, name = type, tools, ...rest }: ResponsesTool): Declaration[] =>
  tools?.flatMap(declarationsOf) ?? [{ name, ...rest }];

/** An item of a reply: finished, as it is first announced, and the event that fills it. */
interface Output {
  item: { id: string; [field: string]: unknown };
  blank: object;
  filling: object;
}

const textOutput = (id: string, text: string): Output => ({
  item: { id, type: "message", role: "assistant", content: [{ type: "output_text", text, annotations: [] }] },
  blank: { content: [] },
  filling: { type: "response.output_text.delta", content_index: 0, delta: text },
});

const callOutput = (id: string, callId: string, call: Invocation): Output => ({
  item: { id, type: "function_call", call_id: callId, ...call },
  blank: { arguments: "" },
  filling: { type: "response.function_call_arguments.delta", delta: call.arguments },
});

/** The Responses API. */
export const responses: WireFormat<ResponsesRequest> = {
  title: "OpenAI Responses",
  route: /\/responses/,
  read: ({ model, instructions, input, tools }) =>
    bodyOf(
      model,
      [{ role: "system", content: textBlocks(instructions) }, ...input.flatMap(messagesOf)],
      tools?.flatMap(declarationsOf),
    ),
  refusals({ input }, body) {
    const idsOf = (type: Item["type"]) =>
      input.flatMap((item) => item.type === type && "call_id" in item ? item.call_id : []).sort();
    const calls = idsOf("function_call");
    return [
      ...toolListFaults(body, TOOL_NAME),
      ...thoseThatHold({
        "each call needs one result, and each result a call": calls.join() !== idsOf("function_call_output").join(),
        "a call's id has over 64 characters": calls.some((id) => id.length > 64),
      }),
    ];
  },
  write({ serial, model, text, calls, tokens: { input, output } }) {
    const outputs = [
      ...text ? [textOutput(`msg_${serial}`, text)] : [],
      ...calls.map(({ id, name, input }, index) =>
        callOutput(`fc_${serial}_${index}`, id, { name, arguments: JSON.stringify(input) })
      ),
    ];
    const finished = outputs.map(({ item }) => ({ ...item, status: "completed" }));
    const head = { id: `resp_${serial}`, object: "response", created_at: 1, model };
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    const whole = { ...head, status: "completed", output: finished, usage };
    const events = [
      { type: "response.created", response: { ...head, status: "in_progress", output: [], usage: null } },
      ...outputs.flatMap(({ item, blank, filling }, index) =>
        [
          { type: "response.output_item.added", item: { ...item, ...blank, status: "in_progress" } },
          { ...filling, item_id: item.id },
          { type: "response.output_item.done", item: finished[index] },
        ].map((event) => ({ ...event, output_index: index }))
      ),
      { type: "response.completed", response: whole },
    ];
    return { whole, stream: events.map((event, index) => dataEvent({ ...event, sequence_number: index })) };
  },
};
