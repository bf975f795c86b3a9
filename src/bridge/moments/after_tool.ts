import { TOOLS } from "../../claude/mod.ts";
import { isFailure } from "../../permissions/mod.ts";
import { memoryForTouch } from "../context/memory.ts";
import { skillsForTouch } from "../context/path_skills.ts";
import { loadForModel } from "../context/skills.ts";
import { type Replacement, replacementFor, searchText, toolResponse } from "../context/tool_response.ts";
import { mayShow } from "../door/files.ts";
import { fireOnCall, hooksOnCall } from "../events/fire.ts";
import { dialogClosed } from "../events/notifications.ts";
import type { ToolCall, ToolResult, ToolUse } from "../host.ts";
import { type BridgeState, reminder, type RunningUse, type Session } from "../session/state.ts";
import { PROVIDED_TOOLS } from "../tools/provided.ts";
import { noteResult } from "./before_tool.ts";

/** What a host does to a tool's result. */
export interface ResultPlan {
  /** What the model reads in place of the result, when that has changed. */
  replacement?: Replacement;
  /** Texts that follow the result. */
  context: string[];
}

/** The `error` of PostToolUseFailure, when the call counts as failed in Claude Code. */
function errorOf({ input }: ToolCall, { status, detail, text }: ToolResult): string | undefined {
  if (status === "failed") return text;
  if (detail?.kind !== "shell" || detail.code === 0) return undefined;
  if (detail.code === null) return `Command timed out\n${detail.output}`;
  return isFailure(String(input.command), detail.code)
    ? `Exit code ${detail.code}\n${detail.output.trimEnd()}`
    : undefined;
}

/** The result as it would be in Claude Code, before hooks see it: a skill expanded, a search without denied files. */
async function corrected(
  bridge: BridgeState,
  session: Session,
  call: ToolCall,
  result: ToolResult,
): Promise<ToolResult> {
  if (result.status !== "completed") return result;
  const skill = call.tool === "Skill" && bridge.catalogue.skills.get(String(call.input.skill));
  if (skill) {
    return await loadForModel(bridge, session, skill, String(call.input.args ?? ""))
      .then((text) => ({ status: "completed", text }), (error: Error) => ({ status: "failed", text: error.message }));
  }
  const { detail } = result;
  if (detail?.kind !== "search") return result;
  const shown = await Promise.all(detail.files.map(({ path }) => mayShow(bridge, session, path)));
  if (shown.every(Boolean)) return result;
  const files = detail.files.filter((_, index) => shown[index]);
  return { ...result, text: searchText(files, detail.truncated), detail: { ...detail, files } };
}

/** Runs one call's PostToolUse or PostToolUseFailure hooks. Gives the response that stands, and its text if it is new. */
async function afterCall(
  bridge: BridgeState,
  session: Session,
  use: Pick<RunningUse, "id" | "context" | "originals">,
  call: ToolCall,
  result: ToolResult,
  ms: number,
): Promise<{ response?: unknown; replacement?: Replacement }> {
  const { signal } = session.turn.abort;
  const error = errorOf(call, result);
  const file = TOOLS.get(call.tool)?.file?.field === "file_path" ? String(call.input.file_path) : undefined;
  if (file && error === undefined) {
    use.context.push(...await memoryForTouch(bridge, session, call.tool, file));
    use.context.push(...await skillsForTouch(bridge, session, file));
  }
  const event = error === undefined ? "PostToolUse" : "PostToolUseFailure";
  if (hooksOnCall(bridge, session, event, call).length === 0) return {};

  const finished = {
    fs: bridge.runtime.fs,
    project: bridge.setup.places.project,
    input: call.input,
    result,
    original: use.originals.get(file ?? "") ?? null,
    ms,
  };
  const provided = PROVIDED_TOOLS.find(({ name }) => name === call.tool);
  const response = error === undefined
    ? await (provided?.response?.(call.input, bridge, session) ?? toolResponse(call.tool, finished))
    : undefined;
  const outcome = error === undefined
    ? { tool_response: response, tool_output: result.text }
    : { error, is_interrupt: signal.aborted };
  const verdict = await fireOnCall(bridge, session, event, call, { tool_use_id: use.id, ...outcome, duration_ms: ms });
  use.context.push(...verdict.block === undefined ? [] : [verdict.block], ...verdict.context);
  if (verdict.withheld !== undefined) return { replacement: { text: verdict.withheld, media: [] } };
  if (error === undefined && signal.aborted) {
    // The interrupt has ended the hooks, one of which may have been about to mask the output.
    return {
      replacement: { text: "The tool ran, but an interrupt came before hooks had seen its output.", media: [] },
    };
  }
  const replacement = replacementFor(call.tool, verdict.updatedOutput, finished);
  return { response: replacement ? verdict.updatedOutput : response, replacement };
}

async function planResult(
  bridge: BridgeState,
  session: Session,
  use: RunningUse,
  given: ToolResult,
): Promise<ResultPlan> {
  const calls = use.calls.filter(({ implied }) => !implied);
  if (!calls[0]) return { context: [] };
  const ms = bridge.runtime.now() - use.started;
  const result = await corrected(bridge, session, calls[0], given);
  let replacement: Replacement | undefined = result === given ? undefined : { text: result.text };
  let response: unknown;
  for (const call of result.status === "refused" ? [] : calls) {
    const after = await afterCall(bridge, session, use, call, result, ms);
    replacement = after.replacement ?? replacement;
    response = after.response ?? response;
  }
  noteResult(session, use, replacement?.text ?? result.text, result.status !== "completed", response);
  return { replacement, context: [...new Set(use.context)].map(reminder) };
}

/** The moment after a tool has run or failed. A use that is not running, or has been heard of before, is ignored. */
export async function afterTool(
  bridge: BridgeState,
  session: Session,
  useId: string,
  result: ToolResult,
): Promise<ResultPlan> {
  const use = session.calls.running.get(useId);
  if (!use) return { context: [] };
  session.calls.running.delete(useId);
  dialogClosed(session, useId);
  try {
    const plan = await planResult(bridge, session, use, result);
    // A script gets a call's bare output, so texts for the model must go round it.
    if (use.inScript) session.inbox.context.push(...plan.context.splice(0));
    return plan;
  } finally {
    use.release();
  }
}

/** The moment after a failure that the host can add no text to. The texts join the next request instead. */
export async function afterUnseenFailure(
  bridge: BridgeState,
  session: Session,
  useId: string,
  result: ToolResult,
): Promise<void> {
  const { context } = await afterTool(bridge, session, useId, result);
  session.inbox.context.push(...context);
}

/**
 * The moment at which a host hands the model the output of a shell that ran in the background. In Claude Code the
 * model fetches that with a call, so PostToolUse hooks see it, whatever the exit code was.
 */
export async function afterBackgroundShell(
  bridge: BridgeState,
  session: Session,
  { id, calls }: ToolUse,
  output: string,
): Promise<ResultPlan> {
  const use = { id, context: [], originals: new Map() };
  const { replacement } = await afterCall(bridge, session, use, calls[0]!, { status: "completed", text: output }, 0);
  return { replacement, context: use.context.map(reminder) };
}
