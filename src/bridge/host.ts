import type { Entry } from "../hooks/mod.ts";
import type { Call } from "../permissions/mod.ts";

/** A model at a provider. */
export interface ModelRef {
  provider: string;
  id: string;
}

/** A model that the user can call. */
export interface AvailableModel extends ModelRef {
  /** Milliseconds since the epoch, or 0 when unknown. */
  released: number;
}

/** A call in Claude's vocabulary. */
export interface ToolCall extends Call {
  /** Further names that a plain matcher answers to. */
  aliases: string[];
}

/** One use of a host's tool. A patch stands for several calls, and a script's wrapper for none. */
export interface ToolUse {
  id: string;
  calls: ToolCall[];
  /** Whether a new input can be mapped back to the host's. */
  rewritable: boolean;
  /** Why the user must be asked whatever the rules allow, for a danger that only the host knows. */
  caution?: string;
  /** The assistant message that holds it, where the host says. */
  messageId?: string;
}

/** How a tool use ended. */
export interface ToolResult {
  /** What the model is about to read. */
  text: string;
  /** `refused` is a denied permission, after which no hook runs. */
  status: "completed" | "failed" | "refused";
  /** A shell command's bare output, and its exit code: `null` after a timeout. */
  shell?: { output: string; code: number | null };
  /** An MCP tool's content blocks. */
  blocks?: unknown[];
  /** A subagent's session, and its answer unless it works on in the background. */
  subagent?: { id: string; answer?: string };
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

/** What the bridge needs from OpenCode. */
export interface Host {
  /** OpenCode's major version. */
  version: 1 | 2;
  /** Says what a session is. */
  describe(sessionId: string): Promise<{ parentId?: string; agent?: string }>;
  /** Reads a session's conversation. */
  history(sessionId: string): Promise<Entry[]>;
  /** Shows text to the user, and to no model. */
  notify(sessionId: string, text: string): void;
  /**
   * Asks the user about a call. Gives the reason when it is refused, which includes when nobody can be asked.
   * An empty reason is the user's plain no, which ends the turn.
   */
  ask(sessionId: string, useId: string, question: string, signal: AbortSignal): Promise<string | undefined>;
  /** Says what OpenCode's own policy is for a call. */
  policy(sessionId: string, call: Call): Promise<"allow" | "ask" | "deny">;
  /** Lists the models that the user can call. */
  models(): Promise<AvailableModel[]>;
  /** Runs a task in a child session, and gives its answer. */
  delegate(sessionId: string, task: Task): Promise<string>;
  /** Calls an MCP tool by Claude's name, and gives the text of its result. */
  callTool(sessionId: string, call: Call, signal: AbortSignal): Promise<string>;
  /** Says how the setup fares in this OpenCode, for `/claude-bridge`. */
  status(): Promise<string>;
  /** Starts a turn in a resting session. */
  wake(sessionId: string, text: string): Promise<void>;
}
