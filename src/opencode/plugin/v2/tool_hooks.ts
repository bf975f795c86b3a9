import type { ShellCreateBefore } from "@opencode/plugin/promise/shell";
import type { ContentBlock, Replacement, ResultDetail, ToolResult } from "../../../bridge/mod.ts";
import { isFields, isString } from "../../../setup/mod.ts";
import { idOfTool } from "../../profile.ts";
import { fileDetail, mediaBlock, mediaOf, removeSavedOutput, shellDetail } from "../../tools/output.ts";
import { SCRIPT_TOOL, shellKind, toHostInput, toUse } from "../../tools/translate.ts";
import { type Content, contentOf, textOfContent, type ToolEvent } from "./api.ts";
import { flushNotices } from "./notices.ts";
import { type V2, v2Notes } from "./state.ts";
import { useModel, wholeInput } from "./turn_model.ts";
import { adviceOnScript, restoreCarried } from "./waiting_calls.ts";

/** The structured output of the shell and subagent tools. */
interface JobOutput {
  output?: string;
  exit?: number;
  timeout?: boolean;
  status?: string;
  sessionID?: string;
}

let innerCalls = 0;

/** A new id for a call inside a script. */
export const innerCallId = (script: string): string => `${script}/${++innerCalls}`;

/** The running calls of one tool inside a script, each with its id. */
export const innerCallsOf = (v2: V2, sessionId: string, script: string, tool: string): [string, { input: unknown }][] =>
  [...v2Notes(v2, sessionId).inner].filter(([id, call]) => id.startsWith(`${script}/`) && call.tool === tool);

/** Guards a call. Throwing gives the model the message in place of a result. */
export async function beforeV2Tool(v2: V2, event: ToolEvent): Promise<void> {
  const { sessionID, messageID: messageId } = event;
  const { scripts, inner, offer } = v2Notes(v2, sessionID);
  // Guards see a tool's own id. `waiting_calls.ts` then sends the call on under the name that OpenCode expects.
  const full = offer?.has(event.tool)
    ? event.tool
    : [...offer ?? []].find(([, each]) => each.calledAs === event.tool)?.[0];
  const tool = event.tool = full ?? idOfTool(v2.profile, event.tool);
  const inScript = scripts.has(event.id);
  const id = inScript ? innerCallId(event.id) : event.id;
  const given = await wholeInput(v2, event);
  const plan = await v2.bridge.beforeTool(sessionID, { ...toUse(v2, id, tool, given), messageId, inScript });
  await flushNotices(v2, sessionID);
  if (plan.kind === "refuse") throw new Error(plan.reason);
  event.input = toHostInput(v2, tool, given, plan) ?? given;
  // The bridge chooses a subagent's model when it is prompted. OpenCode would refuse any name but `provider/id`.
  if (tool === "subagent") delete event.input.model;
  if (tool === SCRIPT_TOOL) scripts.add(id);
  else if (inScript) inner.set(id, { tool, input: event.input });
}

/** Gives a shell its variables. It is also the only place where OpenCode says which shell it is. */
export async function beforeShell(v2: V2, { command, shell, env }: ShellCreateBefore): Promise<void> {
  const assumed = v2.shell;
  v2.shell = shellKind(shell);
  const added = await v2.bridge.shellEnv({ command }, env);
  if (added.CLAUDECODE && assumed === "posix" && v2.shell === "other") {
    throw new Error(`The permission rules took this line for bash, but the shell is ${shell}. Run it again.`);
  }
  Object.assign(env, added);
}

const toBlock = ({ type, text, mime, uri }: Content): ContentBlock =>
  mime && uri?.startsWith("data:") ? mediaBlock(mime, uri) : { type: "text", text: type === "text" ? text : uri };

function detailOf(tool: string, blocks: ContentBlock[], text: string, output: JobOutput = {}): ResultDetail {
  const isRunning = output.status === "running";
  if (tool === "shell") {
    return shellDetail(output.output ?? "", isRunning ? 0 : output.timeout ? null : output.exit ?? null);
  }
  if (tool === "subagent") {
    return { kind: "subagent", id: output.sessionID ?? "", answer: isRunning ? undefined : output.output };
  }
  return fileDetail(tool, text, blocks.filter(({ source }) => source)) ?? { kind: "blocks", blocks };
}

function resultOf({ tool, result = {}, error }: ToolEvent, inScript: boolean): ToolResult {
  if (error) {
    return { text: error.message, status: error.error?._tag?.startsWith("Permission.") ? "refused" : "failed" };
  }
  const { output } = result;
  const content = contentOf(result);
  // A script gets the bare output, and so does a model when there is no content.
  const readsOutput = output !== undefined && (inScript || content.length === 0);
  const text = !readsOutput ? textOfContent(content) : isString(output) ? output : JSON.stringify(output);
  const blocks = (readsOutput ? [{ type: "text", text }, ...content.filter(({ uri }) => uri)] : content).map(toBlock);
  return { status: "completed", text, detail: detailOf(tool, blocks, text, isFields(output) ? output : undefined) };
}

/** A script that was going to get an object still gets one. */
function scriptOutput(before: unknown, text: string): unknown {
  try {
    return isString(before) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}

function replace(v2: V2, event: ToolEvent, { text, media }: Replacement, inScript: boolean): void {
  const result = event.result!;
  const content = contentOf(result);
  removeSavedOutput(v2.folder, textOfContent(content));
  const files = media?.flatMap(mediaOf).map(({ mime, data }) => ({
    type: "file",
    mime,
    uri: `data:${mime};base64,${data}`,
  }));
  event.result = {
    ...result,
    content: [{ type: "text", text }, ...files ?? content.filter(({ uri }) => uri)],
    ...inScript && { output: scriptOutput(result.output, text) },
  };
}

/** Runs the hooks after a call, and changes its result as they ask. */
export async function afterV2Tool(v2: V2, event: ToolEvent): Promise<void> {
  if (!v2.bridge.session(event.sessionID)) return;
  restoreCarried(v2, event);
  const { sessionID, tool } = event;
  const { scripts, inner } = v2Notes(v2, sessionID);
  if (tool === SCRIPT_TOOL) scripts.delete(event.id);
  const candidates = innerCallsOf(v2, sessionID, event.id, tool);
  const [id = event.id] = candidates.find(([, { input }]) => input === event.input) ?? candidates[0] ?? [];
  const inScript = inner.delete(id);

  const { replacement, context } = await v2.bridge.afterTool(sessionID, id, resultOf(event, inScript));
  if (tool === SCRIPT_TOOL) context.push(...await adviceOnScript(v2, event));
  await flushNotices(v2, sessionID);
  // A skill may have changed the effort.
  if (tool === "skill") await useModel(v2, sessionID, v2.bridge.session(sessionID)?.model);
  if (event.error) return void (event.error.message = [event.error.message, ...context].join("\n\n"));
  if (replacement) replace(v2, event, replacement, inScript);
  if (context.length === 0) return;
  const added = context.map((text) => ({ type: "text", text }));
  event.result = { ...event.result, content: [...contentOf(event.result!), ...added] };
}
