import type { ToolResult } from "../../../bridge/host.ts";
import { afterTool } from "../../../bridge/moments/after_tool.ts";
import { beforeTool } from "../../../bridge/moments/before_tool.ts";
import { openSession } from "../../../bridge/sessions.ts";
import { mcpToolId, rowNamed, toHostInput, toUse } from "../../tools/translate.ts";
import type { ArgumentsOf } from "./api.ts";
import { notesOf, type V1 } from "./state.ts";
import { settleSubagent } from "./stop_gate.ts";

const TASK_RESULT = /(?<=<task_result>\n).*(?=\n<\/task_result>)/s;

/** A built-in tool's result, or an MCP tool's. A failed subtask has none. */
interface Output {
  output?: string;
  metadata?: { output?: string; exit?: number | null; sessionId?: string; outputPath?: string; background?: boolean };
  content?: { type: string; text?: string }[];
  isError?: boolean;
}

/** Guards a call. Throwing gives the model the message in place of a result. */
export async function onToolBefore(
  v1: V1,
  ...[{ tool, sessionID, callID }, { args }]: ArgumentsOf<"tool.execute.before">
): Promise<void> {
  const use = toUse(v1, callID, tool, args);
  const plan = await beforeTool(v1.bridge, await openSession(v1.bridge, sessionID), use);
  if (plan.refuse !== undefined) throw new Error(plan.refuse);
  const input = toHostInput(v1, tool, args, use, plan.input);
  if (!input) return;
  // OpenCode keeps its own reference to the object.
  for (const field of Object.keys(args)) if (!(field in input)) delete args[field];
  Object.assign(args, input);
}

async function resultOf(v1: V1, tool: string, output: Output): Promise<ToolResult> {
  const { content: blocks, metadata = {} } = output;
  if (output.output === undefined) {
    const text = blocks?.flatMap((block) => block.text ?? []).join("\n\n") ?? "";
    return { text, blocks: blocks && [...blocks], status: blocks && !output.isError ? "completed" : "failed" };
  }
  const result: ToolResult = { text: output.output, status: "completed" };
  if (tool === "bash") {
    result.shell = {
      output: metadata.output === "(no output)" ? "" : metadata.output ?? "",
      code: metadata.exit ?? null,
    };
  }
  if (tool !== "task" || !metadata.sessionId) return result;

  const child = await openSession(v1.bridge, metadata.sessionId);
  notesOf(v1, child).background = metadata.background;
  const later = metadata.background ? undefined : await settleSubagent(v1, child);
  if (later !== undefined) result.text = output.output = output.output.replace(TASK_RESULT, () => later);
  return {
    ...result,
    subagent: {
      id: metadata.sessionId,
      answer: metadata.background ? undefined : TASK_RESULT.exec(result.text)?.[0] ?? "",
    },
  };
}

/** Runs the hooks after a call, and changes its result as they ask. */
export async function onToolAfter(
  v1: V1,
  ...[{ tool, sessionID, callID, args }, given]: ArgumentsOf<"tool.execute.after">
): Promise<void> {
  const { bridge } = v1;
  const output: Output = given ?? {};
  if (tool === "invalid") {
    const id = rowNamed(args.tool)?.id[0] ?? mcpToolId(String(args.tool));
    if (id !== args.tool) output.output += `\n\nHere that tool is called \`${id}\`.`;
  }
  const session = bridge.sessions.get(sessionID);
  if (!session?.uses.has(callID)) return;
  const { text, context } = await afterTool(bridge, session, callID, await resultOf(v1, tool, output));
  if (text === undefined && context.length === 0) return;

  // OpenCode keeps a long result whole in a file, where what has been taken out could still be read.
  if (text !== undefined && tool !== "skill" && output.metadata?.outputPath) {
    bridge.runtime.fs.remove(output.metadata.outputPath);
  }
  if (output.output !== undefined) output.output = [text ?? output.output, ...context].join("\n\n");
  else {output.content = [
      ...text === undefined ? output.content ?? [] : [{ type: "text", text }],
      ...context.map((text) => ({ type: "text", text })),
    ];}
}
