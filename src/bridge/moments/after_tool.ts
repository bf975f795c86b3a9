import { isFailure } from "../../permissions/mod.ts";
import { memoryForTouch, withoutNativeCopies } from "../context/memory.ts";
import { skillsForTouch } from "../context/path_skills.ts";
import { loadForModel } from "../context/skills.ts";
import { callFields, fire, hooksFor, subjectOf } from "../guards/fire.ts";
import type { ToolCall, ToolResult } from "../host.ts";
import { withoutHidden } from "../results/search_results.ts";
import { replacementText, toolResponse } from "../results/tool_response.ts";
import { type Bridge, reminder, type Session } from "../state.ts";
import { settle } from "./before_tool.ts";
import { answeredByUser } from "./notifications.ts";

/** What a host does to a tool's result. */
export interface ResultPlan {
  /** What the model reads in place of the result, when that has changed. */
  text?: string;
  /** Texts that follow the result. */
  context: string[];
}

/** The `error` of PostToolUseFailure, when the call counts as failed in Claude Code. */
function errorOf({ input }: ToolCall, { status, shell, text }: ToolResult): string | undefined {
  if (status === "failed") return text;
  if (!shell || shell.code === 0) return undefined;
  if (shell.code === null) return `Command timed out\n${shell.output}`;
  return isFailure(String(input.command), shell.code)
    ? `Exit code ${shell.code}\n${shell.output.trimEnd()}`
    : undefined;
}

/** The result as it would be in Claude Code, before hooks see it. */
async function corrected(bridge: Bridge, session: Session, call: ToolCall, result: ToolResult): Promise<ToolResult> {
  if (result.status !== "completed") return result;
  const skill = call.tool === "Skill" && bridge.catalogue.skills.get(String(call.input.skill));
  if (skill) {
    return await loadForModel(bridge, session, skill, String(call.input.args ?? ""))
      .then((text) => ({ ...result, text }), (error: Error) => ({ status: "failed", text: error.message }));
  }
  if (call.tool === "Glob" || call.tool === "Grep") {
    return { ...result, text: withoutHidden(result.text, bridge.policy.hides) };
  }
  return call.tool === "Read" ? { ...result, text: withoutNativeCopies(bridge, result.text) } : result;
}

/** The moment after a tool has run or failed. */
export async function afterTool(bridge: Bridge, session: Session, id: string, given: ToolResult): Promise<ResultPlan> {
  const use = session.uses.get(id);
  if (!use) return { context: [] };
  session.uses.delete(id);
  answeredByUser(session, id);
  const { runtime: { fs, now }, setup } = bridge;
  const ms = now() - use.started;
  const result = await corrected(bridge, session, use.calls[0]!, given);
  const { context, calls: [first] } = use;
  const { todos } = session;
  if (first?.tool === "TodoWrite" && result.status === "completed") session.todos = first.input.todos;
  let { text } = result;
  let response: unknown;

  for (const call of result.status === "refused" ? [] : use.calls) {
    const error = errorOf(call, result);
    const file = /^(Read|Write|Edit)$/.test(call.tool) ? String(call.input.file_path) : undefined;
    if (file && error === undefined) {
      context.push(
        ...await memoryForTouch(bridge, session, call.tool, file),
        ...await skillsForTouch(bridge, session, file),
      );
    }
    const event = error === undefined ? "PostToolUse" : "PostToolUseFailure";
    const subject = subjectOf(bridge, call);
    if (hooksFor(bridge, session, event, subject).length === 0) continue;

    const original = use.originals.get(file ?? "") ?? null;
    const finished = { fs, project: setup.places.project, input: call.input, result, original, todos, ms };
    response = error === undefined ? await toolResponse(call.tool, finished) : undefined;
    const outcome = error === undefined
      ? { tool_response: response, tool_output: result.text }
      : { error, is_interrupt: session.turn.abort.signal.aborted };
    const fields = { ...callFields(bridge, call), tool_use_id: id, ...outcome, duration_ms: ms };
    const verdict = await fire(bridge, session, event, fields, subject);
    context.push(...verdict.block === undefined ? [] : [verdict.block], ...verdict.context);
    const replacement = replacementText(call.tool, verdict.updatedOutput);
    if (replacement !== undefined) [text, response] = [replacement, verdict.updatedOutput];
  }

  settle(session, id, text, result.status !== "completed", response);
  return { text: text === given.text ? undefined : text, context: [...new Set(context)].map(reminder) };
}

/** The moment after a failure that the host can add no text to. The texts join the next request instead. */
export async function afterUnseenFailure(
  bridge: Bridge,
  session: Session,
  id: string,
  result: ToolResult,
): Promise<void> {
  session.queued.push(...(await afterTool(bridge, session, id, result)).context);
}
