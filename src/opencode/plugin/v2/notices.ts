import type { Mark } from "./marks.ts";
import { type V2, v2Notes } from "./state.ts";

// A notice is a message with no text, whose description the UI shows. While a request is under way, any new message
// makes OpenCode send another one, so notices wait until a further request is certain or the turn is over.

/** Shows the notices that have been waiting in a session's main conversation. */
export async function flushNotices(v2: V2, sessionId: string): Promise<void> {
  const sessionID = v2.bridge.session(sessionId)?.rootId ?? sessionId;
  const description = v2.notes.get(sessionID)?.notices.splice(0).join("\n");
  if (!description) return;
  const metadata: Mark = { claudeBridge: "notice" };
  await v2.ctx.session.synthetic({ sessionID, text: "", description, metadata, resume: false });
}

/** Shows a notice as soon as that does no harm. */
export function notify(v2: V2, sessionId: string, text: string): void {
  const root = v2.bridge.session(v2.bridge.session(sessionId)?.rootId ?? "");
  if (!root) return;
  v2Notes(v2, root.id).notices.push(text);
  if (!root.turn.busy) flushNotices(v2, root.id).catch((error) => v2.folder.runtime.log("error", String(error)));
}
