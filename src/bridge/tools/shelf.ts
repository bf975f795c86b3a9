import { join } from "node:path";
import { readSmallText } from "../../runtime/mod.ts";
import { fieldsOf, stringsOf } from "../../setup/mod.ts";
import { shortHash } from "../../text/mod.ts";
import type { ToolCall } from "../host.ts";
import type { BridgeState, Session } from "../session/state.ts";

const VERSION = 1;

/** A tool or a skill that a search can find. */
export interface Findable {
  /** Claude's name. */
  name: string;
  /** The name by which the model calls it. */
  calledAs: string;
  description: string;
}

/** What a session's latest request could have offered, and which of it the model has asked for. */
export interface Shelf {
  /** By id. `deferred` ones are offered only once loaded, and `waits` says that this request left one out. */
  tools: Map<string, Findable & { deferred: boolean; waits: boolean }>;
  skills: Findable[];
  /** Claude's names, the latest last. They are kept in a file, which outlasts compaction and a restart. */
  loaded(): Set<string>;
}

const fileOf = ({ hooks, id }: Session) => join(hooks.folder, `loaded-tools-${shortHash(id)}.json`);

/** A file that cannot be read costs only a second search. */
function readLoaded({ runtime }: BridgeState, session: Session): Set<string> {
  try {
    const { version, tools } = fieldsOf(JSON.parse(readSmallText(runtime.fs, fileOf(session)) ?? "{}"));
    return new Set(version === VERSION ? stringsOf(tools) : []);
  } catch {
    return new Set();
  }
}

const shelves = new WeakMap<Session, Shelf>();

/** A session's shelf. */
export function shelfOf(bridge: BridgeState, session: Session): Shelf {
  if (!shelves.has(session)) {
    let loaded: Set<string> | undefined;
    const shelf: Shelf = { tools: new Map(), skills: [], loaded: () => loaded ??= readLoaded(bridge, session) };
    shelves.set(session, shelf);
  }
  return shelves.get(session)!;
}

/** Has these tools, by Claude's names, offered from the next request on. */
export function loadTools(bridge: BridgeState, session: Session, names: string[]): void {
  if (names.length === 0) return;
  const { fs, log } = bridge.runtime;
  const loaded = shelfOf(bridge, session).loaded();
  for (const name of names) {
    loaded.delete(name);
    loaded.add(name);
  }
  try {
    fs.makeFolder(session.hooks.folder);
    fs.writeText(fileOf(session), JSON.stringify({ version: VERSION, tools: [...loaded] }));
  } catch (error) {
    log("warn", `Loaded tools will not outlast a restart: ${(error as Error).message}`);
  }
}

/** Loads a tool that the model calls without having searched for it. */
export function loadCalled(bridge: BridgeState, session: Session, calls: ToolCall[]): void {
  const { tools } = shelfOf(bridge, session);
  const called = calls.flatMap(({ aliases }) => aliases).flatMap((id) => tools.get(id) ?? []);
  loadTools(bridge, session, called.filter(({ waits }) => waits).map(({ name }) => name));
}
