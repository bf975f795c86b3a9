import type { Session } from "../../bridge/state.ts";
import { afterInterrupt, afterTurn, beforeStop, mayContinue } from "../../bridge/stop.ts";
import { followUp } from "./parts.ts";
import { notesOf, type V1 } from "./state.ts";

/** Keeps a subagent working until its SubagentStop hooks let it go. Gives its new answer, if it has one. */
export async function settleSubagent(v1: V1, child: Session): Promise<string | undefined> {
  let answer: string | undefined;
  for (let reason; (reason = await beforeStop(v1.bridge, child));) {
    answer = await followUp(v1.client, child.id, notesOf(v1, child), reason);
  }
  afterTurn(v1.bridge, child);
  return answer;
}

/**
 * Handles a session's idle status. `opencode run` exits on that event, so while Stop hooks may still send the model
 * back, the event is changed in place to say busy. This must happen before the first await.
 */
export async function onIdle(v1: V1, session: Session, event: { status: { type: string } }): Promise<void> {
  const { bridge, client } = v1;
  const notes = notesOf(v1, session);
  const { gate, answered } = notes;
  notes.gate = notes.answered = undefined;
  // Nothing else is running while the hooks are, so this is the user's interrupt.
  if (gate && !answered) afterInterrupt(bridge, session);
  if (!answered || !session.busy || !mayContinue(bridge, session)) return afterTurn(bridge, session);
  if (session.parent) return;

  event.status = { type: "busy" };
  notes.gate = true;
  const { turn } = session;
  const superseded = () => session.turn !== turn || turn.abort.signal.aborted;
  try {
    const reason = await beforeStop(bridge, session);
    if (session.turn === turn) notes.gate = undefined;
    if (reason) return void await followUp(client, session.id, notes, reason);
  } catch (error) {
    bridge.runtime.log("error", `The Stop hooks could not be run: ${error}`);
  }
  if (superseded()) return;
  afterTurn(bridge, session);
  // On a resting session this only sends the idle event again.
  await client.session.abort({ path: { id: session.id } });
}
