/** The name of a hook event. */
export type HookEvent =
  | "SessionStart"
  | "Setup"
  | "InstructionsLoaded"
  | "UserPromptSubmit"
  | "UserPromptExpansion"
  | "PreSkillShellCommand"
  | "MessageDisplay"
  | "PreToolUse"
  | "PermissionRequest"
  | "PermissionDenied"
  | "PostToolUse"
  | "PostToolUseFailure"
  | "PostToolBatch"
  | "Notification"
  | "SubagentStart"
  | "SubagentStop"
  | "TaskCreated"
  | "TaskCompleted"
  | "Stop"
  | "StopFailure"
  | "Interrupt"
  | "TeammateIdle"
  | "ConfigChange"
  | "CwdChanged"
  | "DirectoryAdded"
  | "FileChanged"
  | "WorktreeCreate"
  | "WorktreeRemove"
  | "PreCompact"
  | "PostCompact"
  | "PreModelSwitch"
  | "PostModelSwitch"
  | "Elicitation"
  | "ElicitationResult"
  | "SessionEnd";

/** The hooks to which a difference can matter: those for which any one field holds. */
export interface Concerned {
  /** The hook may block. */
  blocking?: boolean;
  /** Its command or script has this word in it. */
  mentions?: string;
  /** Its matcher selects one of these subjects, which never occur, and not the `standIn` that occurs instead. */
  selects?: { absent: readonly string[]; standIn?: string };
}

/** How faithfully a host gives something of Claude Code's. A difference without `concerns` matters to every hook. */
export type Support = { level: "works" } | { level: "differs" | "none"; note: string; concerns?: Concerned };

/** How one event behaves. */
export interface EventRow {
  /** The payload field that a matcher is tried on. Without one, matchers are ignored. */
  matchOn?: string;
  /** The values that this field takes in OpenCode, the usual one first, where they are few. */
  subjects?: readonly string[];
  /** Whether exit 2 and `decision: "block"` have an effect, rather than only being shown to the user. */
  blocks?: boolean;
  /** Whether its hooks decide on a tool call. Claude Code drops a settings file in which one is malformed. */
  guard?: boolean;
  /** Whether it stands before an action, which is refused when a hook cannot be run for want of resources. */
  gate?: boolean;
  /** Whether the event is about a tool call. Only these take an `if`, and fire in the companion's OpenCode. */
  tool?: boolean;
  /** What else its `hookSpecificOutput` may hold: a permission decision, an approval, or a new tool output. */
  answer?: "permission" | "approval" | "output";
  /** Whether plain standard output is context. */
  plainContext?: boolean;
  /** Whether a command hook gets a `CLAUDE_ENV_FILE`. */
  envFile?: boolean;
  /** Seconds, in place of the usual 600. */
  timeout?: number;
  /** The most seconds that a hook's own `timeout` can ask for. */
  longestTimeout?: number;
  /** Whether it judges an agent's answer. A prompt hook then sees the conversation. */
  stop?: boolean;
  /** Whether a prompt hook's no also ends the turn, unless the hook sets `continueOnBlock`. */
  promptEndsTurn?: boolean;
  /** Whether it fires only between the steps of a turn, when the transcript has already noted every step. */
  betweenSteps?: boolean;
  /** What its hooks survive the end of. Without it, an interrupt ends them. */
  outlives?: "turn" | "session";
  /** The payload fields that scripts count on, which `try` fills in when the user gives none. */
  usualFields?: Record<string, unknown>;
  /** When it happens and what a hook can do, for the README that `convert` writes. Given for the common events. */
  moment?: string;
  /** How it fares in OpenCode. A version's profile may say otherwise. */
  support: Support;
}

const works: Support = { level: "works" };
const differs = (note: string, concerns?: Concerned): Support => ({ level: "differs", note, concerns });
const none = (note: string): Support => ({ level: "none", note });
const onTool = { matchOn: "tool_name", blocks: true, tool: true, betweenSteps: true, support: works };
const onStop = { blocks: true, stop: true, support: works };
const ANSWERED = { stop_hook_active: false, last_assistant_message: "" };

