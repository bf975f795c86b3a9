import { cancelPending } from "../session/sessions.ts";
import { type BridgeState, type Session, unawaited } from "../session/state.ts";
import { fire, hooksFor } from "./fire.ts";

const DELAYS = { permission_prompt: 6_000, idle_prompt: 60_000 };

function notifyLater(
  bridge: BridgeState,
  session: Session,
  purpose: string,
  type: keyof typeof DELAYS,
  message: string,
): void {
  if (hooksFor(bridge, session, "Notification", { name: type }).length === 0) return;
  cancelPending(session, purpose);
  const fields = { message, title: "OpenCode", notification_type: type };
  const timer = setTimeout(() => unawaited(bridge, fire(bridge, session, "Notification", fields)), DELAYS[type]);
  timer.unref();
  session.life.pending.set(purpose, () => clearTimeout(timer));
}

/**
 * Notes that a dialog has opened. Notification hooks hear of it if it stays open.
 *
 * @param tool What it asks permission for. Without that, it is a question of the model's.
 */
export function dialogOpened(bridge: BridgeState, session: Session, dialog: string, tool?: string): void {
  const message = tool ? `OpenCode needs your permission to use ${tool}` : "OpenCode has a question for you";
  notifyLater(bridge, session, `dialog ${dialog}`, "permission_prompt", message);
}

/** Notes that a dialog has closed. */
export const dialogClosed = (session: Session, dialog: string): void => cancelPending(session, `dialog ${dialog}`);

/** Notes that the main conversation has come to rest. */
export function cameToRest(bridge: BridgeState, session: Session): void {
  notifyLater(bridge, session, "rest", "idle_prompt", "OpenCode is waiting for your input");
}
