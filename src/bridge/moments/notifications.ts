import { profileOf } from "../../opencode/profile.ts";
import { eventSupport } from "../../claude/mod.ts";
import { fire, hooksFor, unawaited } from "../guards/fire.ts";
import { cancel } from "../sessions.ts";
import type { Bridge, Session } from "../state.ts";

const DELAYS = { permission_prompt: 6_000, idle_prompt: 60_000 };
const MOST_PROBLEMS = 5;

function notifyLater(
  bridge: Bridge,
  session: Session,
  purpose: string,
  type: keyof typeof DELAYS,
  message: string,
): void {
  if (hooksFor(bridge, session, "Notification", { name: type }).length === 0) return;
  cancel(session, purpose);
  const fields = { message, title: "OpenCode", notification_type: type };
  const timer = setTimeout(() => unawaited(bridge, fire(bridge, session, "Notification", fields)), DELAYS[type]);
  timer.unref();
  session.pending.set(purpose, () => clearTimeout(timer));
}

/** The moment when a dialog opens. Notification hooks hear of it if it stays open. */
export function waitingOnUser(bridge: Bridge, session: Session, dialog: string, message: string): void {
  notifyLater(bridge, session, `dialog ${dialog}`, "permission_prompt", message);
}

/** The same moment, for a dialog that asks for permission to use something. */
export function waitingForPermission(bridge: Bridge, session: Session, dialog: string, what: string): void {
  waitingOnUser(bridge, session, dialog, `OpenCode needs your permission to use ${what}`);
}

/** The moment when a dialog closes. */
export const answeredByUser = (session: Session, dialog: string): void => cancel(session, `dialog ${dialog}`);

/** The moment when the main conversation comes to rest. */
export function resting(bridge: Bridge, session: Session): void {
  notifyLater(bridge, session, "rest", "idle_prompt", "OpenCode is waiting for your input");
}

/** Tells the user, once, what waits for trust and which guards are not in force. */
export function tellProblems(bridge: Bridge, session: Session): void {
  const { setup, host } = bridge;
  const problems = setup.diagnostics.filter(({ unguarded }) => unguarded)
    .map(({ file, line, cause }) => `${file}${line ? `:${line}` : ""}: ${cause}`);
  for (const { event, file } of setup.hooks) {
    const support = eventSupport(profileOf(host.version), event);
    if (support?.level === "none") problems.push(`${file}: ${event} hooks never fire. ${support.note}`);
  }
  const lines = [...new Set(problems)];
  const more = lines.splice(MOST_PROBLEMS).length;
  if (lines.length > 0) lines.push(`${more ? `And ${more} more. ` : ""}Run \`claude-bridge doctor\` for the remedies.`);

  const counts = new Map<string, number>();
  for (const { kind } of setup.waiting) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  const held = [...counts].map(([kind, count]) => `${count} ${kind.replace(/s$/, "")}${count > 1 ? "s" : ""}`).join(
    ", ",
  );
  if (held) lines.push(`This repository's ${held} will not take effect until you run \`claude-bridge trust\` here.`);
  if (bridge.restartFor) lines.push(`Restart OpenCode to get the new ${bridge.restartFor}.`);
  const text = lines.join("\n");
  if (!text || bridge.told.has(text)) return;
  bridge.told.add(text);
  host.notify(session.id, text);
}
