import { type Block, dataEvent, thoseThatHold, toolListFaults, type WireFormat } from "./format.ts";

interface Schema {
  type?: string;
  enum?: unknown[];
  items?: Schema;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}

/** `parameters` takes a subset of JSON Schema, and `parametersJsonSchema` all of it. */
interface Declaration {
  name: string;
  description?: string;
  parameters?: Schema;
  parametersJsonSchema?: unknown;
}

interface Part {
  text?: string;
  functionCall?: { id?: string; name: string; args: unknown };
  functionResponse?: { id?: string; response: unknown; parts?: Part[] };
  thoughtSignature?: string;
}

interface Turn {
  role: string;
  parts: Part[];
}

interface GeminiRequest {
  systemInstruction?: { parts: Part[] };
  contents: Turn[];
  tools?: { functionDeclarations?: Declaration[] }[];
}

const KEYWORDS = new Set([
  ...["type", "format", "title", "description", "nullable", "default", "example", "enum", "pattern", "anyOf"],
  ...["items", "properties", "required", "propertyOrdering"],
  ...["min", "max"].flatMap((end) => ["imum", "Items", "Length", "Properties"].map((what) => end + what)),
]);

function schemaFaults(schema: Schema): string[] {
  const { type, items, anyOf = [], properties = {}, required = [] } = schema;
  return [
    ...Object.keys(schema).filter((key) => !KEYWORDS.has(key)).map((key) => `the unknown keyword ${key}`),
    ...thoseThatHold({
      "an array without items": String(type).toLowerCase() === "array" && !items,
      "an enum that is not all text": schema.enum?.some((value) => typeof value !== "string"),
      "a required property that it does not define": required.some((name) => !Object.hasOwn(properties, name)),
    }),
    ...[...Object.values(properties), ...anyOf, ...items ? [items] : []].flatMap(schemaFaults),
  ];
}

const count = (turn: Turn | undefined, kind: keyof Part) => turn?.parts.filter((part) => part[kind]).length ?? 0;

function turnFaults(turns: Turn[]): string[] {
  // Signatures are checked only in what follows the user's last text.
  const current = turns.slice(turns.findLastIndex((turn) => turn.role === "user" && count(turn, "text") > 0) + 1);
  return thoseThatHold({
    "it has no contents": turns.length === 0,
    "a turn or a text is empty": turns.some(({ parts }) => !parts.length || parts.some(({ text }) => text === "")),
    "a call must come after a user's turn": turns.some((turn, index) =>
      count(turn, "functionCall") > 0 && turns[index - 1]?.role !== "user"
    ),
    "calls and their results must match, turn by turn": [undefined, ...turns].some((earlier, index) =>
      count(earlier, "functionCall") !== count(turns[index], "functionResponse")
    ),
    "a call has lost its thought signature": current.some((turn) =>
      count(turn, "functionCall") > 0 && count(turn, "thoughtSignature") === 0
    ),
  });
}

function blockOf({ text = "[file]", functionCall: call, functionResponse: result }: Part): Block {
  if (call) return { type: "tool_use", id: call.id ?? "", name: call.name, input: call.args };
  return result
    ? {
      type: "tool_result",
      tool_use_id: result.id ?? "",
      content: result.parts ? [result.response, ...result.parts] : result.response,
    }
    : { type: "text", text };
}

const declarationsOf = ({ tools }: GeminiRequest) => tools?.flatMap((group) => group.functionDeclarations ?? []);

/** Google's Gemini API. Its calls have no ids. */
export const gemini: WireFormat<GeminiRequest> = {
  title: "Gemini",
  route: /:(generate|streamGenerate)Content/,
  read: (raw, url) => ({
    model: url.slice(url.lastIndexOf("/models/") + "/models/".length, url.lastIndexOf(":")),
    system: raw.systemInstruction?.parts.map(blockOf),
    messages: raw.contents.map(({ role, parts }) => (
      { role: role === "model" ? "assistant" : role, content: parts.map(blockOf) }
    )),
    tools: declarationsOf(raw)?.map(({ name, description, parameters, parametersJsonSchema }) => (
      { name, description, input_schema: parameters ?? parametersJsonSchema }
    )),
  }),
  refusals: (raw, body) => [
    ...toolListFaults(body, /^[A-Za-z_][\w.:-]{0,127}$/, 512),
    ...(declarationsOf(raw) ?? []).flatMap(({ name, parameters = {} }) =>
      schemaFaults(parameters).map((fault) => `the schema of ${name} has ${fault}`)
    ),
    ...turnFaults(raw.contents),
  ],
  write({ text, calls, tokens: { input, output } }) {
    const parts = [
      ...text ? [{ text }] : [],
      ...calls.map(({ name, input: args }) => ({ functionCall: { name, args }, thoughtSignature: btoa("scripted") })),
    ];
    const whole = {
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    };
    return { whole, stream: [dataEvent(whole)] };
  },
};
