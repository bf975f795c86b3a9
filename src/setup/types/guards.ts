import type { HookEvent } from "../../claude/mod.ts";
import type { Origin } from "./origin.ts";

/** One permission rule, such as `Bash(git push *)`. */
export interface Rule {
  /** The rule as written. */
  text: string;
  /** The tool's name, with `Task` read as `Agent`. It may hold `*`. */
  tool: string;
  /** The text in parentheses. Absent for `Tool` and `Tool(*)`. */
  specifier?: string;
  /** The folder at which a `/path` specifier starts. */
  base: string;
  /** The file that holds the rule. */
  file: string;
}

/** Claude Code's permission modes, less those that the bridge never adopts. */
export type PermissionMode = "default" | "acceptEdits" | "plan" | "dontAsk";

/** The pooled `permissions` of every settings file. */
export interface Permissions {
  /** Rules that skip the prompt. */
  allow: Rule[];
  /** Rules that force the prompt. */
  ask: Rule[];
  /** Rules that refuse. */
  deny: Rule[];
  /** Absolute folders that count as working folders. */
  additionalDirectories: string[];
  /** Set only when the user wrote one. */
  defaultMode?: PermissionMode;
  /** Set in place of `defaultMode` when the user chose a mode that leaves unmatched calls to the host's own policy. */
  unpromptedMode?: "bypassPermissions" | "auto";
  /** Nothing outside the working folders is read unasked, whatever is allowed. */
  blockReadsOutsideWorkingDirectories?: boolean;
  /** The editing tools change nothing outside the working folders, whatever is allowed. */
  blockWritesOutsideWorkingDirectories?: boolean;
  /** A call is refused where a dialog would open. `Policy` still says `ask`, as a PermissionRequest hook may approve. */
  denyInsteadOfPrompting?: boolean;
  /** Only the organisation's rules count, so no answer and no hook may add an allow rule. */
  managedRulesOnly?: boolean;
}

/** What a hook does. */
export type Handler =
  | {
    type: "command";
    command: string;
    args?: string[];
    shell?: string;
    async?: boolean;
    asyncRewake?: boolean;
    rewakeMessage?: string;
  }
  | { type: "http"; url: string; headers?: Record<string, string>; allowedEnvVars?: string[] }
  | { type: "mcp_tool"; server: string; tool: string; input?: Record<string, unknown> }
  | { type: "prompt" | "agent"; prompt: string; model?: string; continueOnBlock?: boolean };

/** One handler, with the event and the conditions under which it runs. */
export interface Hook extends Origin {
  /** One of Claude Code's event names. An agent's `Stop` is stored as `SubagentStop`. */
  event: HookEvent;
  /** The group's matcher, as written. */
  matcher?: string;
  /** The handler's `if`. */
  condition?: Rule;
  /** What to run. */
  handler: Handler;
  /** Seconds. */
  timeout?: number;
  /** What a UI shows while it runs. */
  statusMessage?: string;
  /** Runs once a session. Set for skills only. */
  once?: boolean;
  /** `onFailure: "block"`. */
  blockOnFailure?: boolean;
  /** The folder of the skill that declares it. */
  skillFolder?: string;
}
