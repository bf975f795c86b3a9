import type { HookEvent } from "../claude/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import type { Hook, Setup } from "../setup/mod.ts";

/** What a hook reads on standard input. */
export interface Payload {
  /** The event. */
  hook_event_name: HookEvent;
  /** The common fields and the event's own, by Claude Code's names. */
  [field: string]: unknown;
}

/** What the hooks of one event ask for together. */
export interface Verdict {
  /** Why the action is blocked or denied. Absent when it is not. */
  block?: string;
  /** A permission decision short of a block. */
  permission?: "allow" | "ask";
  /** The reason for `ask`. */
  question?: string;
  /** Present when the turn must end. It holds the text for the user, which may be empty. */
  halt?: string;
  /** Texts for the model. */
  context: string[];
  /** Texts for the user. */
  notices: string[];
  /** The whole new tool input. */
  updatedInput?: Record<string, unknown>;
  /** The new tool response. */
  updatedOutput?: unknown;
  /** What the model reads in place of the tool's output, when a hook's replacement was lost. It beats `updatedOutput`. */
  withheld?: string;
  /** Permission updates that came with an approval. */
  updatedPermissions?: unknown[];
  /** More files for FileChanged to watch. */
  watchPaths?: string[];
}

/** One hook's run. */
export interface HookRun {
  /** The hook. */
  hook: Hook;
  /** What it alone asked for. */
  verdict: Verdict;
  /** How it failed, when it did. */
  failure?: string;
  /** Whether it went on in the background. */
  background?: boolean;
  /** How long it was waited for. */
  ms: number;
}

/** What a handler gave back, in the terms of a command hook. */
export interface HandlerOutput {
  /** The exit code. Absent when the handler never finished. */
  code?: number;
  /** Standard output. */
  stdout: string;
  /** Standard error. Without an exit code, the reason why it never finished. */
  stderr: string;
  /** Whether a child held the output open, so that it may not be the hook's alone. */
  lingered?: boolean;
  /** Whether standard output was too long, and only its beginning was kept. */
  truncated?: boolean;
  /** Whether the system was out of processes, file descriptors or memory, so that the handler could not do its work. */
  starved?: boolean;
}

/** A question for a model. */
export interface ModelQuestion {
  /** The whole text. */
  prompt: string;
  /** An alias or a model id. Absent means the session's. */
  model?: string;
  /** Whether the model may look at files first. */
  tools: boolean;
  /** Whether the conversation so far should come first. */
  conversation: boolean;
  /** Aborted on a timeout or an interrupt. */
  signal: AbortSignal;
}

/** What hooks need in order to run. A handler whose service is missing fails as any other hook does. */
export interface HookContext {
  /** The ports. */
  runtime: Runtime;
  /** The setup that the hooks belong to. */
  setup: Setup;
  /** Ends the hooks that are being waited for. */
  signal?: AbortSignal;
  /** Ends the hooks that run in the background. */
  backgroundSignal?: AbortSignal;
  /** A private folder for long context and `CLAUDE_ENV_FILE`s. */
  folder: string;
  /** Hears of each `CLAUDE_ENV_FILE` that is handed out. */
  onEnvFile?(file: string): void;
  /** Hears that a hook starts, so that a UI can show its `statusMessage`. */
  onStart?(hook: Hook): void;
  /** Hears that a started hook is no longer waited for: it has ended, or goes on in the background. */
  onEnd?(hook: Hook): void;
  /** Hears of a background hook's end. `wake` is the text of an `asyncRewake` hook that exited 2. */
  onLater?(run: HookRun, wake?: string): void;
  /** Serves `prompt` and `agent` handlers. */
  askModel?(question: ModelQuestion): Promise<string>;
  /** Serves `mcp_tool` handlers, with the text of the result. */
  callTool?(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<string>;
}

/** Options for `fireHooks`. */
export interface FireOptions
  extends Pick<HookContext, "signal" | "onStart" | "onEnd" | "onLater" | "askModel" | "callTool"> {
  /** Further names for the tool, which a plain matcher also answers to. */
  aliases?: readonly string[];
}

/** What firing an event came to. */
export interface Firing {
  /** Each matching hook's run. */
  runs: HookRun[];
  /** What they ask for together. */
  verdict: Verdict;
}
