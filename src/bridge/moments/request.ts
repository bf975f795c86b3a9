import type { Usage } from "../../transcript/mod.ts";
import { fire } from "../events/fire.ts";
import { beginTurn, resetCallOrder } from "../session/sessions.ts";
import { type BridgeState, reminder, type Session, unawaited } from "../session/state.ts";

/** A request that the agent's loop is about to send. */
export interface ModelRequest {
  /** OpenCode's name of the agent. */
  agent: string;
  /** Set when there is nothing to answer, because the only new message is a notice or a blocked prompt. */
  needless: boolean;
}

/** What a host does before a model request: end the turn without it, or send it with these texts added. */
export type RequestPlan = { kind: "halt" } | { kind: "send"; context: string[] };

/** The moment before each request of the agent's loop. */
export async function beforeRequest(
  bridge: BridgeState,
  session: Session,
  { agent, needless }: ModelRequest,
): Promise<RequestPlan> {
  // Background work and wake-ups start turns without a prompt.
  if (!session.turn.busy) beginTurn(session);
  session.agent = agent;
  resetCallOrder(session);
  const { turn, inbox } = session;
  if (needless) turn.halted = true;
  const calls = turn.batch.splice(0);
  if (calls.length > 0 && !turn.halted) {
    const { block, context } = await fire(bridge, session, "PostToolBatch", { tool_calls: calls });
    inbox.context.push(...context.map(reminder));
    if (block !== undefined) {
      turn.halted = true;
      bridge.host.notify(session.id, block);
    }
  }
  // An agent that has used up its turns gets one more request in which to answer.
  const maxTurns = session.parent && bridge.catalogue.agents.get(session.agent)?.maxTurns;
  if (maxTurns && turn.requests > maxTurns) turn.halted = true;
  if (turn.halted) return { kind: "halt" };
  turn.requests++;
  return { kind: "send", context: [...inbox.context.splice(0), ...inbox.wakes.splice(0).map(reminder)] };
}

/** The moment when the model has finished a piece of text. `key` is that text's key in the host's history. */
export function afterText(bridge: BridgeState, session: Session, messageId: string, key: string, text: string): void {
  const reply = session.hooks.reply = { ...session.hooks.reply, id: messageId, model: session.model?.id };
  session.hooks.transcript.note({ type: "text", key, text, reply });
  if (session.parent) return;
  const fields = { turn_id: session.turn.id, message_id: messageId, index: 0, final: true, delta: text };
  unawaited(bridge, fire(bridge, session, "MessageDisplay", fields));
}

/** The moment when an assistant message begins, or its token counts become known. */
export function noteReply({ hooks, model }: Session, id: string, usage?: Usage): void {
  hooks.reply = { id, model: model?.id, usage: usage ?? hooks.reply.usage };
}
