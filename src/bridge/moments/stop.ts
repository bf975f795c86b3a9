import { fire, hooksFor, unawaited } from "../guards/fire.ts";
import { claudeAgentName } from "../../catalogue/catalogue.ts";
import { dropSession } from "../sessions.ts";
import { type Bridge, reminder, type Session } from "../state.ts";
import { endSession } from "./lifecycle.ts";
import { resting } from "./notifications.ts";

const USUAL_CAP = 8;
/** A server that runs for weeks keeps only its latest resting conversations. An older one resumes if it is used again. */
const MOST_RESTING = 100;

const ERRORS: Record<number, string> = {
  401: "authentication_failed",
  402: "billing_error",
  403: "authentication_failed",
  404: "model_not_found",
  429: "rate_limit",
  529: "overloaded",
};

const eventOf = (session: Session) => session.parent ? "SubagentStop" : "Stop";

/** Whether {@linkcode beforeStop} might keep the turn going, which a host must sometimes know at once. */
export function mayContinue(bridge: Bridge, session: Session): boolean {
  const subject = { name: claudeAgentName(bridge.catalogue, session.agent) };
  const { halted, abort } = session.turn;
  return !halted && !abort.signal.aborted &&
    (session.wakes.length > 0 || hooksFor(bridge, session, eventOf(session), subject).length > 0);
}

/** The moment when an agent has answered. Gives the text with which it must go on, if any. */
export async function beforeStop(
  bridge: Bridge,
  session: Session,
  background: unknown[] = [],
): Promise<string | undefined> {
  if (!mayContinue(bridge, session)) return undefined;
  const { turn } = session;
  const { id } = turn;
  const history = await bridge.host.history(session.id);
  const answer = history.slice(history.findLastIndex(({ type }) => type !== "text") + 1);
  const { block, context } = await fire(bridge, session, eventOf(session), {
    stop_hook_active: turn.stopHookActive,
    last_assistant_message: answer.map((entry) => entry.type === "text" ? entry.text : "").join("\n"),
    background_tasks: background,
    session_crons: [],
    ...session.parent &&
      { agent_type: claudeAgentName(bridge.catalogue, session.agent), agent_transcript_path: session.transcript.path },
  });
  if (turn.halted || turn.abort.signal.aborted || session.turn.id !== id) return undefined;

  const reasons = [
    ...block === undefined ? [] : [`Stop hook feedback:\n${block}`],
    ...[...context, ...session.wakes.splice(0)].map(reminder),
  ];
  if (reasons.length === 0) return undefined;
  const { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: setting = "" } = { ...bridge.runtime.env, ...bridge.setup.settings.env };
  const cap = /^\d+$/.test(setting) ? Number(setting) || Infinity : USUAL_CAP;
  if (++turn.stopBlocks > cap) {
    bridge.host.notify(session.id, `A ${eventOf(session)} hook blocked ${cap + 1} times in a row and was overruled.`);
    return undefined;
  }
  turn.stopHookActive = true;
  session.transcript.invalidate();
  return reasons.join("\n\n");
}

/** The moment when a turn is over, however it ended. */
export function afterTurn(bridge: Bridge, session: Session): void {
  if (!session.busy) return;
  session.busy = false;
  session.uses.clear();
  if (session.parent) return;
  resting(bridge, session);
  // Moving it to the end keeps the map in order of use.
  if (bridge.sessions.delete(session.id)) bridge.sessions.set(session.id, session);
  const atRest = [...bridge.sessions.values()].filter(({ busy }) => !busy);
  for (const child of atRest) if (child.parent === session) dropSession(bridge, child);
  for (const old of atRest.filter(({ parent }) => !parent).slice(0, -MOST_RESTING)) {
    unawaited(bridge, endSession(bridge, old, "other"));
  }
}

/** The moment when a turn is cut short. One that a hook has ended does not count. */
export function afterInterrupt(bridge: Bridge, session: Session): void {
  const { turn } = session;
  if (turn.halted || turn.abort.signal.aborted) return;
  turn.abort.abort();
  if (!session.parent) unawaited(bridge, fire(bridge, session, "Interrupt", { source: "user", reason: "interrupt" }));
}

/** The moment when the provider's error has ended a turn. */
export function afterApiError(bridge: Bridge, session: Session, status: number | undefined, message: string): void {
  if (session.parent || session.turn.halted) return;
  const error = ERRORS[status ?? 0] ?? ((status ?? 0) >= 500 ? "server_error" : "unknown");
  unawaited(bridge, fire(bridge, session, "StopFailure", { error, last_assistant_message: message }));
}
