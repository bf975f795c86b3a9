import type { Fork } from "../../../bridge/context/fork.ts";
import type { Translator } from "../../tools/translate.ts";
import type { Context, Effect, ModelId } from "./api.ts";

/** What the wiring notes about a session between one of OpenCode's hooks and the next. */
export interface Notes {
  /** Notices that wait for a moment at which they cause no model request. */
  notices: string[];
  /** A forked skill that the next request waits for. */
  fork?: Fork;
  /** The model to go back to after a command's own. */
  restore?: ModelId;
  /** Texts that follow stored messages in every request, by the message's id. */
  insertions?: Record<string, string>;
  /** A compaction whose hooks the next request waits for, and the function that says that they have run. */
  compaction?: { done: Promise<void>; finish(): void; instructions: string[] };
  /** The ids of running scripts. OpenCode gives all the calls inside one that same id. */
  scripts: Set<string>;
  /** Those calls, by ids of our own. */
  inner: Map<string, { tool: string; input: unknown }>;
}

/** The wiring of one folder in OpenCode 2. */
export interface V2 extends Translator {
  ctx: Context;
  /** Permission checks of our own making, by call id. Each is let through, and hears what OpenCode would have done. */
  checks: Map<string, (effect: Effect) => void>;
  /** Whether MCP servers have had their time to start. */
  serversReady?: Promise<void>;
  /** Keyed by the bridge's session, so that they go when it does. */
  notes: WeakMap<object, Notes>;
}

/** The wiring's notes about a session. */
export function notesOf({ notes }: V2, session: object): Notes {
  if (!notes.has(session)) notes.set(session, { notices: [], scripts: new Set(), inner: new Map() });
  return notes.get(session)!;
}

/** What a message of ours is for. No model sees either kind. */
export type Mark = { claudeBridge: "notice" } | { claudeBridge: "blocked"; reason: string };

/** Our mark on a message, if it has one. */
export function markOf(
  message?: { metadata?: Record<string, unknown>; role?: string; content?: readonly object[] },
): Mark | undefined {
  if (message?.metadata?.claudeBridge) return message.metadata as Mark;
  // In a request, a notice has lost its metadata.
  const isEmpty = message?.role === "user" && message.content?.every((part) => "text" in part && part.text === "");
  return isEmpty ? { claudeBridge: "notice" } : undefined;
}
