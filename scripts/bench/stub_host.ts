// Plays OpenCode 1 for a plugin: its client, its stored messages, and the calls and events of a session.

type Handler = (...args: unknown[]) => Promise<unknown> | void;

/** What an OpenCode 1 plugin returns. */
export type Hooks = Record<string, Handler | undefined>;

interface Request {
  path?: { id?: string };
  query?: { limit?: number };
}

const directory = globalThis.process.cwd();
const model = { providerID: "anthropic", modelID: "claude-sonnet-4-5" };
const stored = new Map<string | undefined, object[]>();
let serial = 0;

/** Messages are copied, so that asking for a whole long session has its price, as it does over HTTP. */
function answer(route: string, { path, query }: Request = {}): unknown {
  if (route.endsWith("session.messages")) {
    return structuredClone((stored.get(path?.id) ?? []).slice(-(query?.limit ?? Infinity)));
  }
  if (/session\.(get|create)$/.test(route)) return { id: path?.id, directory };
  return /list|todo|children|agents/.test(route) ? [] : {};
}

function client(route: string): unknown {
  return new Proxy(() => {}, {
    get: (_, key) => key === "then" || typeof key === "symbol" ? undefined : client(`${route}.${key}`),
    apply: (_, __, [request]) => Promise.resolve({ data: answer(route, request) }),
  });
}

/** The argument of a plugin function. */
export const INPUT: object = {
  client: client("client"),
  directory,
  worktree: directory,
  project: { id: "project", worktree: directory },
  serverUrl: new URL("http://127.0.0.1:1"),
};

function store(sessionID: string, role: string, part: object): { info: { id: string }; parts: object[] } {
  const id = `msg_${String(++serial).padStart(9, "0")}`;
  const info = {
    id,
    sessionID,
    role,
    agent: "build",
    model,
    ...model,
    time: { created: Date.now(), completed: Date.now() },
  };
  const message = { info, parts: [{ id: `prt_${serial}`, messageID: id, sessionID, ...part }] };
  stored.get(sessionID)?.push(message);
  return message;
}

/** Starts a session with one prompt. */
export async function begin(hooks: Hooks, sessionID: string): Promise<void> {
  stored.set(sessionID, []);
  await hooks.event?.({
    event: { type: "session.created", properties: { sessionID, info: { id: sessionID, directory } } },
  });
  const { info, parts } = store(sessionID, "user", { type: "text", text: "List the files" });
  await hooks["chat.message"]?.({ sessionID, agent: "build", model, messageID: info.id }, { message: info, parts });
}

/** Makes one shell call. Returns the milliseconds that the plugin took. */
export async function callTool(hooks: Hooks, sessionID: string): Promise<number> {
  const call = { tool: "bash", sessionID, callID: `call_${serial}` };
  const args = { command: "ls", description: "list" };
  const result = { title: "ls", output: "a", metadata: { exit: 0, output: "a" } };
  const state = { status: "running", input: args };
  store(sessionID, "assistant", { type: "tool", ...call, state });
  const started = performance.now();
  await hooks["tool.execute.before"]?.(call, { args });
  await hooks["tool.execute.after"]?.({ ...call, args }, result);
  Object.assign(state, { status: "completed", ...result });
  return performance.now() - started;
}

/** Lets a session come to rest, and deletes it. */
export async function end(hooks: Hooks, sessionID: string): Promise<void> {
  await hooks.event?.({ event: { type: "session.idle", properties: { sessionID } } });
  await hooks.event?.({
    event: { type: "session.deleted", properties: { sessionID, info: { id: sessionID, directory } } },
  });
  stored.delete(sessionID);
}
