import type { ToolContext } from "@opencode-ai/plugin";
import type { Answer, Question } from "../../../bridge/mod.ts";
import { questionText } from "../dialog_text.ts";
import { ASK_TOOL } from "./api.ts";
import { reply } from "./permission_prompts.ts";
import { type V1, v1Notes } from "./state.ts";

const APPROVED = "approved";
const PLAIN_NO = /^The user rejected permission to use this specific tool call\.$/;
/** How long OpenCode gets to open the dialog, and `opencode run` to answer it. After that the technique has failed. */
const PATIENCE_MS = 30_000;

/** The tool that the ghost calls. The dialog shows a permission's name, so the name is the question. */
export async function askTool(
  { dialogs }: V1,
  { question }: { question: string },
  context: ToolContext,
): Promise<string> {
  if (!dialogs.has(context.sessionID)) throw new Error("This tool is not for models.");
  await context.ask({ permission: question, patterns: ["*"], always: [], metadata: {} });
  return APPROVED;
}

/** Opens a permission dialog for a call that OpenCode would allow. */
export async function openDialog(
  v1: V1,
  sessionId: string,
  question: Question,
  interrupt: AbortSignal,
): Promise<Answer> {
  const parentId = v1.bridge.session(sessionId)?.rootId ?? sessionId;
  const unanswered = (why = ""): Answer => (
    { kind: "unanswered", reason: `The user could not be asked, so the call was refused. ${why}`.trim() }
  );
  const failure = new AbortController();
  const watchdog = setTimeout(() => failure.abort(), PATIENCE_MS);
  const signal = AbortSignal.any([interrupt, failure.signal]);
  let ghostId = "";
  let close = () => {};
  function opened(requestId: string): void {
    if (!v1.headless) clearTimeout(watchdog);
    // An interrupt leaves the dialog on the screen unless it is answered.
    signal.addEventListener("abort", close = () => void reply(v1, requestId, "reject").catch(() => {}));
  }

  try {
    const state = await v1.ghost.call({
      parentId,
      turn: v1Notes(v1, parentId).turn,
      tool: ASK_TOOL,
      input: { question: questionText(question) },
      permission: [{ permission: "*", pattern: "*", action: "ask" }],
      signal,
      onSession: (id) => v1.dialogs.set(ghostId = id, { opened }),
    });
    if (state?.status === "completed" && state.output === APPROVED) return { kind: "approved" };
    if (state?.status !== "error" || failure.signal.aborted) return unanswered();
    if (!PLAIN_NO.test(state.error)) return { kind: "rejected", feedback: state.error };
    return v1.headless ? { kind: "unanswered", reason: "Nobody is present to approve it." } : { kind: "rejected" };
  } catch (error) {
    return unanswered((error as Error).message);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", close);
    v1.dialogs.delete(ghostId);
  }
}
