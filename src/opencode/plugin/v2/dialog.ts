import type { Answer, Question } from "../../../bridge/mod.ts";
import { idOfTool } from "../../profile.ts";
import { type DialogView, dialogView, unanswered } from "../dialog_view.ts";
import { QUESTION_END } from "./api.ts";
import { flushNotices, notify } from "./notices.ts";
import { callIn, type V2 } from "./state.ts";

// We make the real tool's permission check for a made-up call, and turn its outcome into a question. With no call to
// look at, the dialogs draw the check's resources and metadata, so they show a call as hooks have left it.

/** The event that tells "always" from "once" may come a moment after the check has passed. */
const REPLY_MS = 2000;

/** One way to draw a question. */
interface Drawing {
  action: string;
  resources: string[];
  metadata?: Record<string, unknown>;
  /** Set when the terminal's dialog has no room for the reason. */
  lacksReason?: boolean;
}

function ownDialog({ profile }: V2, { topic, reason, rows }: DialogView): Drawing {
  if (topic.kind === "shell") return { action: "shell", resources: rows };
  if (topic.kind === "tool") {
    const { tool, input } = topic;
    const subject = input.file_path ?? input.pattern;
    const resources = typeof subject === "string" ? [subject, ...rows.slice(1)] : rows;
    return { action: idOfTool(profile, tool), resources, metadata: input, lacksReason: true };
  }
  const rest = rows.slice(1).filter((row) => row !== reason);
  return { action: "edit", resources: [`${topic.paths}  (${reason})`, ...rest], metadata: { diff: topic.diff } };
}

/** Makes one check. Gives nothing when one of OpenCode's deny rules takes our wording for a real resource. */
async function raise(
  v2: V2,
  sessionID: string,
  { action, resources, metadata = {} }: Drawing,
  save: string[],
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const { permission } = v2.ctx;
  const id = crypto.randomUUID();
  let isShown = false;
  let heard: (reply: string) => void = () => {};
  const replied = new Promise<string>((resolve) => heard = resolve);
  v2.checks.set(id, { outcome: () => (isShown = true, "ask"), replied: heard });
  // An interrupt leaves the dialog on the screen unless it is answered.
  const close = () =>
    permission.list({ sessionID }).then(async (requests) => {
      const requestID = requests.find(({ source }) => source?.id === id)?.id;
      if (requestID) await permission.reply({ sessionID, requestID, decision: "reject" });
    }).catch(() => {});
  signal.addEventListener("abort", close);
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await permission.assert({
      ...callIn(v2, sessionID, id),
      action,
      resources,
      metadata,
      ...save.length > 0 && { save },
    });
    timer = setTimeout(heard, save.length > 0 ? REPLY_MS : 0, "once");
    return isShown ? { kind: "approved", always: await replied === "always" } : undefined;
  } catch (error) {
    return isShown ? { kind: "rejected", feedback: (error as Error).message } : undefined;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", close);
    v2.checks.delete(id);
  }
}

/** Asks the user about a call, in OpenCode's own dialog for that tool where it will show. */
export async function askInDialog(v2: V2, sessionId: string, question: Question, signal: AbortSignal): Promise<Answer> {
  const view = await dialogView(v2.folder, question);
  const own = ownDialog(v2, view);
  if (own.lacksReason && !question.byMode) notify(v2, sessionId, view.reason);
  await flushNotices(v2, sessionId);
  const byName = { action: view.text + QUESTION_END, resources: view.rows };
  return await raise(v2, sessionId, own, view.always, signal) ??
    await raise(v2, sessionId, byName, view.always, signal) ??
    unanswered();
}
