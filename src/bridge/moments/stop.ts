import { claudeAgentName } from "../../catalogue/mod.ts";
import { fire, hooksFor } from "../events/fire.ts";
import { showBlock } from "../events/news.ts";
import { cameToRest } from "../events/notifications.ts";
import { dropSession, resetCallOrder } from "../session/sessions.ts";
import { type BridgeState, reminder, type Session, unawaited } from "../session/state.ts";
import { endSession } from "./lifecycle.ts";

/** What a host does when an agent has answered: let it stop, or send it on with this text. */
export type StopPlan = { kind: "stop" } | { kind: "continue"; text: string };

const STOP: StopPlan = { kind: "stop" };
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
export function mayContinue(bridge: BridgeState, session: Session): boolean {
  const target = { name: claudeAgentName(bridge.catalogue, session.agent) };
  const { halted, abort } = session.turn;
  return !halted && !abort.signal.aborted &&
    (session.inbox.wakes.length > 0 || hooksFor(bridge, session, eventOf(session), target).length > 0);
}

/** The moment when an agent has answered. */
export async function beforeStop(
  bridge: BridgeState,
  session: Session,
  background: unknown[] = [],
): Promise<StopPlan> {
  if (!mayContinue(bridge, session)) return STOP;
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
      {
        agent_type: claudeAgentName(bridge.catalogue, session.agent),
        agent_transcript_path: session.hooks.transcript.path,
      },
  });
  if (turn.halted || turn.abort.signal.aborted || session.turn.id !== id) return STOP;

  const reasons = [
    ...block === undefined ? [] : [`Stop hook feedback:\n${block}`],
    ...[...context, ...session.inbox.wakes.splice(0)].map(reminder),
  ];
  if (reasons.length === 0) return STOP;
  const { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: setting = "" } = { ...bridge.runtime.env, ...bridge.setup.settings.env };
  const cap = /^\d+$/.test(setting) ? Number(setting) || Infinity : USUAL_CAP;
  if (++turn.stopBlocks > cap) {
    bridge.host.notify(session.id, `A ${eventOf(session)} hook blocked ${cap + 1} times in a row and was overruled.`);
    return STOP;
  }
  if (block !== undefined) showBlock(bridge, session, eventOf(session), block);
  turn.stopHookActive = true;
  session.hooks.transcript.invalidate();
  return { kind: "continue", text: reasons.join("\n\n") };
}

/** The moment when a turn is over, however it ended. */
export function afterTurn(bridge: BridgeState, session: Session): void {
  if (!session.turn.busy) return;
  session.turn.busy = false;
  session.calls.running.clear();
  resetCallOrder(session);
  if (session.parent) return;
  cameToRest(bridge, session);
  // Moving it to the end keeps the map in order of use.
  if (bridge.sessions.delete(session.id)) bridge.sessions.set(session.id, session);
  const atRest = [...bridge.sessions.values()].filter(({ turn }) => !turn.busy);
  for (const child of atRest) if (child.parent === session) dropSession(bridge, child);
  for (const old of atRest.filter(({ parent }) => !parent).slice(0, -MOST_RESTING)) {
    unawaited(bridge, endSession(bridge, old, "other"));
  }
}

/** The moment when a turn is cut short. One that a hook has ended does not count. */
export function afterInterrupt(bridge: BridgeState, session: Session): void {
  const { turn } = session;
  if (turn.halted || turn.abort.signal.aborted) return;
  turn.abort.abort();
  resetCallOrder(session);
  if (!session.parent) unawaited(bridge, fire(bridge, session, "Interrupt", { source: "user", reason: "interrupt" }));
}

/** The moment when the provider's error has ended a turn. */
export function afterApiError(
  bridge: BridgeState,
  session: Session,
  status: number | undefined,
  message: string,
): void {
  if (session.parent || session.turn.halted) return;
  const error = ERRORS[status ?? 0] ?? ((status ?? 0) >= 500 ? "server_error" : "unknown");
  unawaited(bridge, fire(bridge, session, "StopFailure", { error, last_assistant_message: message }));
}
