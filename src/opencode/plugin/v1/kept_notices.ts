import { type Client, dataOf, type Part } from "./api.ts";
import { partIds, savePart } from "./parts.ts";
import { type V1, v1Notes } from "./state.ts";

// Toasts reach only the terminal UI. For other clients a notice is kept on the turn's prompt, as a part that the client
// shows and that OpenCode sends to no model.

/** The most notices on one prompt. A hook may have one for every call. */
const MOST_KEPT = 10;
const NAME = "claude-bridge";

/** `opencode run` is known by the tools that it denies in its sessions, since nobody is there to answer them. */
async function isRunSession(client: Client, id: string): Promise<boolean> {
  const { permission } = await dataOf(client.session.get({ path: { id } })) as {
    permission?: { permission: string }[];
  };
  return !!permission?.some((rule) => rule.permission === "plan_enter");
}

async function partsFor(
  v1: V1,
  sessionID: string,
  id: string,
  texts: string[],
  forRun: string[] = [],
): Promise<Part[]> {
  if (v1.headless || v1.folder.runtime.env.CLAUDE_BRIDGE_COMPANION || texts.length + forRun.length === 0) return [];
  const ids = () => partIds(v1, { id, sessionID });
  if (!await isRunSession(v1.client, sessionID)) {
    // The web UI draws a comment on a file as a card beside the prompt.
    return texts.map((comment) => {
      const metadata = { opencodeComment: { path: NAME, comment } };
      return { ...ids(), type: "text", text: comment, synthetic: true, ignored: true, metadata };
    });
  }
  // `run --attach` prints a finished tool's title on standard error.
  const now = v1.folder.runtime.now();
  return [...texts, ...forRun].map((title) => {
    const state = {
      status: "completed",
      title,
      input: {},
      output: title,
      metadata: {},
      time: { start: now, end: now },
    } as const;
    return { ...ids(), type: "tool", tool: NAME, callID: crypto.randomUUID(), state };
  });
}

/** Starts to collect the notices for a prompt that is not stored yet. */
export function collectNotices(v1: V1, sessionId: string, promptId: string): void {
  v1Notes(v1, sessionId).kept = { promptId, texts: new Set(), isStored: false };
}

/**
 * The parts for those notices, to be stored with the prompt.
 *
 * @param blockedBecause Why the prompt is not sent, which every UI but `run` shows by itself.
 */
export function noticeParts(v1: V1, sessionId: string, blockedBecause?: string): Promise<Part[]> {
  const { kept } = v1Notes(v1, sessionId);
  if (!kept) return Promise.resolve([]);
  kept.isStored = true;
  return partsFor(v1, sessionId, kept.promptId, [...kept.texts], blockedBecause ? [blockedBecause] : []);
}

/** Keeps a notice on the latest prompt of a session's main conversation. */
export async function keepNotice(v1: V1, sessionId: string, text: string): Promise<void> {
  const rootId = v1.bridge.session(sessionId)?.rootId ?? sessionId;
  const kept = v1.notes.get(rootId)?.kept;
  if (!kept || kept.texts.has(text) || kept.texts.size === MOST_KEPT) return;
  kept.texts.add(text);
  for (const part of kept.isStored ? await partsFor(v1, rootId, kept.promptId, [text]) : []) {
    await savePart(v1.client, part);
  }
}
