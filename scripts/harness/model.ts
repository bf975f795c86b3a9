import { setTimeout as sleep } from "node:timers/promises";
import { toResponse } from "./wire.ts";

/** A tool call in Claude's vocabulary. */
export interface Call {
  tool: string;
  input: Record<string, unknown>;
  /** The call to make on OpenCode 1, where translation would not give it. */
  opencode?: Call;
  /** The same for OpenCode 2. */
  opencode2?: Call;
}

/** One answer of the model: text, one call, several calls, or an HTTP failure. */
export interface Reply extends Partial<Call> {
  text?: string;
  tools?: Call[];
  status?: number;
  /** Milliseconds to wait first. */
  delay?: number;
  /** The usage to report, which a case raises to cause compaction. */
  inputTokens?: number;
}

/** The parts of a Messages API request that the harness reads. */
export interface RequestBody {
  model: string;
  system?: unknown;
  messages: { role: string; content: string | Record<string, unknown>[] }[];
  tools?: { name: string }[];
  stream?: boolean;
}

/** Computes a reply from the request and its number in the lane, counted from 1. */
export type Replier = (body: RequestBody, count: number) => Reply | Promise<Reply>;

/** The replies of one conversation, in order and then "done", or one function for them all. */
export type Lane = (Reply | Replier)[] | Replier;

/**
 * Lanes by marker. A request follows the lane whose marker is in its first message. Without one it follows `main`, or
 * `side` if it offers no tools, as the host's own requests for titles and summaries do.
 */
export type Script = Record<string, Lane>;

/** A request that the model received. */
export interface ModelRequest {
  lane: string;
  /** When it arrived, by `performance.now()`. */
  at: number;
  body: RequestBody;
}

/** A running scripted model. */
export interface Model {
  url: string;
  /** Every request so far. */
  requests: ModelRequest[];
  close(): Promise<void>;
}

/** Turns a call into the one that a model would make on a host that offers the named tools. */
export type Translate = (call: Call, offered: string[]) => Call;

/** Starts a model on loopback that speaks the Anthropic Messages API and follows a script. */
export function startModel(replies: Lane | Script = {}, translate: Translate = (call) => call): Model {
  const script = Array.isArray(replies) || typeof replies === "function" ? { main: replies } : replies;
  const requests: ModelRequest[] = [];
  const stop = new AbortController();

  async function answer(request: Request): Promise<Response> {
    if (request.url.includes("count_tokens")) return Response.json({ input_tokens: 10 });
    if (!request.url.includes("/messages")) return Response.json({}, { status: 404 });
    const body: RequestBody = await request.json();
    const lane = laneOf(body, script);
    const serial = requests.push({ lane, at: performance.now(), body });
    const count = requests.filter((earlier) => earlier.lane === lane).length;
    const replies = script[lane];
    const next = (Array.isArray(replies) ? replies[count - 1] : replies) ??
      { text: lane === "side" ? "Side reply" : "done" };
    const reply = typeof next === "function" ? await next(body, count) : next;
    if (reply.delay) await sleep(reply.delay, undefined, { signal: stop.signal }).catch(() => {});
    const offered = body.tools?.map((tool) => tool.name) ?? [];
    const calls = reply.tools ?? (reply.tool ? [{ ...reply, tool: reply.tool, input: reply.input ?? {} }] : []);
    return toResponse({ ...reply, tools: calls.map((call) => translate(call, offered)) }, body, serial);
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, answer);
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    close() {
      stop.abort();
      return server.finished;
    },
  };
}

function laneOf(body: RequestBody, script: Script): string {
  const first = JSON.stringify(body.messages[0] ?? "");
  const marker = Object.keys(script).find((key) => key !== "main" && key !== "side" && first.includes(key));
  return marker ?? (body.tools?.length ? "main" : "side");
}

/** Gives all the text in a request: system prompt, messages and tool definitions. */
export function textOf(body: RequestBody): string {
  return stringsIn([body.system, body.messages, body.tools]).join("\n");
}

/** Gives every string inside a JSON value. */
export function stringsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}
