import { join } from "node:path";
import { createTranscript, sessionsFolder } from "../hooks/mod.ts";
import { type Bridge, rootOf, type Session, type Turn } from "./state.ts";

const fileName = (id: string) => id.replace(/[^\w-]/g, "_");

function newTurn(): Turn {
  return {
    id: crypto.randomUUID(),
    abort: new AbortController(),
    halted: false,
    requests: 0,
    stopBlocks: 0,
    stopHookActive: false,
    allow: [],
    deny: [],
    batch: [],
    forked: false,
  };
}

/** Starts keeping state for a session. A host calls this itself only for a session that it makes for a hook. */
export function addSession(bridge: Bridge, id: string, agent: string, parent?: Session, forHook = false): Session {
  const { runtime, setup } = bridge;
  const rootId = parent ? rootOf(parent).id : id;
  const folder = join(sessionsFolder(runtime), fileName(rootId));
  const path = parent ? join(folder, "subagents", `agent-${fileName(id)}.jsonl`) : `${folder}.jsonl`;
  const common = { sessionId: rootId, cwd: setup.places.project, isSidechain: !!parent };
  const session: Session = {
    id,
    parent,
    forHook,
    agent,
    model: parent?.model,
    started: false,
    resumed: false,
    busy: false,
    turn: newTurn(),
    life: new AbortController(),
    uses: new Map(),
    queued: [],
    wakes: [],
    skillHooks: new Set(),
    readable: [],
    granted: { allow: [], deny: [] },
    touched: new Map(),
    carried: [],
    todos: [],
    offered: new Set(),
    envFiles: [],
    transcript: createTranscript(runtime.fs, runtime.now, path, common),
    folder,
    reply: { id },
    pending: new Map(),
  };
  bridge.sessions.set(id, session);
  return session;
}

/** The state of a session. The host is asked about it only the first time. */
export async function openSession(bridge: Bridge, id: string): Promise<Session> {
  const known = bridge.sessions.get(id);
  if (known) return known;
  const { parentId, agent = "" } = await bridge.host.describe(id);
  const parent = parentId ? await openSession(bridge, parentId) : undefined;
  return bridge.sessions.get(id) ?? addSession(bridge, id, agent, parent);
}

/** Forgets a session and its subagents, and ends what they left running. */
export function dropSession(bridge: Bridge, session: Session): void {
  bridge.sessions.delete(session.id);
  session.turn.abort.abort();
  session.life.abort();
  for (const cancel of session.pending.values()) cancel();
  for (const file of session.envFiles) bridge.runtime.fs.remove(file);
  for (const child of bridge.sessions.values()) if (child.parent === session) dropSession(bridge, child);
}

/** Cancels a session's timer or watcher. */
export function cancel(session: Session, purpose: string): void {
  session.pending.get(purpose)?.();
  session.pending.delete(purpose);
}

/** Marks a session as working. A prompt that joins a running turn takes over its restrictions, but not its grants. */
export function beginTurn(session: Session): void {
  const { turn } = session;
  const joins = session.busy && turn.requests > 0 && !turn.abort.signal.aborted;
  if (joins) Object.assign(turn, { id: crypto.randomUUID(), stopBlocks: 0, stopHookActive: false, allow: [] });
  else session.turn = newTurn();
  session.busy = true;
  cancel(session, "rest");
}

/** Makes the session's next request end its turn instead. */
export function haltTurn(session: Session): void {
  if (!session.busy) beginTurn(session);
  session.turn.halted = true;
}
