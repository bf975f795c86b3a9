import type { HookEvent } from "../setup/events.ts";

/** How faithfully one OpenCode gives an event. */
export type Support = { level: "works" } | { level: "differs" | "none"; note: string };

/** How one event behaves. */
export interface EventTraits {
  /** The payload field that a matcher is tried on. Without one, matchers are ignored. */
  matchOn?: string;
  /** Whether exit 2 and `decision: "block"` have an effect, rather than only being shown to the user. */
  blocks?: boolean;
  /** Whether plain standard output is context. */
  plainContext?: boolean;
  /** Whether a command hook gets a `CLAUDE_ENV_FILE`. */
  envFile?: boolean;
  /** Seconds, in place of the usual 600. */
  timeout?: number;
  /** Whether the event is about a tool call. Only these fire in the companion's OpenCode. */
  tool?: boolean;
  /** Support in OpenCode 1 and in OpenCode 2. */
  support: readonly [Support, Support];
}

const works: Support = { level: "works" };
const differs = (note: string): Support => ({ level: "differs", note });
const both = (support: Support) => [support, support] as const;
const none = (note: string) => both({ level: "none", note });
const onTool = { matchOn: "tool_name", blocks: true, tool: true, support: both(works) };

/** Every event of Claude Code. The runner, `doctor` and the compatibility page all read this table. */
export const EVENTS: Readonly<Record<HookEvent, EventTraits>> = {
  SessionStart: {
    matchOn: "source",
    plainContext: true,
    envFile: true,
    support: both(differs("Fires with the session's first prompt. A new session is `startup`, never `clear`.")),
  },
  Setup: {
    matchOn: "trigger",
    envFile: true,
    support: both(differs("Fires only through `claude-bridge try Setup`.")),
  },
  InstructionsLoaded: { matchOn: "load_reason", support: both(works) },
  UserPromptSubmit: { blocks: true, plainContext: true, timeout: 30, support: both(works) },
  UserPromptExpansion: { matchOn: "command_name", blocks: true, plainContext: true, support: both(works) },
  PreSkillShellCommand: onTool,
  MessageDisplay: {
    timeout: 10,
    support: both(differs("Fires once for each finished text. `displayContent` is ignored.")),
  },
  PreToolUse: onTool,
  PermissionRequest: { ...onTool, blocks: false },
  PermissionDenied: { matchOn: "tool_name", support: none("OpenCode has no auto mode.") },
  PostToolUse: onTool,
  PostToolUseFailure: onTool,
  PostToolBatch: { blocks: true, support: both(works) },
  Notification: {
    matchOn: "notification_type",
    support: both(differs("Only `permission_prompt` and `idle_prompt` occur.")),
  },
  SubagentStart: { matchOn: "agent_type", support: both(works) },
  SubagentStop: { matchOn: "agent_type", blocks: true, support: both(works) },
  TaskCreated: { support: none("OpenCode has no TaskCreate tool. Its to-do list is TodoWrite.") },
  TaskCompleted: { support: none("OpenCode has no TaskUpdate tool. Its to-do list is TodoWrite.") },
  Stop: {
    blocks: true,
    support: [
      differs(
        "The terminal UI shows the session at rest while the hooks run, and a waiting API caller gets the first answer.",
      ),
      works,
    ],
  },
  StopFailure: { matchOn: "error", support: both(works) },
  Interrupt: { support: both(works) },
  TeammateIdle: { support: none("OpenCode has no agent teams.") },
  ConfigChange: {
    matchOn: "source",
    blocks: true,
    support: both(differs("Fires for settings files, not for skill files.")),
  },
  CwdChanged: { support: none("OpenCode's shell does not keep its folder between calls.") },
  DirectoryAdded: { matchOn: "source", support: none("OpenCode has no /add-dir.") },
  FileChanged: { matchOn: "file_path", envFile: true, support: both(works) },
  WorktreeCreate: { support: none("OpenCode makes its worktrees without asking plugins.") },
  WorktreeRemove: { support: none("OpenCode removes its worktrees without asking plugins.") },
  PreCompact: {
    matchOn: "trigger",
    blocks: true,
    plainContext: true,
    support: both(differs("A block ends the turn, and OpenCode tries to compact again at the next prompt.")),
  },
  PostCompact: { matchOn: "trigger", support: both(works) },
  PreModelSwitch: { matchOn: "to_model", support: none("OpenCode switches models without asking plugins.") },
  PostModelSwitch: { support: both(differs("Fires with the first prompt to the new model.")) },
  Elicitation: { matchOn: "mcp_server_name", support: none("OpenCode does not show elicitations to plugins.") },
  ElicitationResult: { matchOn: "mcp_server_name", support: none("OpenCode does not show elicitations to plugins.") },
  SessionEnd: {
    matchOn: "reason",
    timeout: 1.5,
    support: [
      differs("Fires at exit and when a session is deleted, but not when OpenCode is ended by a signal."),
      differs("Under the shared service a client's exit ends nothing: it fires on deletion or when the service stops."),
    ],
  },
};

/** The traits of an event by its name in a settings file. */
export function traitsOf(event: string): EventTraits | undefined {
  return Object.hasOwn(EVENTS, event) ? EVENTS[event as HookEvent] : undefined;
}
