import type { Loaded } from "../../catalogue/mod.ts";
import type { Effort } from "../../claude/mod.ts";
import type { HookRun } from "../../hooks/mod.ts";
import type { Policy } from "../../permissions/mod.ts";
import type { ChangeTest, Runtime } from "../../runtime/mod.ts";
import type { Hook, Memory, MemoryFile, PermissionMode, Rule } from "../../setup/mod.ts";
import type { AssistantReply, Transcript } from "../../transcript/mod.ts";
import type { Host, ModelRef, ToolUse } from "../host.ts";
import type { CallQueue } from "./call_queue.ts";

/** All that the bridge of one folder knows. Nothing outside `bridge/` sees it. */
export interface BridgeState extends Loaded {
  runtime: Runtime;
  host: Host;
  policy: Policy;
  sessions: Map<string, Session>;
  /** The latest hook runs, oldest first. */
  recentRuns: HookRun[];
  /** Work that nobody waits for, until OpenCode exits. */
  unawaited: Set<Promise<unknown>>;
  /** Kept by `reload/`. */
  reloading: Reloading;
}

/** How the bridge follows the setup's files. */
export interface Reloading {
  /** The setup as the host first got it. */
  first: Loaded;
  /** The latest text of each settings file that has been judged, whether or not it was put in force. */
  judged: Map<string, string | undefined>;
  /** Tells whether a file other than a settings file has changed. */
  hasChanged: ChangeTest;
  /** The check in progress. Checks run one after another. */
  checking: Promise<unknown>;
  /** The watchers and timers, each as the function that stops it. */
  watchers: Map<string, () => void>;
  /** Notices that wait for a conversation to be shown in. */
  untold: string[];
  closed: boolean;
}

/** A tool use between `beforeTool` and `afterTool`. */
export interface RunningUse extends ToolUse {
  /** The assistant message that holds it. Some providers use the same call ids in every reply. */
  replyId: string;
  started: number;
  /** Whether OpenCode's own prompts for it are answered with yes. */
  approved: boolean;
  /** Whether PermissionRequest hooks have had their say. */
  requested: boolean;
  /** Texts that go to the model with the result. */
  context: string[];
  /** Each edited file as it was, when a hook will want to know. */
  originals: Map<string, string | null>;
  /** Set on an Agent call once its subagent has been prompted. */
  delegated?: boolean;
  /** Lets the next calls of the reply go ahead. */
  release(): void;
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
  /** Whether the session is working on it. */
  busy: boolean;
  /** Aborted by an interrupt. */
  abort: AbortController;
  /** Set when the turn must end before its next request. */
  halted: boolean;
  /** Set when the user has said no to a call, which cancels the rest of that reply. */
  rejected: boolean;
  /** Model requests so far. */
  requests: number;
  /** Stop blocks since the last tool call. */
  stopBlocks: number;
  stopHookActive: boolean;
  /** `allowed-tools` and `disallowed-tools` of the skills in use. */
  allow: Rule[];
  deny: Rule[];
  batch: BatchedCall[];
  /** Set when it runs a forked skill, whose `@files` the bridge has already dealt with. */
  forked: boolean;
  /** What the skill that it forks asks of its subagent's model. */
  forkWish?: { model?: string; effort?: Effort };
}

/** All that the bridge remembers of one session, grouped by the code that keeps it. */
export interface Session {
  id: string;
  parent?: Session;
  /** Set when it serves an `agent` hook: its tool calls are guarded, but it is no subagent. */
  forHook: boolean;
  /** OpenCode's name of its agent. */
  agent: string;
  /** The model of this turn. */
  model?: ModelRef;
  /** The model that the user last chose, which a command or an agent may override for a turn. */
  selected?: ModelRef;
  /** The effort that this turn asks for, which its model may have no variant for. */
  effort?: Effort;
  /** The models that the provider has refused to this conversation's subagents. */
  refusedModels: ModelRef[];
  /** The host's title. A subagent's starts with its call's description. */
  title?: string;
  turn: Turn;
  /** Kept by `sessions.ts` and `moments/lifecycle.ts`. */
  life: {
    /** Whether its start has been announced. */
    started: boolean;
    /** Whether it had a history when this process met it. */
    resumed: boolean;
    /** Aborted when it ends. */
    abort: AbortController;
    /** Timers and file watchers by purpose, each as the function that cancels it. */
    pending: Map<string, () => void>;
    /** The problems that the user has been told of. */
    told: Set<string>;
  };
  /** Kept by the moments before and after a tool. */
  calls: { running: Map<string, RunningUse>; queue: CallQueue };
  /** What the next model request carries. `wakes` come from `asyncRewake` hooks, and also keep the turn going. */
  inbox: { context: string[]; wakes: string[] };
  /** Kept by `door/approval.ts`: what approvals have added for the rest of the session. */
  granted: { allow: Rule[]; deny: Rule[]; mode?: PermissionMode };
  /** Kept by `context/skills.ts`: the hooks and folders of loaded skills, and the skills that a file has brought in. */
  skills: { hooks: Set<Hook>; readable: string[]; offered: Set<string> };
  /** Kept by `context/memory.ts`. */
  memory: {
    /** The files as last read, with the rules that they were read under. */
    read?: { files: Memory; policy: Policy; hasChanged: ChangeTest };
    /** Subfolder files and rules that a touched file has brought in. */
    touched: Map<string, MemoryFile>;
    /** The touched files that the system prompt carries since a compaction. */
    carried: MemoryFile[];
  };
  /** Kept by `events/fire.ts`. `folder` is private to the session, and `reply` is the message being written. */
  hooks: { folder: string; envFiles: string[]; transcript: Transcript; reply: AssistantReply };
}

/** The main conversation that a session belongs to. */
export const rootOf = (session: Session): Session => session.parent ? rootOf(session.parent) : session;

/** A session and its ancestors. */
export const lineage = (session: Session): Session[] =>
  session.parent ? [session, ...lineage(session.parent)] : [session];

/** The main conversations that have begun. */
export const conversations = ({ sessions }: BridgeState): Session[] =>
  [...sessions.values()].filter(({ parent, life }) => life.started && !parent);

/** Text as the model gets context from Claude Code. */
export const reminder = (text: string): string => `<system-reminder>\n${text}\n</system-reminder>`;

/** Lets work go on that nobody waits for. Its failure is logged, and an exiting OpenCode gives it a moment. */
export function unawaited(bridge: BridgeState, work: Promise<unknown>): void {
  const tracked = work
    .catch((error) => bridge.runtime.log("error", String(error)))
    .finally(() => bridge.unawaited.delete(tracked));
  bridge.unawaited.add(tracked);
}
