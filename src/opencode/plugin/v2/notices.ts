import { settlesWithin } from "../../../runtime/mod.ts";
import type { SessionHooks } from "./api.ts";
import type { Mark } from "./marks.ts";
import { callIn, type V2, v2Notes } from "./state.ts";

// A notice is a message with no text, whose description the UI shows. While a request is under way, any new message
// makes OpenCode send another one, so notices wait until a further request is certain or the turn is over.

/** How long a notice for `opencode run` may hold up the turn. */
const PRINT_MS = 2000;

/** Notes whether a prompt comes from `opencode run`, which always lists its files and never its agents. */
export function noteClient(v2: V2, { sessionID, prompt }: SessionHooks["prompt"]): void {
  // An editor's prompts look the same, but it would show a request as a dialog.
  const isRun = !!prompt.files && !prompt.agents && v2.ctx.app?.name !== "acp";
  v2Notes(v2, sessionID).printing = isRun ? Promise.resolve() : undefined;
}

/**
 * `opencode run` prints nothing of a plugin's, except each request for a permission, on standard error. So we make one
 * that names the notice, and answer it ourselves at once.
 */
async function printInRun(v2: V2, sessionID: string, text: string): Promise<void> {
  const { permission } = v2.ctx;
  const id = crypto.randomUUID();
  const asked = (requestID: string) =>
    void permission.reply({ sessionID, requestID, decision: "once" }).catch(() => {});
  v2.checks.set(id, { outcome: () => "ask", asked });
  const request = { action: `none. claude-bridge: ${text}`, resources: ["only a notice"] };
  const answered = permission.assert({ ...callIn(v2, sessionID, id), ...request }).catch(() => {});
  await settlesWithin(answered, PRINT_MS);
  answered.then(() => v2.checks.delete(id));
}

/** The web UI folds notices away, but draws the comments on files in its prompts as cards. No model gets those. */
export function addNoticeCards(v2: V2, event: SessionHooks["prompt"]): void {
  const comments = event.metadata?.comments;
  if (!Array.isArray(comments)) return;
  const cards = v2Notes(v2, event.sessionID).notices.map((comment) => ({ path: "claude-bridge", comment }));
  event.metadata = { ...event.metadata, comments: [...comments, ...cards] };
}

/** Shows the notices that have been waiting in a session's main conversation. */
export async function flushNotices(v2: V2, sessionId: string): Promise<void> {
  const sessionID = v2.bridge.session(sessionId)?.rootId ?? sessionId;
  const description = v2.notes.get(sessionID)?.notices.splice(0).join("\n");
  if (!description) return;
  await v2.notes.get(sessionID)?.printing;
  const metadata: Mark = { claudeBridge: "notice" };
  await v2.ctx.session.synthetic({ sessionID, text: "", description, metadata, resume: false });
}

/** Shows a notice as soon as that does no harm. */
export function notify(v2: V2, sessionId: string, text: string): void {
  const root = v2.bridge.session(v2.bridge.session(sessionId)?.rootId ?? "");
  if (!root) return;
  const notes = v2Notes(v2, root.id);
  notes.notices.push(text);
  notes.printing &&= notes.printing.then(() => printInRun(v2, root.id, text)).catch(() => {});
  if (!root.turn.busy) flushNotices(v2, root.id).catch((error) => v2.folder.runtime.log("error", String(error)));
}
