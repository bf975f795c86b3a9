import type { HookContext } from "../../hooks/mod.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";

/** Characters of a reason that are worth sending to a screen. */
const LONGEST_REASON = 2000;

/** The conversations whose screen shows a block. */
const blocked = new WeakSet<Session>();

/** Shows the `statusMessage` of each of one event's hooks while it is waited for. */
export function showingStatus({ host }: BridgeState, session: Session): Pick<HookContext, "onStart" | "onEnd"> {
  const ids = new Map<unknown, string>();
  return {
    onStart(hook) {
      if (!hook.statusMessage) return;
      ids.set(hook, crypto.randomUUID());
      host.show?.({
        kind: "hook started",
        sessionId: rootOf(session).id,
        id: ids.get(hook)!,
        text: hook.statusMessage,
      });
    },
    onEnd: (hook) => ids.has(hook) && host.show?.({ kind: "hook ended", id: ids.get(hook)! }),
  };
}

/** Shows why something was blocked, until the next prompt. */
export function showBlock({ host }: BridgeState, session: Session, what: string, reason: string): void {
  if (session.forHook || session.turn.abort.signal.aborted || session.turn.rejected) return;
  blocked.add(rootOf(session));
  const text = `${what} blocked: ${reason.slice(0, LONGEST_REASON).toWellFormed()}`;
  host.show?.({ kind: "blocked", sessionId: rootOf(session).id, text });
}

/** Takes the blocks of the turn before off the screen. */
export function clearBlocks({ host }: BridgeState, session: Session): void {
  if (blocked.delete(session)) host.show?.({ kind: "prompted", sessionId: session.id });
}
