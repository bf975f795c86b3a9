/** A piece of a message, in the terms of Anthropic's Messages API. */
export type Block =
  | { type: "text"; text: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: unknown };

/** A message in the same terms. */
export interface Message {
  role: string;
  content: string | Block[];
  /** Changes the effort from here on. */
  output_config?: { effort?: string };
}

/** A request in the same terms, whatever its wire, so that one expectation fits them all. */
export interface RequestBody {
  model: string;
  system?: unknown;
  output_config?: { effort?: string };
  messages: Message[];
  tools?: { name: string; description?: string; input_schema?: unknown }[];
}

/** What the model says, ready for a wire. */
export interface Utterance {
  /** Keeps the ids of different replies apart. */
  serial: number;
  model: string;
  text?: string;
  calls: { id: string; name: string; input: unknown }[];
  tokens: { input: number; output: number };
}

/** One provider's API. `Raw` is a request as it arrives. */
export interface WireFormat<Raw = unknown> {
  /** Its name in the docs. */
  title: string;
  /** The URLs that it serves. */
  route: RegExp;
  read(raw: Raw, url: string): RequestBody;
  /** Why the real API would answer with HTTP 400. */
  refusals(raw: Raw, body: RequestBody): string[];
  /** What only some servers of this format refuse. */
  cautions?(raw: Raw): string[];
  /** The reply as one object, and as the server-sent events of a stream. */
  write(said: Utterance): { whole: object; stream: string[] };
}

/** The sentences whose condition holds. */
export function thoseThatHold(conditions: Record<string, unknown>): string[] {
  return Object.keys(conditions).filter((sentence) => conditions[sentence]);
}

/** What is wrong with a request's list of tools. */
export function toolListFaults({ tools = [] }: RequestBody, spelling: RegExp, most = Infinity): string[] {
  const names = tools.map(({ name }) => name);
  return [
    ...thoseThatHold({ [`it has ${names.length} tools, and the limit is ${most}`]: names.length > most }),
    ...names.flatMap((name, index) =>
      thoseThatHold({
        [`the tool name ${name} does not match ${spelling}`]: !spelling.test(name),
        [`two tools are named ${name}`]: names.indexOf(name) !== index,
      })
    ),
  ];
}

/** A server-sent event with no name. */
export const dataEvent = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;
