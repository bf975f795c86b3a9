import type { Folder } from "../folder.ts";
import type { Translator } from "../../tools/translate.ts";
import type { Client, Config } from "./api.ts";
import type { Ghost } from "./ghost.ts";
import type { HostRule } from "../../tools/rules.ts";

/** What the wiring notes about a session between one of OpenCode's hooks and the next. */
export interface Notes {
  /** Whether it is a subagent that nobody waits for. */
  background?: boolean;
  /** What a follow-up must repeat to stay in the same turn. */
  turn?: { agent: string; model: { providerID: string; modelID: string }; variant?: string };
  /** Whether the latest reply was a normal answer. */
  answered?: boolean;
  /** Whether Stop hooks are running behind a hidden idle event. */
  gate?: boolean;
  /** Why the latest compaction began, and whether the messages about to be transformed are its input. */
  trigger?: "auto" | "manual";
  compacting?: boolean;
  /** Work begun on an event, which the next request must wait for. */
  settling?: Promise<unknown>;
}

/** The wiring of one folder in OpenCode 1. */
export interface V1 extends Translator {
  client: Client;
  folder: Folder;
  config: Config;
  ghost: Ghost;
  /** Whether this is `opencode run`, where nobody sees a toast or a dialog. */
  headless: boolean;
  /** The user's "always" answers, and those that open dialogs offer. */
  approved: HostRule[];
  offered: Map<string, HostRule[]>;
  /** Keyed by the bridge's session, so that they go when it does. */
  notes: WeakMap<object, Notes>;
}

/** The wiring's notes about a session. */
export function notesOf({ notes }: V1, session: object): Notes {
  if (!notes.has(session)) notes.set(session, {});
  return notes.get(session)!;
}
