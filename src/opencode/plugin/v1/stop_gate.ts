import { afterInterrupt, afterTurn, beforeStop, mayContinue } from "../../../bridge/moments/stop.ts";
import type { Session } from "../../../bridge/state.ts";
import { followUp } from "./parts.ts";
import { notesOf, type V1 } from "./state.ts";

/** Keeps a subagent working until its SubagentStop hooks let it go. Gives its new answer, if it has one. */
export async function settleSubagent(v1: V1, child: Session): Promise<string | undefined> {
  const { bridge, client } = v1;
  // The task tool has returned, so OpenCode no longer passes its parent's interrupt on.
  const { signal } = child.parent!.turn.abort;
  const interrupt = () => {
    afterInterrupt(bridge, child);
    client.session.abort({ path: { id: child.id } }).catch(() => {});
  };
  signal.addEventListener("abort", interrupt);
  let answer: string | undefined;
  try {
    for (let reason; !signal.aborted && (reason = await beforeStop(bridge, child));) {
      answer = await followUp(client, child.id, notesOf(v1, child), reason);
    }
  } finally {
    signal.removeEventListener("abort", interrupt);
    afterTurn(bridge, child);
  }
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
  if (session.parent) {
    // Any other subagent is settled by the task that waits for it.
    const { background } = notes;
    notes.background = false;
    return background ? void await settleSubagent(v1, session) : undefined;
  }

  event.status = { type: "busy" };
  notes.gate = true;
  const { id, abort } = session.turn;
  try {
    const reason = await beforeStop(bridge, session);
    if (session.turn.id === id) notes.gate = undefined;
    if (reason) return void await followUp(client, session.id, notes, reason);
  } catch (error) {
    bridge.runtime.log("error", `The Stop hooks could not be run: ${error}`);
  }
  if (session.turn.id !== id || abort.signal.aborted) return;
  afterTurn(bridge, session);
  // On a resting session this only sends the idle event again.
  await client.session.abort({ path: { id: session.id } });
}
