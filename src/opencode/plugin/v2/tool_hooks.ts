import type { ToolResult } from "../../../bridge/host.ts";
import { afterTool } from "../../../bridge/moments/after_tool.ts";
import { beforeHostPrompt } from "../../../bridge/moments/approval.ts";
import { beforeTool } from "../../../bridge/moments/before_tool.ts";
import { openSession } from "../../../bridge/sessions.ts";
import { type Bridge, rootOf, type Session } from "../../../bridge/state.ts";
import { isInside } from "../../../setup/paths.ts";
import { foldersAskedFor } from "../../tools/own_policy.ts";
import { inVersion, SCRIPT_TOOL } from "../../tools/table.ts";
import { mcpToolId, rowNamed, toHostInput, toUse } from "../../tools/translate.ts";
import { type Evaluation, QUESTION_END, textOf, type ToolEvent } from "./api.ts";
import { flushNotices } from "./notices.ts";
import { notesOf, type V2 } from "./state.ts";

let innerCalls = 0;

/** Another folder has a bridge of its own, which reads that folder's settings. */
function cautionFor(
  { setup: { hooks, permissions: { deny, ask }, places } }: Bridge,
  tool: string,
): string | undefined {
  const isLost = ({ file }: { file: string }) => isInside(places.root, file);
  if (tool !== "opencode_session_move" || ![...hooks, ...deny, ...ask].some(isLost)) return undefined;
  return "This folder's hooks and permission rules will not follow the session.";
}

/** Guards a call. Throwing gives the model the message in place of a result. */
export async function onToolBefore(v2: V2, event: ToolEvent): Promise<void> {
  const { bridge } = v2;
  const session = await openSession(bridge, event.sessionID);
  const { scripts, inner } = notesOf(v2, session);
  const named = rowNamed(event.tool);
  const tool = event.tool = named ? inVersion(named.id, 2) : mcpToolId(event.tool);
  if (tool === SCRIPT_TOOL) return void scripts.add(event.id);

  const id = scripts.has(event.id) ? `${event.id}/${++innerCalls}` : event.id;
  const given = event.input ?? {};
  const use = { ...toUse(v2, id, tool, given), messageId: event.messageID, caution: cautionFor(bridge, tool) };
  const plan = await beforeTool(bridge, session, use);
  await flushNotices(v2, rootOf(session));
  if (plan.refuse !== undefined) throw new Error(plan.refuse);
  event.input = toHostInput(v2, tool, given, use, plan.input) ?? given;
  if (id !== event.id) inner.set(id, { tool, input: event.input });
}

function resultOf({ tool, status, result, error }: ToolEvent): ToolResult {
  if (status === "error") {
    return { text: error!.message, status: error!.error?._tag?.startsWith("Permission.") ? "refused" : "failed" };
  }
  const { content } = result!;
  const output = result!.output as {
    output?: string;
    exit?: number;
    timeout?: boolean;
    status?: string;
    sessionID?: string;
  } | undefined;
  const text = textOf(content) || (typeof output === "string" ? output : JSON.stringify(output) ?? "");
  const running = output?.status === "running";
  return {
    text,
    status: "completed",
    blocks: Array.isArray(content) && content.length > 0 ? content : undefined,
    ...tool === "shell" &&
      {
        shell: {
          output: output?.output?.replace(/^\(no output\)$/, "") ?? "",
          code: running ? 0 : output?.timeout ? null : output?.exit ?? null,
        },
      },
    ...tool === "subagent" &&
      { subagent: { id: output?.sessionID ?? "", answer: running ? undefined : output?.output } },
  };
}

const innerCallsOf = (v2: V2, session: Session, script: string, tool: string) =>
  [...notesOf(v2, session).inner].filter(([id, call]) => id.startsWith(`${script}/`) && call.tool === tool);

/** Runs the hooks after a call, and changes its result as they ask. */
export async function onToolAfter(v2: V2, event: ToolEvent): Promise<void> {
  const session = v2.bridge.sessions.get(event.sessionID);
  if (!session) return;
  const { scripts, inner } = notesOf(v2, session);
  if (event.tool === SCRIPT_TOOL) return void scripts.delete(event.id);
  const candidates = innerCallsOf(v2, session, event.id, event.tool);
  const [id = event.id] = candidates.find(([, { input }]) => input === event.input) ?? candidates[0] ?? [];
  inner.delete(id);

  const { text, context } = await afterTool(v2.bridge, session, id, resultOf(event));
  await flushNotices(v2, rootOf(session));
  // A script gets a call's bare output, so texts for the model must go round it.
  if (id !== event.id) session.queued.push(...context.splice(0));
  if (text === undefined && context.length === 0) return;
  if (event.error) return void (event.error.message = [event.error.message, ...context].join("\n\n"));

  const { content = [], ...rest } = event.result!;
  const own = text !== undefined ? [text] : typeof content === "string" ? [content] : content;
  const blocks = [...own, ...context].map((block) => typeof block === "string" ? { type: "text", text: block } : block);
  event.result = { ...rest, content: blocks, ...text !== undefined && id !== event.id && { output: text } };
}

/** A script's own `fetch` fires no tool hook, so it is guarded at its permission check. */
async function guardFetch(
  v2: V2,
  session: Session,
  script: string,
  url: string,
): Promise<{ deny: string } | "allow" | undefined> {
  const id = `${script}/${++innerCalls}`;
  const plan = await beforeTool(v2.bridge, session, toUse(v2, id, "webfetch", { url }));
  const approved = session.uses.get(id)?.approved;
  session.uses.delete(id);
  const deny = plan.refuse ?? (plan.input && "A hook rewrote this fetch, which a script's fetch cannot follow.");
  return deny ? { deny } : approved ? "allow" : undefined;
}

/** Answers one of OpenCode's permission checks in the user's place, where a rule or a hook does. */
export async function onEvaluate(v2: V2, event: Evaluation): Promise<void> {
  const { bridge, checks } = v2;
  const { action, resources } = event;
  if (action.endsWith(QUESTION_END)) return void (event.effect = "ask");
  const id = event.source?.id ?? "";
  if (checks.has(id)) {
    checks.get(id)!(event.effect);
    return void (event.effect = "allow");
  }
  const session = bridge.sessions.get(event.sessionID);
  if (!session) return;

  const inScript = notesOf(v2, session).scripts.has(id);
  const uses = inScript ? innerCallsOf(v2, session, id, action).map(([inner]) => inner) : [id];
  const folders = foldersAskedFor(action, resources);
  const answers = await Promise.all(
    inScript && action === "webfetch" && uses.length === 0
      ? resources.map((url) => guardFetch(v2, session, id, url))
      : event.effect === "ask"
      ? uses.map((useId) => beforeHostPrompt(bridge, session, { useId, folders }))
      : [],
  );
  const refusal = answers.find((answer) => typeof answer === "object");
  if (refusal) Object.assign(event, { effect: "deny", message: refusal.deny });
  // Calls of one tool in a script cannot be told apart here, so all of them must be approved.
  else if (answers.length > 0 && answers.every(Boolean) && event.effect === "ask") event.effect = "allow";
}