/** Every event of Claude Code. The loader, the runner, `doctor`, `try` and the compatibility page all read this table. */
export const EVENTS: Readonly<Record<HookEvent, EventRow>> = {
  SessionStart: {
    matchOn: "source",
    subjects: ["startup", "resume", "compact"],
    plainContext: true,
    envFile: true,
    moment: "With a session's first prompt. Its output is context",
    support: differs("Fires with the session's first prompt. A new session is `startup`, never `clear`.", {
      selects: { absent: ["clear"], standIn: "startup" },
    }),
  },
  Setup: {
    matchOn: "trigger",
    subjects: ["init", "maintenance"],
    envFile: true,
    support: differs("Fires only through `claude-bridge try Setup`."),
  },
  InstructionsLoaded: {
    matchOn: "load_reason",
    subjects: ["session_start", "nested_traversal", "path_glob_match", "include", "compact"],
    support: works,
  },
  UserPromptSubmit: {
    blocks: true,
    plainContext: true,
    timeout: 30,
    usualFields: { prompt: "" },
    gate: true,
    moment: "Before a prompt is sent. It can block the prompt or add context",
    support: works,
  },
  UserPromptExpansion: { matchOn: "command_name", blocks: true, plainContext: true, gate: true, support: works },
  PreSkillShellCommand: { ...onTool, answer: "permission", gate: true },
  MessageDisplay: {
    timeout: 10,
    betweenSteps: true,
    support: differs("Fires once for each finished text. `displayContent` is ignored.", { mentions: "displayContent" }),
  },
  PreToolUse: {
    ...onTool,
    guard: true,
    answer: "permission",
    promptEndsTurn: true,
    gate: true,
    moment: "Before the tool runs. It can block, ask, allow or rewrite the call",
  },
  PermissionRequest: {
    ...onTool,
    blocks: false,
    guard: true,
    answer: "approval",
    usualFields: { permission_suggestions: [] },
    gate: true,
    moment: "Before a permission prompt. It can answer the prompt",
  },
  PermissionDenied: { matchOn: "tool_name", support: none("OpenCode has no auto mode.") },
  PostToolUse: {
    ...onTool,
    answer: "output",
    promptEndsTurn: true,
    usualFields: { tool_response: {} },
    moment: "After the tool has run. Its feedback goes to the model",
  },
  PostToolUseFailure: {
    ...onTool,
    usualFields: { error: "" },
    moment: "After the tool has failed. Its feedback goes to the model",
  },
  PostToolBatch: { blocks: true, betweenSteps: true, usualFields: { tool_calls: [] }, support: works },
  Notification: {
    matchOn: "notification_type",
    subjects: ["permission_prompt", "idle_prompt"],
    usualFields: { message: "" },
    support: differs("Only `permission_prompt` and `idle_prompt` occur.", {
      selects: { absent: ["auth_success", "elicitation_dialog"] },
    }),
  },
  SubagentStart: { matchOn: "agent_type", usualFields: { agent_type: "general-purpose" }, support: works },
  SubagentStop: {
    ...onStop,
    matchOn: "agent_type",
    usualFields: { agent_type: "general-purpose", ...ANSWERED },
    moment: "When a subagent ends. A block sends it back to work",
  },
  TaskCreated: { support: none("OpenCode has no TaskCreate tool. Its to-do list is TodoWrite.") },
  TaskCompleted: { support: none("OpenCode has no TaskUpdate tool. Its to-do list is TodoWrite.") },
  Stop: { ...onStop, usualFields: ANSWERED, moment: "When the model ends its turn. A block sends it back to work" },
  StopFailure: { matchOn: "error", support: works },
  Interrupt: { outlives: "turn", support: works },
  TeammateIdle: { support: none("OpenCode has no agent teams.") },
  ConfigChange: {
    matchOn: "source",
    subjects: ["project_settings", "user_settings", "local_settings", "policy_settings"],
    blocks: true,
    outlives: "turn",
    gate: true,
    support: differs("Fires for settings files, not for skill files.", {
      blocking: true,
      selects: { absent: ["skills"] },
    }),
  },
  CwdChanged: { support: none("OpenCode's shell does not keep its folder between calls.") },
  DirectoryAdded: { matchOn: "source", support: none("OpenCode has no /add-dir.") },
  FileChanged: { matchOn: "file_path", envFile: true, support: works },
  WorktreeCreate: { support: none("OpenCode makes its worktrees without asking plugins.") },
  WorktreeRemove: { support: none("OpenCode removes its worktrees without asking plugins.") },
  PreCompact: {
    matchOn: "trigger",
    subjects: ["manual", "auto"],
    blocks: true,
    plainContext: true,
    support: differs("A block ends the turn, and OpenCode tries to compact again at the next prompt.", {
      blocking: true,
    }),
  },
  PostCompact: { matchOn: "trigger", subjects: ["manual", "auto"], support: works },
  PreModelSwitch: { matchOn: "to_model", support: none("OpenCode switches models without asking plugins.") },
  PostModelSwitch: { support: differs("Fires with the first prompt to the new model.") },
  Elicitation: { matchOn: "mcp_server_name", support: none("OpenCode does not show elicitations to plugins.") },
  ElicitationResult: { matchOn: "mcp_server_name", support: none("OpenCode does not show elicitations to plugins.") },
  SessionEnd: {
    matchOn: "reason",
    subjects: ["other", "prompt_input_exit"],
    timeout: 1.5,
    longestTimeout: 60,
    outlives: "session",
    support: works,
  },
};

/**
 * The events at which Claude Code runs hooks.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * import { HOOK_EVENTS } from "@scope/claude-bridge";
 *
 * assert.ok(HOOK_EVENTS.includes("PreToolUse"));
 * ```
 */
export const HOOK_EVENTS: readonly HookEvent[] = Object.keys(EVENTS) as HookEvent[];

/** The events whose hooks decide on a tool call. */
export const GUARD_EVENTS: readonly string[] = HOOK_EVENTS.filter((event) => EVENTS[event].guard);

/** The row of an event by its name in a settings file. */
export function eventRow(name: string): EventRow | undefined {
  return Object.hasOwn(EVENTS, name) ? EVENTS[name as HookEvent] : undefined;
}
