import type { Folder, Loaded } from "../catalogue/mod.ts";
import type { HookEvent, Profile } from "../claude/mod.ts";
import type { HookRun } from "../hooks/mod.ts";
import type { Call, Decision } from "../permissions/mod.ts";
import type { Entry } from "../transcript/mod.ts";

/** A model at a provider. */
export interface ModelRef {
  provider: string;
  id: string;
  /** OpenCode's name for a set of the model's options, such as how hard it thinks. */
  variant?: string;
}

/** A model that the user can call. */
export interface AvailableModel extends ModelRef {
  /** Whether no price is listed for it. */
  free: boolean;
  variants: string[];
}

/** A call in Claude's vocabulary. */
export interface ToolCall extends Call {
  /** Further names that a plain matcher answers to. */
  aliases: readonly string[];
  /** The other MCP tools that the host's id could mean, when one server's name starts with another's. */
  couldAlsoBe?: string[];
  /** Set on a read or write that another tool makes on the side. It is guarded, but has no result of its own. */
  implied?: boolean;
}

/** One use of a host's tool. A patch stands for several calls, and a script's wrapper for none. */
export interface ToolUse {
  id: string;
  calls: ToolCall[];
  /** Whether a new input can be mapped back to the host's. */
  rewritable: boolean;
  /** Set on a call that a script makes. The script decides when it runs, so it waits for no other call. */
  inScript?: boolean;
  /** Why the user must be asked whatever the rules allow, for a danger that only the host knows. */
  caution?: string;
  /** The assistant message that holds it, where the host says. */
  messageId?: string;
  /** Further fields for the hooks' payload. */
  fields?: Record<string, unknown>;
}

/** A piece of an MCP tool's result, or an image, in the form that Claude Code gives to hooks. */
export interface ContentBlock {
  type: string;
  text?: string;
  source?: { type: "base64"; media_type: string; data: string };
}

/** A file that Glob or Grep found, with Grep's lines. */
export interface FoundFile {
  path: string;
  lines: { number: number; text: string }[];
}

/** What a host has read out of a result. Between them, the fields hold all that the model would learn from it. */
export type ResultDetail =
  /** `code` is `null` after a timeout. */
  | { kind: "shell"; output: string; code: number | null }
  /** `after` is what the host says below the lines, such as where to go on reading. */
  | { kind: "lines"; lines: string[]; startLine: number; after: string }
  | { kind: "search"; files: FoundFile[]; truncated: boolean }
  /** A subagent that works on in the background has no answer yet. */
  | { kind: "subagent"; id: string; answer?: string }
  | { kind: "blocks"; blocks: ContentBlock[] };

/** How a tool use ended. */
export interface ToolResult {
  /** `refused` is a denied permission, after which no hook runs. */
  status: "completed" | "failed" | "refused";
  /** What the model is about to read. */
  text: string;
  detail?: ResultDetail;
}

/** Work for a child session. */
export interface Task {
  /** The host's name of the agent. Absent for a bare model with no tools. */
  agent?: string;
  title: string;
  prompt: string;
  model?: ModelRef;
  signal: AbortSignal;
  /** Set when the task serves a hook. Its session is then no subagent, and is removed afterwards. */
  forHook?: boolean;
}

/** A tool use that needs the user's approval. */
export interface Question {
  useId: string;
  /** All its calls, as hooks have left them. One answer covers them all. */
  calls: ToolCall[];
  /** The rule or hook that asks, as a sentence. */
  reason: string;
  /** Set when no rule or hook asks, and the only reason is that nothing approves the calls. */
  byMode: boolean;
  /** What answering "always" would allow, a line for each part. It is empty when that could change nothing. */
  always: string[];
}

/** What came of a question. */
export type Answer =
  | { kind: "approved"; always?: boolean }
  /** A no without feedback ends the turn. */
  | { kind: "rejected"; feedback?: string }
  /** Nobody is there, or the dialog could not be opened. */
  | { kind: "unanswered"; reason: string };

/** What a call runs and touches, which is what a host's own rules are tried on. */
export interface Reach {
  call: Call;
  /** Each simple command of a shell line. */
  commands: string[];
  /** The paths outside the repository, each with whether Claude's settings make it a working path. */
  outside: { path: string; isWorking: boolean }[];
}

/** A step on the way to a decision, for a host that shows how one comes about. */
export type Step =
  | { kind: "hooks"; event: HookEvent; runs: HookRun[] }
  | { kind: "background hook"; run: HookRun }
  | { kind: "rules"; call: ToolCall; rewritten: boolean; decision: Decision };

/** Something for a terminal UI to show. `sessionId` is that of the main conversation. */
export type News =
  /** A hook that has a `statusMessage`. `id` tells one run from another. */
  | { kind: "hook started"; sessionId: string; id: string; text: string }
  | { kind: "hook ended"; id: string }
  /** Why a call or a stop was blocked. */
  | { kind: "blocked"; sessionId: string; text: string }
  | { kind: "prompted"; sessionId: string }
  | { kind: "setup changed" };

/** What the bridge needs from OpenCode. */
export interface Host {
  /** The project folder that the bridge serves. */
  folder: Folder;
  /** What this OpenCode has. */
  profile: Profile;
  /** Where OpenCode saves the long results that it tells the model to read. */
  outputFolders: string[];
  /** Says why guards cannot be relied on in this release, if they cannot. */
  unfit(): Promise<string | undefined>;
  /** Hands OpenCode a setup that has been read again. */
  register(loaded: Loaded): Promise<void>;
  /** Says what a session is. */
  describe(sessionId: string): Promise<{ parentId?: string; agent?: string; title?: string }>;
  /** Hears that the bridge keeps nothing more of a session. */
  forget(sessionId: string): void;
  /** Reads a session's conversation. */
  history(sessionId: string): Promise<Entry[]>;
  /** Shows text to the user, and to no model. */
  notify(sessionId: string, text: string): void;
  /** Asks the user about a tool use. */
  ask(sessionId: string, question: Question, signal: AbortSignal): Promise<Answer>;
  /** Says what OpenCode's own rules make of a call. */
  policy(sessionId: string, reach: Reach): Promise<"allow" | "ask" | "deny">;
  /** Says whether the user has written a rule for a call in OpenCode's own config. */
  hasOwnRule(sessionId: string, reach: Reach): Promise<boolean>;
  /** Lists the models that the user can call. */
  models(): Promise<AvailableModel[]>;
  /**
   * Runs a task in a child session, and gives its answer.
   *
   * @param adopt To be called with the child's id before the child is prompted.
   */
  delegate(sessionId: string, task: Task, adopt: (childId: string) => void): Promise<string>;
  /** The MCP servers that are still starting, each with a promise that resolves when it has started or failed. */
  startingServers?: ReadonlyMap<string, Promise<void>>;
  /** Calls an MCP tool by Claude's name, and gives the text of its result. */
  callTool(sessionId: string, call: Call, signal: AbortSignal): Promise<string>;
  /** Starts a turn in a resting session. */
  wake(sessionId: string, text: string): Promise<void>;
  /** Passes news on to the terminal UIs, if any listen. */
  show?(news: News): void;
  /** Hears each step of a decision. */
  observe?(step: Step): void;
}
