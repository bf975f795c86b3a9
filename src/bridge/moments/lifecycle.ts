import { join } from "node:path";
import { sessionsFolder } from "../../hooks/mod.ts";
import { type Runtime, settlesWithin } from "../../runtime/mod.ts";
import { announceMemory } from "../context/memory.ts";
import { watchFiles, watchNamedFiles } from "../events/file_changed.ts";
import { fire } from "../events/fire.ts";
import { dropSession } from "../session/sessions.ts";
import { type BridgeState, reminder, type Session } from "../session/state.ts";

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
/** How long an exiting OpenCode waits for hooks that nobody else waits for. */
const EXIT_WAIT_MS = 1500;

/** Why a conversation is compacted. */
export type CompactionTrigger = "auto" | "manual";

/** What a host does before compaction: give it up, or go on with further instructions for the summary. */
export type CompactionPlan = { kind: "block"; reason: string } | { kind: "compact"; instructions: string[] };

/** Removes the transcripts and hook files of sessions that nobody has used for a month. */
export function removeOldFiles(runtime: Runtime): void {
  const { fs, now } = runtime;
  const folder = sessionsFolder(runtime);
  const isOld = (path: string) => now() - (fs.stat(path)?.modified ?? 0) > KEEP_MS;
  for (const { name } of fs.stat(folder) ? fs.list(folder) : []) {
    const path = join(folder, name);
    if (isOld(path) && isOld(`${path}.jsonl`)) fs.remove(path);
  }
}

/** Fires SessionStart, and queues its context for the next request. */
async function announceStart(bridge: BridgeState, session: Session, source: string): Promise<void> {
  const { context, watchPaths } = await fire(bridge, session, "SessionStart", { source });
  session.inbox.context.push(...context.map(reminder));
  watchFiles(bridge, session, watchPaths);
}

/** Begins a main conversation, at its first prompt in this process. */
export async function startSession(bridge: BridgeState, session: Session): Promise<void> {
  const { life } = session;
  life.started = true;
  life.resumed = (await bridge.host.history(session.id)).length > 0;
  watchNamedFiles(bridge, session);
  await announceStart(bridge, session, life.resumed ? "resume" : "startup");
  announceMemory(bridge, session, "session_start");
}

/** The moment before compaction. */
export async function beforeCompaction(
  bridge: BridgeState,
  session: Session,
  trigger: CompactionTrigger,
): Promise<CompactionPlan> {
  const fields = { trigger, custom_instructions: trigger === "auto" ? null : "" };
  const { block, context } = await fire(bridge, session, "PreCompact", fields);
  if (block === undefined) return { kind: "compact", instructions: context };
  session.turn.halted = true;
  return { kind: "block", reason: block };
}

/** The moment after compaction. */
export async function afterCompaction(
  bridge: BridgeState,
  session: Session,
  trigger: CompactionTrigger,
  given?: string,
): Promise<void> {
  const summary = given ?? (await bridge.host.history(session.id)).findLast((entry) => entry.type === "summary")?.text;
  announceMemory(bridge, session, "compact");
  session.skills.offered.clear();
  if (!session.parent) await announceStart(bridge, session, "compact");
  await fire(bridge, session, "PostCompact", { trigger, compact_summary: summary ?? "" });
}

/** The moment when a session is deleted, or OpenCode exits. */
export async function endSession(bridge: BridgeState, session: Session, reason: string): Promise<void> {
  if (bridge.sessions.get(session.id) !== session) return;
  bridge.sessions.delete(session.id);
  try {
    if (session.life.started && !session.parent) await fire(bridge, session, "SessionEnd", { reason });
  } finally {
    dropSession(bridge, session);
  }
}

/** The moment when OpenCode exits or unloads the folder. */
export async function closeBridge(bridge: BridgeState, reason: string): Promise<void> {
  bridge.reloading.closed = true;
  for (const stop of bridge.reloading.watchers.values()) stop();
  const roots = [...bridge.sessions.values()].filter(({ parent }) => !parent);
  await settlesWithin(Promise.all(bridge.unawaited), EXIT_WAIT_MS);
  await Promise.allSettled(roots.map((session) => endSession(bridge, session, reason)));
}
