import { setTimeout as sleep } from "node:timers/promises";
import { type RequestBody, WIRE_FORMATS } from "./wires/mod.ts";

/** A tool call in Claude's vocabulary. */
export interface Call {
  tool: string;
  input: Record<string, unknown>;
  /** Its id on the wire. Default: a new one. */
  id?: string;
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
  /** The lane that answered it, or `refused`. */
  lane: string;
  /** When it arrived, by `performance.now()`. */
  at: number;
  body: RequestBody;
  /** The request as it arrived, where that is not `body`. */
  raw?: unknown;
  /** Why the real API would refuse it, as the scripted one then does. */
  refusals: string[];
  /** What only some servers would refuse. */
  cautions: string[];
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

/** Starts a model on loopback that follows a script. The URL of each request chooses the wire. */
export function startModel(replies: Lane | Script = {}, translate: Translate = (call) => call): Model {
  const script = Array.isArray(replies) || typeof replies === "function" ? { main: replies } : replies;
  const requests: ModelRequest[] = [];
  const stop = new AbortController();

  async function answer(request: Request): Promise<Response> {
    if (request.url.includes("count_tokens")) return Response.json({ input_tokens: 10 });
    const wire = Object.values(WIRE_FORMATS).find(({ route }) => route.test(request.url));
    // OpenCode 2 tries a WebSocket first for OpenAI's models.
    if (!wire || request.method !== "POST") return Response.json({}, { status: 404 });
    const raw = await request.json();
    const body = wire.read(raw, request.url);
    const refusals = [...new Set(wire.refusals(raw, body))];
    const cautions = wire.cautions?.(raw) ?? [];
    const lane = refusals.length > 0 ? "refused" : laneOf(body, script);
    const serial = requests.push({ lane, at: performance.now(), body, ...raw !== body && { raw }, refusals, cautions });
    if (refusals.length > 0) return failure(400, refusals.join("; "));

    const count = requests.filter((earlier) => earlier.lane === lane).length;
    const replies = script[lane];
    const next = (Array.isArray(replies) ? replies[count - 1] : replies) ??
      { text: lane === "side" ? "Side reply" : "done" };
    const reply = typeof next === "function" ? await next(body, count) : next;
    if (reply.delay) await sleep(reply.delay, undefined, { signal: stop.signal }).catch(() => {});
    if (reply.status) return failure(reply.status, "scripted failure");

    const offered = body.tools?.map((tool) => tool.name) ?? [];
    const scripted = reply.tools ?? (reply.tool ? [{ ...reply, tool: reply.tool, input: reply.input ?? {} }] : []);
    const calls = scripted.map((call, index) => {
      const { tool: name, input } = translate(call, offered);
      return { id: call.id ?? `toolu_${serial}_${index}`, name, input };
    });
    const tokens = { input: reply.inputTokens ?? 10, output: 5 };
    const { whole, stream } = wire.write({ serial, model: body.model, text: reply.text, calls, tokens });
    if (!raw.stream && !request.url.includes(":stream")) return Response.json(whole);
    return new Response(stream.join(""), { headers: { "content-type": "text/event-stream" } });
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

/** An error in a shape that the clients of every wire can read. */
function failure(status: number, message: string): Response {
  return Response.json({ type: "error", error: { code: status, type: "invalid_request_error", message } }, { status });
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
