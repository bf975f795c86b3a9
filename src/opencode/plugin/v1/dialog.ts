import type { ToolContext } from "@opencode-ai/plugin";
import type { Answer, Question } from "../../../bridge/mod.ts";
import { idOfTool } from "../../profile.ts";
import { type DialogView, dialogView, unanswered } from "../dialog_view.ts";
import { ASK_TOOL } from "./api.ts";
import { reply } from "./permission_prompts.ts";
import { type OurDialog, type V1, v1Notes } from "./state.ts";

// Only a tool can raise a permission request, so the ghost calls one of ours that raises the request of the real tool.
// The terminal then draws that tool's own dialog from the ghost's input, and the web UI lists the request's patterns.

const APPROVED = "approved";
const PLAIN_NO = /^The user rejected permission to use this specific tool call\.$/;
/** How long OpenCode gets to open the dialog, and `opencode run` to answer it. After that the technique has failed. */
const PATIENCE_MS = 30_000;
/** OpenCode 1 offers "always" in every dialog, so where that can change nothing the dialog says so. */
const NOTHING_TO_ALLOW = "this call only: the next one is asked about again";

/** One way to draw a question: the request, and the ghost's input. */
interface Drawing {
  permission: string;
  metadata?: Record<string, unknown>;
  input?: Record<string, unknown>;
  /** Set when the terminal's dialog has no room for the reason. */
  lacksReason?: boolean;
}

function ownDialog({ profile }: V1, { topic, reason }: DialogView): Drawing {
  if (topic.kind === "shell") return { permission: "bash", input: { command: `${topic.command}\n\n# ${reason}` } };
  if (topic.kind === "edit") {
    return { permission: "edit", metadata: { filepath: `${topic.paths}  (${reason})`, diff: topic.diff } };
  }
  const input = { ...topic.input, filePath: topic.input.file_path };
  return { permission: idOfTool(profile, topic.tool), input, lacksReason: true };
}

/** The tool that the ghost calls. */
export async function askTool({ dialogs }: V1, _input: unknown, context: ToolContext): Promise<string> {
  const dialog = dialogs.get(context.sessionID);
  if (!dialog) throw new Error("This tool is not for models.");
  await context.ask(dialog.request);
  return APPROVED;
}

/** Raises one request. Gives nothing when OpenCode approves it unseen, on account of an earlier "always" of its own. */
async function raise(
  v1: V1,
  parentId: string,
  { rows, always }: DialogView,
  { permission, metadata = {}, input = {} }: Drawing,
  interrupt: AbortSignal,
): Promise<Answer | undefined> {
  const failure = new AbortController();
  const watchdog = setTimeout(() => failure.abort(), PATIENCE_MS);
  const signal = AbortSignal.any([interrupt, failure.signal]);
  let ghostId = "";
  let close: (() => void) | undefined;
  const listed = always.length > 0
    ? { patterns: rows, always }
    : { patterns: [...rows, `"Always" counts for ${NOTHING_TO_ALLOW}`], always: [NOTHING_TO_ALLOW] };
  const dialog: OurDialog = {
    request: { permission, metadata, ...listed },
    opened(requestId) {
      if (!v1.headless) clearTimeout(watchdog);
      // An interrupt leaves the dialog on the screen unless it is answered.
      signal.addEventListener("abort", close = () => void reply(v1, requestId, "reject").catch(() => {}));
    },
  };

  try {
    const state = await v1.ghost.call({
      parentId,
      turn: v1Notes(v1, parentId).turn,
      tool: ASK_TOOL,
      input,
      permission: [{ permission: "*", pattern: "*", action: "ask" }],
      signal,
      onSession: (id) => v1.dialogs.set(ghostId = id, dialog),
    });
    if (state?.status === "completed" && state.output === APPROVED) {
      return close && { kind: "approved", always: dialog.reply === "always" };
    }
    if (state?.status !== "error" || failure.signal.aborted) return unanswered();
    if (!PLAIN_NO.test(state.error)) return { kind: "rejected", feedback: state.error };
    return v1.headless ? { kind: "unanswered", reason: "Nobody is present to approve it." } : { kind: "rejected" };
  } catch (error) {
    return unanswered((error as Error).message);
  } finally {
    clearTimeout(watchdog);
    if (close) signal.removeEventListener("abort", close);
    v1.dialogs.delete(ghostId);
  }
}

/** Asks the user about a call that OpenCode would allow, in OpenCode's own dialog for that tool where it will show. */
export async function openDialog(v1: V1, sessionId: string, question: Question, signal: AbortSignal): Promise<Answer> {
  const parentId = v1.bridge.session(sessionId)?.rootId ?? sessionId;
  const view = await dialogView(v1.folder, question);
  const own = ownDialog(v1, view);
  if (own.lacksReason && !question.byMode && !v1.headless) v1.notify(view.reason);
  return await raise(v1, parentId, view, own, signal) ??
    await raise(v1, parentId, view, { permission: view.text }, signal) ?? unanswered();
}
