import { basename, join, resolve } from "node:path";
import { sessionsFolder } from "../../hooks/mod.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { reloadMemory } from "../context/memory.ts";
import { fire, unawaited } from "../guards/fire.ts";
import { dropSession } from "../sessions.ts";
import { type Bridge, reminder, type Session } from "../state.ts";

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
const MOST_WATCHED = 200;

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

function watchFiles(bridge: Bridge, session: Session, paths: string[] = []): void {
  for (const path of paths) {
    const file = resolve(bridge.setup.places.project, path);
    if (session.pending.has(`watch ${file}`) || session.pending.size > MOST_WATCHED) continue;
    const changed = async (event: string) => {
      const { watchPaths } = await fire(bridge, session, "FileChanged", { file_path: file, event }, {
        name: basename(file),
        aliases: [path],
      });
      watchFiles(bridge, session, watchPaths);
    };
    session.pending.set(`watch ${file}`, bridge.runtime.fs.watch(file, (event) => unawaited(bridge, changed(event))));
  }
}

/** Watches the files that FileChanged matchers name. */
export function watchNamedFiles(bridge: Bridge, session: Session): void {
  const matchers = bridge.setup.hooks.flatMap(({ event, matcher }) =>
    event === "FileChanged" && matcher !== "*" && matcher || []
  );
  watchFiles(bridge, session, matchers.flatMap((matcher) => matcher.split("|")).map((name) => name.trim()));
}

/** Fires SessionStart, and queues its context for the next request. */
export async function announceStart(bridge: Bridge, session: Session, source: string): Promise<void> {
  const { context, watchPaths } = await fire(bridge, session, "SessionStart", { source });
  session.queued.push(...context.map(reminder));
  watchFiles(bridge, session, watchPaths);
}

/** Begins a main conversation, at its first prompt in this process. */
export async function startSession(bridge: Bridge, session: Session): Promise<void> {
  session.started = true;
  session.resumed = (await bridge.host.history(session.id)).length > 0;
  watchNamedFiles(bridge, session);
  await announceStart(bridge, session, session.resumed ? "resume" : "startup");
  reloadMemory(bridge, session, "session_start");
}

/** The moment when a session is deleted, or OpenCode exits. */
export async function endSession(bridge: Bridge, session: Session, reason: string): Promise<void> {
  if (session.life.signal.aborted || bridge.sessions.get(session.id) !== session) return;
  bridge.sessions.delete(session.id);
  try {
    if (session.started && !session.parent) {
      await fire(bridge, session, "SessionEnd", { reason });
    }
  } finally {
    dropSession(bridge, session);
  }
}
