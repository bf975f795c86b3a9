import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Runtime, xdgFolder } from "../../../runtime/mod.ts";
import type { HostRule } from "../../tools/rules.ts";
import { sharedByCopies } from "../copies.ts";
import { type ArgumentsOf, type Client, dataOf, type Part, type TurnChoice } from "./api.ts";

// OpenCode 1 has no route that opens a dialog or calls an MCP tool, but a model's tool call can do both. The ghost is
// a hidden model that makes the one call written in its prompt, in a child session, at no cost and with no history.

const MODEL = "claude-bridge-ghost";
/** OpenCode imports a provider from a file. Its loaders call any method, so every one gives the model. */
const PROVIDER_SOURCE = `const model = () => globalThis[Symbol.for("claude-bridge ghost model")];
export const createGhost = () => new Proxy(model, { get: (_, key) => key === "then" ? undefined : model });
`;

type ModelPrompt = { role: string; content: string | { type: string; text?: string }[] }[];

const languageModel = {
  specificationVersion: "v3",
  provider: "claude-bridge",
  modelId: MODEL,
  supportedUrls: {},
  doStream({ prompt }: { prompt: ModelPrompt }) {
    const content = prompt.some(({ role }) => role === "tool")
      ? undefined
      : prompt.find(({ role }) => role === "user")?.content;
    const text = typeof content === "string" ? content : content?.[0]?.text;
    const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };
    const chunks = [
      ...text ? [{ type: "tool-call", toolCallId: `ghost_${crypto.randomUUID()}`, ...JSON.parse(text) }] : [],
      { type: "finish", finishReason: { unified: text ? "tool-calls" : "stop" }, usage },
    ];
    const stream = new ReadableStream({
      start(controller) {
        chunks.forEach((chunk) => controller.enqueue(chunk));
        controller.close();
      },
    });
    return Promise.resolve({ stream });
  },
};

/** One call for the ghost to make. */
export interface GhostCall {
  /** The session under which it is made, and that session's turn. */
  parentId: string;
  turn: TurnChoice | undefined;
  tool: string;
  input: object;
  permission: HostRule[];
  signal: AbortSignal;
  /** Hears the id of the child session, before the call is made there. */
  onSession?(id: string): void;
}

/** The ghost of one folder. */
export interface Ghost {
  /** Its sessions, which none of the bridge's hooks may touch. */
  sessions: Set<string>;
  /** Hears of each request, which is the only way to reach a live provider. */
  onRequest(input: ArgumentsOf<"chat.params">[0]): Promise<void>;
  /** Makes a call, and gives how it ended. */
  call(call: GhostCall): Promise<Extract<Part, { type: "tool" }>["state"] | undefined>;
}

/** Creates a folder's ghost. It touches nothing until it is first called. */
export function createGhost(client: Client, runtime: Runtime): Ghost {
  const sessions = new Set<string>();
  let live: { id: string; models: object; model: object } | undefined;

  function attach({ models, model }: NonNullable<typeof live>): void {
    if (Object.hasOwn(models, MODEL)) return;
    sharedByCopies("ghost model", () => languageModel);
    const file = join(xdgFolder(runtime, "cache"), "ghost.mjs");
    runtime.fs.writeText(file, PROVIDER_SOURCE);
    const api = { id: MODEL, url: "", npm: pathToFileURL(file).href };
    // Not enumerable, so that no model picker shows it.
    Object.defineProperty(models, MODEL, { value: { ...model, id: MODEL, variants: {}, api } });
  }

  return {
    sessions,
    async onRequest({ sessionID, provider, model }) {
      live = { id: model.providerID, models: (provider as unknown as { models: object }).models, model };
      if (sessions.has(sessionID) && model.id !== MODEL) await client.session.abort({ path: { id: sessionID } });
    },
    async call({ parentId: parentID, turn, tool: toolName, input, permission, signal, onSession }) {
      const body = { parentID, title: "claude-bridge", permission };
      const { id } = await dataOf(client.session.create({ body }));
      const path = { id };
      const abort = () => void client.session.abort({ path }).catch(() => {});
      const prompt = (text: string, model: TurnChoice["model"] | undefined) =>
        dataOf(client.session.prompt({ path, body: { agent: turn?.agent, model, parts: [{ type: "text", text }] } }));
      sessions.add(id);
      onSession?.(id);
      signal.addEventListener("abort", abort);
      try {
        const text = JSON.stringify({ toolName, input: JSON.stringify(input) });
        // Before a folder's first request, one is begun and aborted unsent in order to meet the provider.
        if (!live) await prompt(text, turn?.model);
        signal.throwIfAborted();
        attach(live!);
        await prompt(text, { providerID: live!.id, modelID: MODEL });
        const messages = await dataOf(client.session.messages({ path }));
        return messages.flatMap(({ parts }) => parts).find((part) => part.type === "tool")?.state;
      } finally {
        signal.removeEventListener("abort", abort);
        await client.session.delete({ path }).finally(() => sessions.delete(id));
      }
    },
  };
}
