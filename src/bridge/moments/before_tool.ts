import { resolve } from "node:path";
import type { Decision } from "../../permissions/mod.ts";
import { readSmallText } from "../../runtime/small_text.ts";
import { callFields, fire, hooksFor, subjectOf } from "../guards/fire.ts";
import { chosenMode, grantsOf } from "../guards/grants.ts";
import { combine } from "../guards/ruling.ts";
import type { ToolCall, ToolUse } from "../host.ts";
import { agentWithholds } from "../../catalogue/catalogue.ts";
import { type Bridge, reminder, type RunningUse, type Session } from "../state.ts";
import { approve } from "./approval.ts";
import { waitingOnUser } from "./notifications.ts";

/** What a host does with a tool use: refuse it with this reason, or run it, perhaps with a new input. */
export type ToolPlan = { refuse: string } | { refuse?: undefined; input?: Record<string, unknown> };

/** Why a call cannot be made at all, before any hook is asked. */
function unavailable({ catalogue }: Bridge, session: Session, { tool, input }: ToolCall): string | undefined {
  const agent = catalogue.agents.get(session.agent);
  if (agentWithholds(catalogue, agent, tool)) return `This agent may not use ${tool}.`;
  if (session.parent && session.turn.requests > (agent?.maxTurns ?? Infinity)) {
    return "This agent has used up its turns. Answer with what you have.";
  }
  if (tool === "Skill" && catalogue.skills.get(String(input.skill))?.modelInvocable === false) {
    return `Only the user can invoke the skill ${input.skill}.`;
  }
}

function cautioned(decision: Decision, { caution }: ToolUse): Decision {
  return caution && decision.effect !== "deny" ? { effect: "ask", reason: caution, rules: [] } : decision;
}

/** Puts one call to hooks, rules and, if need be, the user. Gives the reason when it is refused. */
async function rule(bridge: Bridge, session: Session, use: RunningUse, call: ToolCall): Promise<string | undefined> {
  const missing = unavailable(bridge, session, call);
  if (missing) return missing;

  const rewrite = (input: Record<string, unknown> | undefined) => {
    if (!input || JSON.stringify(input) === JSON.stringify(call.input)) return undefined;
    if (!use.rewritable) return "A hook rewrote this change, and a patch cannot be rewritten. It was not applied.";
    const { file_path: path } = input;
    call.input = typeof path === "string" ? { ...input, file_path: resolve(bridge.setup.places.project, path) } : input;
  };
  const decide = () => bridge.policy.decide(call, grantsOf(bridge, session));

  const fields = { ...callFields(bridge, call), tool_use_id: use.id };
  const verdict = await fire(bridge, session, "PreToolUse", fields, subjectOf(bridge, call));
  use.context.push(...verdict.context);
  const refusal = verdict.block ?? rewrite(verdict.updatedInput);
  if (refusal !== undefined) return refusal;

  const { effect, reason } = combine(cautioned(decide(), use), verdict);
  if (effect === "deny" || (effect === "ask" && chosenMode(bridge, session) === "dontAsk")) return reason;
  if (effect === "allow") return undefined;

  const question = effect === "ask" ? reason : undefined;
  const approval = await approve(bridge, session, use, call, question, verdict.permission === "ask");
  if (typeof approval === "string") return approval;
  if (!approval) use.approved = false;
  else if (approval.input) {
    const failure = rewrite(approval.input);
    const again = decide();
    return failure ?? (again.effect === "deny" && !again.byMode ? again.reason : undefined);
  }
}

/** The moment before a tool runs. When this rejects, the host refuses the call. */
export async function beforeTool(bridge: Bridge, session: Session, toolUse: ToolUse): Promise<ToolPlan> {
  const { turn } = session;
  const { id, calls } = toolUse;
  const use: RunningUse = {
    ...toolUse,
    started: 0,
    approved: true,
    requested: false,
    agreed: new Set(),
    context: [],
    originals: new Map(),
  };
  const [first] = calls;
  if (!first) return {};
  const asWritten = first.input;
  turn.stopBlocks = 0;

  if (use.messageId) session.reply = { ...session.reply, id: use.messageId };
  for (const [index, { tool: name, input }] of calls.entries()) {
    session.transcript.note({ type: "call", key: `call:${id}:${index}`, id, name, input, reply: session.reply });
  }
  const batched = hooksFor(bridge, session, "PostToolBatch").length === 0
    ? []
    : calls.map(({ tool, input }) => ({ tool_name: tool, tool_input: input, tool_use_id: id }));
  turn.batch.push(...batched);

  for (const call of calls) {
    const refusal = await rule(bridge, session, use, call) ?? (turn.abort.signal.aborted ? "Interrupted." : undefined);
    if (refusal === undefined) continue;
    const text = [refusal, ...use.context.map(reminder)].join("\n\n");
    settle(session, id, text, true);
    return { refuse: text };
  }

  for (const call of calls) {
    const path = call.input.file_path as string;
    const edits = call.tool === "Edit" || call.tool === "Write";
    if (edits && hooksFor(bridge, session, "PostToolUse", subjectOf(bridge, call)).length > 0) {
      use.originals.set(path, readSmallText(bridge.runtime.fs, path) ?? null);
    }
  }
  if (first.tool === "AskUserQuestion") waitingOnUser(bridge, session, id, "OpenCode has a question for you");
  use.started = bridge.runtime.now();
  session.uses.set(id, use);
  return first.input === asWritten ? {} : { input: first.input };
}

/** Records what the model reads as the result of a tool use. */
export function settle(session: Session, id: string, text: string, failed: boolean, response?: unknown): void {
  session.transcript.note({ type: "result", key: `result:${id}`, id, text, failed, response });
  for (const call of session.turn.batch) if (call.tool_use_id === id) call.tool_response = text;
}
