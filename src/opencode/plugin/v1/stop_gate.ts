import { followUp } from "./parts.ts";
import { type V1, v1Notes } from "./state.ts";

/** Runs a subagent after its task tool has returned, when OpenCode no longer passes its caller's interrupt on. */
export async function whileCallerWaits<T>(v1: V1, id: string, work: (signal?: AbortSignal) => Promise<T>): Promise<T> {
  const { bridge, client } = v1;
  const signal = bridge.session(bridge.session(id)?.parentId ?? "")?.turn.interrupt;
  const interrupt = () => {
    bridge.afterInterrupt(id);
    client.session.abort({ path: { id } }).catch(() => {});
  };
  signal?.addEventListener("abort", interrupt);
  try {
    return await work(signal);
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
}

/** Keeps a subagent working until its SubagentStop hooks let it go. Gives its new answer, if it has one. */
export function finishSubagent(v1: V1, id: string): Promise<string | undefined> {
  return whileCallerWaits(v1, id, async (signal) => {
    let answer: string | undefined;
    while (!signal?.aborted) {
      const plan = await v1.bridge.beforeStop(id);
      if (plan.kind === "stop") break;
      answer = await followUp(v1, id, plan.text);
    }
    return answer;
  }).finally(() => v1.bridge.afterTurn(id));
}

/**
 * Handles a session's idle status. `opencode run` exits on that event, so while Stop hooks may still send the model
 * back, the event is changed in place to say busy. This must happen before the first await.
 */
export async function onIdleStatus(v1: V1, id: string, event: { status: { type: string } }): Promise<void> {
  const { bridge, client } = v1;
  const { parentId, turn } = bridge.session(id)!;
  const notes = v1Notes(v1, id);
  const { gate, answered, background } = notes;
  notes.gate = notes.answered = undefined;
  // Nothing else is running while the hooks are, so this is the user's interrupt.
  if (gate && !answered) bridge.afterInterrupt(id);
  if (!answered || !turn.busy || !bridge.mayContinue(id)) return bridge.afterTurn(id);
  if (parentId) {
    // Any other subagent is finished by the task that waits for it.
    notes.background = false;
    return background ? void await finishSubagent(v1, id) : undefined;
  }

  event.status = { type: "busy" };
  notes.gate = true;
  const isSameTurn = () => bridge.session(id)?.turn.id === turn.id;
  try {
    const plan = await bridge.beforeStop(id);
    if (isSameTurn()) notes.gate = undefined;
    if (plan.kind === "continue") return void await followUp(v1, id, plan.text);
  } catch (error) {
    v1.folder.runtime.log("error", `The Stop hooks could not be run: ${error}`);
  }
  if (!isSameTurn() || turn.interrupt.aborted) return;
  bridge.afterTurn(id);
  // On a resting session this only sends the idle event again.
  await client.session.abort({ path: { id } });
}
