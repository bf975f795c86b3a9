import type { ContentBlock, Replacement, ResultDetail, ToolResult } from "../../../bridge/mod.ts";
import { idOfTool } from "../../profile.ts";
import { fileDetail, mediaBlock, mediaOf, removeSavedOutput, shellDetail } from "../../tools/output.ts";
import { INVALID_TOOL, toHostInput, toUse } from "../../tools/translate.ts";
import { withoutNativeCopies } from "../native_memory.ts";
import type { ArgumentsOf } from "./api.ts";
import { type V1, v1Notes } from "./state.ts";
import { finishSubagent } from "./stop_gate.ts";
import { checkToolList } from "./tool_list.ts";

const TASK_RESULT = /(?<=<task_result>\n).*(?=\n<\/task_result>)/s;
/** The id of a call inside a script is the script's, a slash and a number. */
const INNER_CALL = /\/\d+$/;

/** A built-in tool's result. */
interface BuiltInOutput {
  output: string;
  metadata?: { output?: string; exit?: number | null; sessionId?: string; background?: boolean };
  attachments?: { mime: string; url: string }[];
}

/** An MCP tool's result, as its server gave it. */
interface ServerOutput {
  content?: (ContentBlock & { mimeType?: string; data?: string; resource?: { text?: string } })[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** Guards a call. Throwing gives the model the message in place of a result. */
export async function beforeV1Tool(
  v1: V1,
  ...[{ tool, sessionID, callID }, { args }]: ArgumentsOf<"tool.execute.before">
): Promise<void> {
  const { bridge } = v1;
  checkToolList(v1, sessionID);
  const plan = await bridge.beforeTool(sessionID, {
    ...toUse(v1, callID, tool, args),
    inScript: INNER_CALL.test(callID),
  });
  if (plan.kind === "refuse") throw new Error(plan.reason);
  const input = toHostInput(v1, tool, args, plan);
  if (!input) return;
  if (plan.rewritten) {
    const messageId = bridge.session(sessionID)?.replyId ?? "";
    (v1Notes(v1, sessionID).asWritten ??= []).push({ messageId, callId: callID, input: { ...args } });
  }
  // OpenCode keeps its own reference to the object.
  for (const field of Object.keys(args)) if (!(field in input)) delete args[field];
  Object.assign(args, input);
}

/** Runs a subagent's SubagentStop hooks, and puts the answer that it gives after them into the task's result. */
async function subagentDetail(v1: V1, output: BuiltInOutput, id: string): Promise<ResultDetail> {
  await v1.bridge.open(id);
  v1Notes(v1, id).background = output.metadata?.background;
  if (output.metadata?.background) return { kind: "subagent", id };
  const later = await finishSubagent(v1, id);
  // A long answer has been cut off before its closing tag.
  const isWhole = TASK_RESULT.test(output.output);
  if (later !== undefined) output.output = isWhole ? output.output.replace(TASK_RESULT, () => later) : later;
  return { kind: "subagent", id, answer: TASK_RESULT.exec(output.output)?.[0] ?? output.output };
}

async function builtInResult(v1: V1, tool: string, output: BuiltInOutput): Promise<ToolResult> {
  const { metadata = {}, attachments = [] } = output;
  if (tool === "read") output.output = withoutNativeCopies(v1, output.output);
  const detail = tool === "bash"
    ? shellDetail(output.output, metadata.exit ?? null)
    : tool === "task" && metadata.sessionId
    ? await subagentDetail(v1, output, metadata.sessionId)
    : fileDetail(tool, output.output, attachments.map(({ mime, url }) => mediaBlock(mime, url)));
  return { status: "completed", text: output.output, detail };
}

function serverResult({ content, structuredContent, isError }: ServerOutput, inScript: boolean): ToolResult {
  const blocks = (content ?? []).map((block) =>
    block.mimeType && block.data ? mediaBlock(block.mimeType, block.data) : block
  );
  // That is what a script gets, in place of the text.
  if (inScript && structuredContent) blocks.push({ type: "text", text: JSON.stringify(structuredContent) });
  const text = content?.flatMap((block) => block.text ?? block.resource?.text ?? []).join("\n\n") ?? "";
  return { status: content && !isError ? "completed" : "failed", text, detail: { kind: "blocks", blocks } };
}

function replaceBuiltIn(v1: V1, output: BuiltInOutput, { text, media }: Replacement): void {
  removeSavedOutput(v1.folder, output.output);
  output.output = text;
  // The model reads this copy of a shell's output if the turn is interrupted.
  if (output.metadata?.output) output.metadata.output = text;
  if (media?.length === 0) output.attachments = undefined;
}

function replaceServers(output: ServerOutput, { text, media }: Replacement): void {
  const others = media?.flatMap((block): ContentBlock[] =>
    block.type === "resource"
      ? [block]
      : mediaOf(block).map(({ mime, data }) => ({ type: "image", mimeType: mime, data }))
  );
  output.content = [{ type: "text", text }, ...others ?? output.content?.filter(({ data }) => data) ?? []];
  delete output.structuredContent;
}

/** Runs the hooks after a call, and changes its result as they ask. */
export async function afterV1Tool(
  v1: V1,
  ...[{ tool, sessionID, callID, args }, given]: ArgumentsOf<"tool.execute.after">
): Promise<void> {
  // A subtask that has failed has no result at all.
  const output = (given ?? {}) as BuiltInOutput | ServerOutput;
  const isBuiltIn = "output" in output;
  if (tool === INVALID_TOOL && isBuiltIn) {
    const id = idOfTool(v1.profile, String(args.tool));
    const name = v1Notes(v1, sessionID).offer?.get(id)?.calledAs ?? id;
    if (name !== args.tool) output.output += `\n\nHere that tool is called \`${name}\`.`;
  }
  const result = isBuiltIn ? await builtInResult(v1, tool, output) : serverResult(output, INNER_CALL.test(callID));
  const { replacement, context } = await v1.bridge.afterTool(sessionID, callID, result);

  if (isBuiltIn) {
    if (replacement) replaceBuiltIn(v1, output, replacement);
    output.output = [output.output, ...context].join("\n\n");
  } else {
    if (replacement) replaceServers(output, replacement);
    output.content?.push(...context.map((text) => ({ type: "text", text })));
  }
}
