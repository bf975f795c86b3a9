import { rootOf, type Session } from "../../../bridge/state.ts";
import { type Mark, notesOf, type V2 } from "./state.ts";

// A notice is a message with no text, whose description the UI shows. While a request is under way, any new message
// makes OpenCode send another one, so notices wait until a further request is certain or the turn is over.

/** Shows the notices that have been waiting. */
export async function flushNotices(v2: V2, session: Session): Promise<void> {
  const notices = notesOf(v2, session).notices.splice(0);
  if (notices.length === 0) return;
  const metadata: Mark = { claudeBridge: "notice" };
  await v2.ctx.session.synthetic({
    sessionID: session.id,
    text: "",
    description: notices.join("\n"),
    metadata,
    resume: false,
  });
}

/** Shows a notice as soon as that does no harm. */
export function notify(v2: V2, sessionId: string, text: string): void {
  const { sessions, runtime } = v2.bridge;
  const session = sessions.get(sessionId);
  if (!session) return;
  const root = rootOf(session);
  notesOf(v2, root).notices.push(text);
  if (!root.busy) flushNotices(v2, root).catch((error) => runtime.log("error", String(error)));
}
