import { offerFor } from "../../tools/translate.ts";
import { type V1, v1Notes } from "./state.ts";

// No hook of OpenCode 1 shows a plugin the MCP tools. But the AI SDK, which sends its requests, tells its telemetry
// integrations of each one before it reads the tools. It sends those in `activeTools`, and runs any in `tools`.
// No guard depends on this: where it does not happen, OpenCode offers every tool under its own id.

/** The start of a request, as the AI SDK tells it. */
export interface RequestStart {
  metadata?: { sessionId?: string };
  tools?: Record<string, { description?: string; inputSchema?: { jsonSchema?: unknown } }>;
  activeTools?: string[];
}

type Integration = { onStart(start: RequestStart): void };

function applyOffer(v1: V1, { metadata, tools, activeTools }: RequestStart): void {
  const id = metadata?.sessionId ?? "";
  if (!tools || !activeTools?.length || !v1.bridge.session(id) || v1.ghost.sessions.has(id)) return;
  const notes = v1Notes(v1, id);
  const given = activeTools.splice(0).map((id) => ({ id, tool: tools[id]! }));
  try {
    notes.offer = offerFor(
      v1,
      id,
      given.map(({ id, tool }) => ({ id, description: tool.description ?? "", schema: tool.inputSchema?.jsonSchema })),
      notes.recipient,
    );
  } catch (error) {
    // The AI SDK would swallow it.
    activeTools.push(...given.map(({ id }) => id));
    return v1.folder.runtime.log("error", `Every tool is offered, because choosing among them failed: ${error}`);
  }
  // Each tool still tells the hooks its own id, whatever name it stands under here.
  for (const { id } of given) delete tools[id];
  for (const { id, tool } of given) {
    const offered = notes.offer.get(id);
    if (!offered) continue;
    // The AI SDK answers a wrong name with all that it can enumerate, and that text stays in the conversation.
    Object.defineProperty(tools, offered.calledAs, {
      value: { ...tool, description: offered.description },
      enumerable: !offered.waits,
      configurable: true,
      writable: true,
    });
    if (!offered.waits) activeTools.push(offered.calledAs);
  }
}

/** Starts to choose the tools of each request. Gives the function that stops it. `then` sees each afterwards. */
export function followToolLists(v1: V1, then: (start: RequestStart) => void): () => void {
  const sdk = globalThis as { AI_SDK_TELEMETRY_INTEGRATIONS?: Integration[] };
  const integrations = sdk.AI_SDK_TELEMETRY_INTEGRATIONS ??= [];
  const ours: Integration = {
    onStart: (start) => {
      applyOffer(v1, start);
      then(start);
    },
  };
  integrations.push(ours);
  return () => void (integrations.includes(ours) && integrations.splice(integrations.indexOf(ours), 1));
}

/** The feature test. A tool call shows that a request with tools has gone out, which we should have heard of. */
export function checkToolList(v1: V1, sessionId: string): void {
  const notes = v1Notes(v1, sessionId);
  if (notes.offer || !notes.recipient || v1.folder.loaded.catalogue.servers.size === 0) return;
  notes.offer = new Map();
  v1.folder.runtime.log("warn", "This OpenCode does not show its list of tools, so every MCP tool is offered at once.");
}
