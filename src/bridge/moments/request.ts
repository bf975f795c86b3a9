import type { Usage } from "../../hooks/mod.ts";
import { fire, unawaited } from "../guards/fire.ts";
import { beginTurn } from "../sessions.ts";
import { type Bridge, reminder, type Session } from "../state.ts";

/** What a host does before a model request: end the turn without it, or send it with these texts added. */
export interface RequestPlan {
  halt: boolean;
  context: string[];
}

/** The moment before each request of the agent's loop. */
export async function beforeRequest(bridge: Bridge, session: Session, agent: string): Promise<RequestPlan> {
  // Background work and wake-ups start turns without a prompt.
  if (!session.busy) beginTurn(session);
  session.agent = agent;
  const { turn } = session;
  const calls = turn.batch.splice(0);
  if (calls.length > 0 && !turn.halted) {
    const { block, context } = await fire(bridge, session, "PostToolBatch", { tool_calls: calls });
    session.queued.push(...context.map(reminder));
    if (block !== undefined) {
      turn.halted = true;
      bridge.host.notify(session.id, block);
    }
  }
  // An agent that has used up its turns gets one more request in which to answer.
  const maxTurns = session.parent && bridge.catalogue.agents.get(session.agent)?.maxTurns;
  if (maxTurns && turn.requests > maxTurns) turn.halted = true;
  if (turn.halted) return { halt: true, context: [] };
  turn.requests++;
  return { halt: false, context: [...session.queued.splice(0), ...session.wakes.splice(0).map(reminder)] };
}

/** The moment when the model has finished a piece of text. `key` is that text's key in the host's history. */
export function afterText(bridge: Bridge, session: Session, messageId: string, key: string, text: string): void {
  session.reply = { ...session.reply, id: messageId, model: session.model?.id };
  session.transcript.note({ type: "text", key, text, reply: session.reply });
  if (session.parent) return;
  const fields = { turn_id: session.turn.id, message_id: messageId, index: 0, final: true, delta: text };
  unawaited(bridge, fire(bridge, session, "MessageDisplay", fields));
}

/** The moment when an assistant message begins, or its token counts become known. */
export function noteReply(session: Session, id: string, usage?: Usage): void {
  session.reply = { id, model: session.model?.id, usage: usage ?? session.reply.usage };
}
