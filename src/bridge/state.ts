import type { AssistantReply, HookRun, Transcript } from "../hooks/mod.ts";
import type { Policy } from "../permissions/mod.ts";
import type { Runtime } from "../runtime/ports.ts";
import type { Hook, Memory, MemoryFile, PermissionMode, Rule } from "../setup/types.ts";
import type { Host, ModelRef, ToolUse } from "./host.ts";
import type { Loaded } from "../catalogue/catalogue.ts";
import type { BridgeOptions } from "../catalogue/options.ts";

/** The bridge of one folder. Hosts hand it to the function of each moment; only those change it. */
export interface Bridge extends Loaded {
  runtime: Runtime;
  host: Host;
  options: Pick<BridgeOptions, "memory" | "models">;
  /** Reads the files again, with the skills of these subfolders. */
  load(subfolders: string[]): Loaded | Promise<Loaded>;
  /** The subfolders with skills of their own in which a file has been touched. */
  subfolders: Set<string>;
  /** What has been added since OpenCode started, and needs it to start again. */
  restartFor?: string;
  policy: Policy;
  sessions: Map<string, Session>;
  /** Notices that are shown only once. */
  told: Set<string>;
  /** The latest hook runs, oldest first. */
  recentRuns: (HookRun & { event: string })[];
  /** Hooks that nobody waits for, until OpenCode exits. */
  unawaited: Set<Promise<unknown>>;
  /** The setup's watched files, each with the function that stops watching it. */
  watchers: Map<string, () => void>;
}

/** A tool use between its two hooks. */
export interface RunningUse extends ToolUse {
  started: number;
  /** Whether OpenCode's own prompts for it are answered with yes. */
  approved: boolean;
  /** The files that the user has agreed to, so that a patch asks once for each. */
  agreed: Set<unknown>;
  /** Whether PermissionRequest has had its say. */
  requested: boolean;
  /** Texts that go to the model with the result. */
  context: string[];
  /** Each edited file as it was, when a hook will want to know. */
  originals: Map<string, string | null>;
}

/** A call of the current reply, for PostToolBatch. */
export interface BatchedCall {
  tool_name: string;
  tool_input: unknown;
  tool_use_id: string;
  tool_response?: string;
}

/** What lasts from one prompt to the next. */
export interface Turn {
  id: string;
  /** Aborted by an interrupt. */
  abort: AbortController;
  /** A hook has asked for the turn to end. */
  halted: boolean;
  /** Model requests so far. */
  requests: number;
  /** Stop blocks since the last tool call. */
  stopBlocks: number;
  stopHookActive: boolean;
  /** `allowed-tools` and `disallowed-tools` of the skills in use. */
  allow: Rule[];
  deny: Rule[];
  batch: BatchedCall[];
  /** It runs a forked skill, whose `@files` the bridge has already dealt with. */
  forked: boolean;
}

/** All that the bridge remembers of one session. */
export interface Session {
  id: string;
  parent?: Session;
  /** It serves an `agent` hook: its tool calls are guarded, but it is no subagent. */
  forHook: boolean;
  /** OpenCode's name of its agent. */
  agent: string;
  /** The model of this turn, and the one that the user last chose, which a command or an agent may override. */
  model?: ModelRef;
  selected?: ModelRef;
  /** Whether its start has been announced. */
  started: boolean;
  /** Whether it had a history when this process met it. */
  resumed: boolean;
  busy: boolean;
  turn: Turn;
  /** Aborted when it ends. */
  life: AbortController;
  uses: Map<string, RunningUse>;
  /** Texts for the next model request. */
  queued: string[];
  /** Texts of `asyncRewake` hooks, which keep the turn going. */
  wakes: string[];
  /** Hooks of the skills that it has loaded. */
  skillHooks: Set<Hook>;
  /** Folders of the skills that it has loaded. */
  readable: string[];
  /** What PermissionRequest hooks have added for the session. */
  granted: { allow: Rule[]; deny: Rule[]; mode?: PermissionMode };
  /** Read once and again after compaction, so that the prompt's prefix does not change in between. */
  memory?: Memory;
  /** Subfolder files and rules that a touched file has brought in, and those that have outlived a compaction. */
  touched: Map<string, MemoryFile>;
  carried: MemoryFile[];
  /** The skills that a touched file has brought in. */
  offered: Set<string>;
  /** The to-do list as TodoWrite last left it. */
  todos: unknown;
  envFiles: string[];
  transcript: Transcript;
  /** A private folder for its hooks' files. */
  folder: string;
  /** The assistant message being written. */
  reply: AssistantReply;
  /** Timers and file watchers by purpose, each as the function that cancels it. */
  pending: Map<string, () => void>;
}

/** The main conversation that a session belongs to. */
export const rootOf = (session: Session): Session => session.parent ? rootOf(session.parent) : session;

/** A session and its ancestors. */
export const lineage = (session: Session): Session[] =>
  session.parent ? [session, ...lineage(session.parent)] : [session];

/** Text as the model gets context from Claude Code. */
export const reminder = (text: string): string => `<system-reminder>\n${text}\n</system-reminder>`;
