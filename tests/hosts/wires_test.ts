import assert from "node:assert/strict";
import { startModel, textOf } from "../../scripts/harness/mod.ts";

const INPUT = { command: "ls" };
const JSON_INPUT = JSON.stringify(INPUT);
const SCRIPT = [{ text: "Looking", tool: "bash", input: INPUT, id: "call_0", inputTokens: 99 }];

/**
 * How a client words each piece of a request on each wire, and where it finds the text, the call and the usage in a
 * whole reply and in a stream's events.
 */
const CLIENTS = {
  chat: {
    url: () => "/v1/chat/completions",
    request: (turns, tools) => ({
      model: "some-model",
      messages: [{ role: "system", content: "Be brief" }, ...turns],
      tools: tools.map((tool) => ({ type: "function", function: tool })),
    }),
    user: (content) => ({ role: "user", content }),
    call: (id) => ({ role: "assistant", tool_calls: [{ id, function: { name: "bash", arguments: JSON_INPUT } }] }),
    result: (id) => ({ role: "tool", tool_call_id: id, content: "a.txt" }),
    fromWhole: ({ choices: [{ message }], usage }) => [message.content, message.tool_calls, usage.prompt_tokens],
    fromEvents: (
      [first, last],
    ) => [first.choices[0].delta.content, first.choices[0].delta.tool_calls, last.usage.prompt_tokens],
    calls: [{ index: 0, id: "call_0", type: "function", function: { name: "bash", arguments: JSON_INPUT } }],
  },
  responses: {
    url: () => "/v1/responses",
    request: (input, tools) => ({
      model: "some-model",
      instructions: "Be brief",
      input,
      tools: tools.map((tool) => ({ type: "function", ...tool })),
    }),
    user: (text) => ({ role: "user", content: [{ type: "input_text", text }] }),
    call: (call_id) => ({ type: "function_call", call_id, name: "bash", arguments: JSON_INPUT }),
    result: (call_id) => ({ type: "function_call_output", call_id, output: "a.txt" }),
    fromWhole: (
      { output: [said, call], usage },
    ) => [said.content[0].text, [call.call_id, call.arguments], usage.input_tokens],
    fromEvents(events) {
      const last = (type) => events.findLast((event) => event.type === `response.${type}`);
      const call = [last("output_item.added").item.call_id, last("function_call_arguments.delta").delta];
      return [last("output_text.delta").delta, call, last("completed").response.usage.input_tokens];
    },
    calls: ["call_0", JSON_INPUT],
  },
  gemini: {
    url: (streams) => `/v1/models/some-model:${streams ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    request: (contents, functionDeclarations) => (
      { systemInstruction: { parts: [{ text: "Be brief" }] }, contents, tools: [{ functionDeclarations }] }
    ),
    user: (text) => ({ role: "user", parts: [{ text }] }),
    call: (_, thoughtSignature = "signed") => (
      { role: "model", parts: [{ functionCall: { name: "bash", args: INPUT }, thoughtSignature }] }
    ),
    result: () => ({ role: "user", parts: [{ functionResponse: { name: "bash", response: { content: "a.txt" } } }] }),
    fromWhole: ({ candidates: [{ content: { parts } }], usageMetadata }) => [
      parts[0].text,
      parts[1].functionCall,
      usageMetadata.promptTokenCount,
    ],
    fromEvents: ([only]) => CLIENTS.gemini.fromWhole(only),
    calls: { name: "bash", args: INPUT },
  },
};

/** Sends one request to a new model. */
async function send(wire, { turns = ({ user }) => [user("go")], tools = [{ name: "bash" }], streams = false }) {
  const client = CLIENTS[wire];
  const model = startModel(SCRIPT);
  const body = { ...client.request(turns(client), tools), ...wire !== "gemini" && { stream: streams } };
  const response = await fetch(model.url + client.url(streams), { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  await model.close();
  return { status: response.status, text, ...model.requests[0] };
}

const named = (...names) => ({ tools: names.map((name) => ({ name })) });
const many = (length) => named(...Array.from({ length }, (_, index) => `tool_${index}`));
const withSchema = (schema, field = "parameters") => ({
  tools: [{ name: "a", [field]: { properties: { a: schema } } }],
});
const afterCall = (id, ...more) => ({
  turns: ({ user, call, result }) => [user("go"), call(id), result(id), ...more.map(user)],
});

/** Requests, and the wires that refuse them. The others must take them. */
const REFUSED = {
  "a tool name of 64 characters": [named("a".repeat(64)), []],
  "a tool name of 65": [named("a".repeat(65)), ["chat", "responses"]],
  "a tool name with a dot": [named("a.b"), ["chat", "responses"]],
  "a tool name that starts with a digit": [named("1password_get"), ["gemini"]],
  "one tool name twice": [named("a", "a"), ["chat", "responses", "gemini"]],
  "128 tools": [many(128), []],
  "129 tools": [many(129), ["chat"]],
  "513 tools": [many(513), ["chat", "gemini"]],
  "an empty list of tools": [many(0), ["chat"]],
  "a schema with const": [withSchema({ const: "x" }), ["gemini"]],
  "a full JSON schema with const": [withSchema({ const: "x" }, "parametersJsonSchema"), []],
  "an array without items": [withSchema({ anyOf: [{ type: "array" }] }), ["gemini"]],
  "an enum of numbers": [withSchema({ enum: [1] }), ["gemini"]],
  "a required property that is not defined": [withSchema({ required: ["b"] }), ["gemini"]],
  "an empty text": [{ turns: ({ user }) => [user("")] }, ["chat", "gemini"]],
  "a call id of 41 characters": [afterCall("c".repeat(41)), ["chat"]],
  "a call id of 65": [afterCall("c".repeat(65)), ["chat", "responses"]],
  "a call with no result": [{ turns: ({ user, call }) => [user("go"), call("c")] }, ["chat", "responses", "gemini"]],
  "a result with no call": [{ turns: ({ user, result }) => [user("go"), result("c")] }, [
    "chat",
    "responses",
    "gemini",
  ]],
  "a text between a call and its result": [
    { turns: ({ user, call, result }) => [user("go"), call("c"), user("note"), result("c")] },
    ["chat", "gemini"],
  ],
  "a call before any prompt": [{ turns: ({ call, result }) => [call("c"), result("c")] }, ["gemini"]],
  "an unsigned call": [{ turns: ({ user, call, result }) => [user("go"), call("c", ""), result("c")] }, ["gemini"]],
  "an unsigned call of an earlier turn": [
    { turns: ({ user, call, result }) => [user("go"), call("c", ""), result("c"), user("next")] },
    [],
  ],
};

for (const [wire, { fromWhole, fromEvents, calls }] of Object.entries(CLIENTS)) {
  Deno.test(`A request on the ${wire} wire reads as Anthropic's would`, async () => {
    const { lane, body } = await send(wire, afterCall("c"));
    assert.deepEqual([lane, body.model, body.tools.map(({ name }) => name)], ["main", "some-model", ["bash"]]);
    assert.deepEqual(body.system, [{ type: "text", text: "Be brief" }]);
    const shapes = body.messages.map(({ role, content }) => `${role} ${content.map(({ type }) => type)}`);
    assert.deepEqual(shapes, ["user text", "assistant tool_use", "user tool_result"]);
    assert.deepEqual(body.messages[1].content[0].input, INPUT);
    assert.match(textOf(body), /a\.txt/);
  });

  Deno.test(`A reply on the ${wire} wire carries its text, call and usage, whole or streamed`, async () => {
    assert.deepEqual(fromWhole(JSON.parse((await send(wire, {})).text)), ["Looking", calls, 99]);
    const { text } = await send(wire, { streams: true });
    const events = text.match(/(?<=^data: )\{.*/gm).map((json) => JSON.parse(json));
    assert.deepEqual(fromEvents(events), ["Looking", calls, 99]);
  });

  Deno.test(`The ${wire} wire refuses what its API does, and nothing else`, async () => {
    for (const [what, [request, wires]] of Object.entries(REFUSED)) {
      const { status, text, refusals } = await send(wire, request);
      assert.equal(status, wires.includes(wire) ? 400 : 200, `${what}: ${refusals}`);
      if (status === 400) assert.equal(JSON.parse(text).error.message, refusals.join("; "));
    }
  });
}

Deno.test("The chat wire answers what only strict servers refuse, with a caution", async () => {
  const then = (message) => ({ turns: ({ user }) => [user("go"), message] });
  const requests = [
    [afterCall("c"), /^$/],
    [afterCall("c", "note"), /user message after a tool's result/],
    [then({ role: "user", content: "more" }), /two user messages/],
    [then({ role: "system", content: "late" }), /system message/],
    [then({ role: "assistant", content: "so" }), /ends with the assistant/],
  ];
  for (const [request, caution] of requests) {
    const { status, cautions } = await send("chat", request);
    assert.equal(status, 200);
    assert.match(cautions.join(), caution);
  }
});
