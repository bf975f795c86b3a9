import { join } from "node:path";
import { sessionsFolder } from "../../hooks/mod.ts";
import { createTranscript } from "../../transcript/mod.ts";
import type { Task } from "../host.ts";
import { createCallQueue } from "./call_queue.ts";
import { type BridgeState, rootOf, type Session, type Turn } from "./state.ts";

const fileName = (id: string) => id.replace(/[^\w-]/g, "_");

function newTurn(): Turn {
  return {
    id: crypto.randomUUID(),
    busy: false,
    abort: new AbortController(),
    halted: false,
    rejected: false,
    requests: 0,
    stopBlocks: 0,
    stopHookActive: false,
    allow: [],
    deny: [],
    batch: [],
    forked: false,
  };
}

function addSession(bridge: BridgeState, id: string, agent: string, parent?: Session, forHook = false): Session {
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
    refusedModels: [],
    turn: newTurn(),
    life: { started: false, resumed: false, abort: new AbortController(), pending: new Map(), told: new Set() },
    calls: { running: new Map(), queue: createCallQueue() },
    inbox: { context: [], wakes: [] },
    granted: { allow: [], deny: [] },
    skills: { hooks: new Set(), readable: [], offered: new Set() },
    memory: { touched: new Map(), carried: [] },
    hooks: { folder, envFiles: [], transcript: createTranscript(runtime.fs, runtime.now, path, common), reply: { id } },
  };
  bridge.sessions.set(id, session);
  return session;
}

/** The state of a session. The host is asked about it only the first time. */
export async function openSession(bridge: BridgeState, id: string): Promise<Session> {
  const known = bridge.sessions.get(id);
  if (known) return known;
  const { parentId, agent = "", title } = await bridge.host.describe(id);
  const parent = parentId ? await openSession(bridge, parentId) : undefined;
  return bridge.sessions.get(id) ?? Object.assign(addSession(bridge, id, agent, parent), { title });
}

/** Runs a task in a child session that lasts as long as the task does, and gives its answer. */
export async function delegate(bridge: BridgeState, parent: Session, task: Task): Promise<string> {
  let child: Session | undefined;
  const adopt = (id: string) => void (child = addSession(bridge, id, task.agent ?? "", parent, task.forHook));
  try {
    return await bridge.host.delegate(parent.id, { ...task, model: task.model ?? parent.model }, adopt);
  } finally {
    if (child) dropSession(bridge, child);
  }
}

/** Starts the order of calls afresh, because a reply is over. Calls that still wait for their turn are refused. */
export function resetCallOrder({ calls }: Session): void {
  calls.queue.clear();
  calls.queue = createCallQueue();
}

/** Forgets a session and its subagents, and ends what they left running. */
export function dropSession(bridge: BridgeState, session: Session): void {
  bridge.sessions.delete(session.id);
  bridge.host.forget(session.id);
  session.turn.abort.abort();
  session.life.abort.abort();
  resetCallOrder(session);
  for (const cancel of session.life.pending.values()) cancel();
  for (const file of session.hooks.envFiles) bridge.runtime.fs.remove(file);
  for (const child of bridge.sessions.values()) if (child.parent === session) dropSession(bridge, child);
}

/** Cancels a session's timer or watcher. */
export function cancelPending({ life }: Session, purpose: string): void {
  life.pending.get(purpose)?.();
  life.pending.delete(purpose);
}

/** Marks a session as working. A prompt that joins a running turn takes over its restrictions, but not its grants. */
export function beginTurn(session: Session): void {
  const { turn } = session;
  const joins = turn.busy && turn.requests > 0 && !turn.abort.signal.aborted;
  if (joins) Object.assign(turn, { id: crypto.randomUUID(), stopBlocks: 0, stopHookActive: false, allow: [] });
  else session.turn = { ...newTurn(), busy: true };
  cancelPending(session, "rest");
}
