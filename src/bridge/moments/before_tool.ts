import { TOOLS } from "../../claude/mod.ts";
import { readSmallText } from "../../runtime/mod.ts";
import { callKey, resultKey } from "../../transcript/mod.ts";
import { admit, guardedReadings } from "../door/admit.ts";
import { type FinalRuling, refused } from "../door/judge.ts";
import { hooksFor, hooksOnCall } from "../events/fire.ts";
import { showBlock } from "../events/news.ts";
import { dialogOpened } from "../events/notifications.ts";
import type { ToolCall, ToolUse } from "../host.ts";
import { refresh } from "../reload/reload.ts";
import { type BridgeState, reminder, type RunningUse, type Session } from "../session/state.ts";
import { loadCalled } from "../tools/shelf.ts";

/** What a host does with a tool use. */
export type ToolPlan =
  | { kind: "refuse"; reason: string }
  | {
    kind: "run";
    /** Its input in Claude's vocabulary, and whether a hook has changed that. */
    input: Record<string, unknown>;
    rewritten: boolean;
    /** Why it needs no approval. Absent when that is left to OpenCode's own policy. */
    allowedBecause?: string;
  };

function isConcurrent({ policy }: BridgeState, { tool, input, shell }: ToolCall): boolean {
  return tool === "Bash" ? policy.isReadOnly(String(input.command), {}, shell) : !!TOOLS.get(tool)?.concurrent;
}

/** A skill or an agent may have arrived or changed a moment ago, and must not be used without its guards. */
async function findItem(bridge: BridgeState, call: ToolCall): Promise<void> {
  if (call.tool === "Skill" || call.tool === "Agent") await refresh(bridge);
  if (call.tool !== "Skill") return;
  const name = String(call.input.skill).replace(/^\//, "");
  const skill = bridge.catalogue.skills.get(name);
  call.input = { ...call.input, skill: skill?.aliases.includes(name) ? skill.name : name };
}

function noteCalls(bridge: BridgeState, session: Session, { id, replyId, calls }: RunningUse): void {
  const { transcript, reply } = session.hooks;
  const isBatched = hooksFor(bridge, session, "PostToolBatch").length > 0;
  for (const [index, { tool: name, input }] of calls.filter(({ implied }) => !implied).entries()) {
    transcript.note({ type: "call", key: callKey(replyId, id, index), id, name, input, reply });
    if (isBatched) session.turn.batch.push({ tool_name: name, tool_input: input, tool_use_id: id });
  }
}

/** Records what the model reads as the result of a tool use. */
export function noteResult(session: Session, use: RunningUse, text: string, failed: boolean, response?: unknown): void {
  const { id, replyId } = use;
  session.hooks.transcript.note({ type: "result", key: resultKey(replyId, id), id, text, failed, response });
  for (const call of session.turn.batch) if (call.tool_use_id === id) call.tool_response = text;
}

/** Keeps each file that is about to be edited, when a PostToolUse hook will be told how it was. */
function keepOriginals(bridge: BridgeState, session: Session, { calls, originals }: RunningUse): void {
  for (const call of calls) {
    const { access, field = "" } = TOOLS.get(call.tool)?.file ?? {};
    if (access !== "Edit" || hooksOnCall(bridge, session, "PostToolUse", call).length === 0) continue;
    const path = String(call.input[field]);
    originals.set(path, readSmallText(bridge.runtime.fs, path) ?? null);
  }
}

async function planUse(bridge: BridgeState, session: Session, use: RunningUse, isLate: boolean): Promise<ToolPlan> {
  const { turn } = session;
  if (use.calls[0]) await findItem(bridge, use.calls[0]);
  use.calls = use.calls.flatMap((call) => guardedReadings(bridge, session, call));
  const asWritten = use.calls.map(({ input }) => input);
  noteCalls(bridge, session, use);

  const ruling: FinalRuling = isLate || turn.abort.signal.aborted
    ? refused("Interrupted.")
    : turn.rejected
    ? refused("Not run, because the user rejected a call before it.")
    : await admit(bridge, session, use);
  if (ruling.kind === "refused") {
    const reason = [ruling.reason, ...use.context.map(reminder)].join("\n\n");
    noteResult(session, use, reason, true);
    if (!isLate) showBlock(bridge, session, use.calls[0]?.tool ?? "A call", ruling.reason);
    return { kind: "refuse", reason };
  }

  keepOriginals(bridge, session, use);
  loadCalled(bridge, session, use.calls);
  if (use.calls[0]?.tool === "AskUserQuestion") dialogOpened(bridge, session, use.id);
  use.approved = ruling.kind === "allowed";
  use.started = bridge.runtime.now();
  session.calls.running.set(use.id, use);
  const rewritten = use.calls.find(({ input }, index) => input !== asWritten[index]);
  const input = (rewritten ?? use.calls[0])?.input ?? {};
  return {
    kind: "run",
    input,
    rewritten: !!rewritten,
    ...ruling.kind === "allowed" && { allowedBecause: ruling.reason },
  };
}

/** The moment before a tool runs. It waits until the calls before it in the reply have ended. */
export async function beforeTool(bridge: BridgeState, session: Session, toolUse: ToolUse): Promise<ToolPlan> {
  const { calls, messageId, inScript } = toolUse;
  const { queue } = session.calls;
  const place = inScript
    ? undefined
    : queue.enter(() => calls.length > 0 && calls.every((call) => isConcurrent(bridge, call)));
  if (messageId) session.hooks.reply = { ...session.hooks.reply, id: messageId };
  session.turn.stopBlocks = 0;
  const use: RunningUse = {
    ...toolUse,
    replyId: session.hooks.reply.id,
    started: 0,
    approved: false,
    requested: false,
    context: [],
    originals: new Map(),
    release: () => place?.release(),
  };

  await place?.reached;
  try {
    return await planUse(bridge, session, use, session.calls.queue !== queue);
  } finally {
    if (session.calls.running.get(use.id) !== use) use.release();
  }
}
