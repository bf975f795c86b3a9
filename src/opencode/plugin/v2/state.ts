import type { Bridge, Fork, ModelRef, Recipient, ToolOffer } from "../../../bridge/mod.ts";
import type { Effect } from "../../tools/rules.ts";
import type { Translator } from "../../tools/translate.ts";
import type { StartingServers } from "../servers.ts";
import type { V2Context } from "./api.ts";

/** What the wiring notes about a session between one of OpenCode's hooks and the next. */
export interface V2Notes {
  /** Notices that wait for a moment at which they cause no model request. */
  notices: string[];
  /** Set when the latest prompt came from `opencode run`. It settles once the notices so far have been printed there. */
  printing?: Promise<void>;
  /** A forked skill that the next request waits for. */
  fork?: Fork;
  /** The model that the session has been given for this turn. */
  model?: ModelRef;
  /** The input of the latest call, once it has been read. */
  latestInput?: Promise<Record<string, unknown>>;
  /** The agent to go back to after a command's own. */
  ownAgent?: string;
  /** Texts that follow stored messages in every request, by the message's id. */
  insertions?: Record<string, string>;
  /** What hooks have made of each background shell's output, by its id. It is `null` where they changed nothing. */
  shellOutputs?: Record<string, string | null>;
  /** A compaction whose hooks the next request waits for, and the function that says that they have run. */
  compaction?: { done: Promise<void>; finish(): void; instructions: string[] };
  /** The ids of running scripts. OpenCode gives all the calls inside one that same id. */
  scripts: Set<string>;
  /** The running calls inside scripts, by ids of our own. */
  inner: Map<string, { tool: string; input: unknown }>;
  /** The tools that the latest request of the agent's loop could call. */
  offer?: ToolOffer;
  /** Running calls to tools that the request left out until a search, by call id. */
  carried?: Map<string, { id: string; input: unknown }>;
  /** Set from a request until the idle hook, through which Stop hooks run, has been called. */
  awaitsIdle?: boolean;
}

/** A permission check that the bridge makes. */
export interface OurCheck {
  /** Hears what OpenCode would do, and says what it shall do. */
  outcome(effect: Effect): Effect;
  /** Hears the user's choice in its dialog. */
  replied?(reply: string): void;
  /** The id of that dialog, once it is open. */
  requestId?: string;
  /** Hears that its dialog has opened. */
  asked?(requestId: string): void;
}

/** The wiring of one folder in OpenCode 2. */
export interface V2 extends Translator {
  readonly bridge: Bridge;
  ctx: V2Context;
  /** Permission checks of our own making, by the id of their made-up call. */
  checks: Map<string, OurCheck>;
  /** Whether MCP servers have had their time to start. */
  serversReady?: Promise<void>;
  starting: StartingServers;
  /** Set once calls to waiting and renamed tools are routed. */
  routing?: Promise<unknown>;
  /** What is known of each model that has been asked, by provider and id. */
  recipients?: Map<string, Recipient>;
  /** Whether the idle hook has ever been called, or a turn has ended without it. */
  idleHook: "untested" | "works" | "missing";
  notes: Map<string, V2Notes>;
}

/** The wiring's notes about a session. */
export function v2Notes({ notes }: V2, sessionId: string): V2Notes {
  if (!notes.has(sessionId)) notes.set(sessionId, { notices: [], scripts: new Set(), inner: new Map() });
  return notes.get(sessionId)!;
}

/** What OpenCode wants to know of a call in a session's current reply. */
export function callIn(
  { bridge }: V2,
  sessionID: string,
  id: string,
): { sessionID: string; agent: string; source: { type: "tool"; messageID: string; id: string } } {
  const { agent, replyId } = bridge.session(sessionID)!;
  return { sessionID, agent, source: { type: "tool", messageID: replyId.replace(/^ses/, "msg"), id } };
}
