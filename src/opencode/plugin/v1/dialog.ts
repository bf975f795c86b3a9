import type { ToolContext } from "@opencode-ai/plugin";
import { rootOf } from "../../../bridge/state.ts";
import { ASK_TOOL, request } from "./api.ts";
import { notesOf, type V1 } from "./state.ts";

const APPROVED = "approved";
const PLAIN_NO = /^The user rejected permission to use this specific tool call\.$/;

/** The tool that the ghost calls. The dialog shows a permission's name, so the name is the question. */
export async function askTool(
  { ghost }: V1,
  { question }: { question: string },
  context: ToolContext,
): Promise<string> {
  if (!ghost.sessions.has(context.sessionID)) throw new Error("This tool is not for models.");
  await context.ask({ permission: question, patterns: ["*"], always: [], metadata: {} });
  return APPROVED;
}

/** Opens a permission dialog for a call that OpenCode would allow. Gives the reason unless the user approves. */
export async function openDialog(
  v1: V1,
  sessionId: string,
  question: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const root = rootOf(v1.bridge.sessions.get(sessionId)!);
  // An interrupt leaves the dialog on the screen unless it is answered.
  const close = () => {
    for (const [id, [rule]] of v1.offered) {
      if (rule?.permission === question) {
        request(v1.client, "post", `/permission/${id}/reply`, { reply: "reject" }).catch(() => {});
      }
    }
  };
  signal.addEventListener("abort", close);
  try {
    const permission = [{ permission: "*", pattern: "*", action: "ask" as const }];
    const { turn } = notesOf(v1, root);
    const state = await v1.ghost.call({
      parentId: root.id,
      turn,
      tool: ASK_TOOL,
      input: { question },
      permission,
      signal,
    });
    if (state?.status === "completed" && state.output === APPROVED) return undefined;
    if (state?.status !== "error") return "The user could not be asked, so the call was refused.";
    if (!PLAIN_NO.test(state.error)) return state.error;
    return v1.headless ? "Nobody is present to approve it." : "";
  } catch (error) {
    return `The user could not be asked, so the call was refused. ${(error as Error).message}`;
  } finally {
    signal.removeEventListener("abort", close);
  }
}
