import type { Effort } from "../../claude/mod.ts";
import type { Hook, PermissionMode, Rule } from "./guards.ts";
import type { Origin } from "./origin.ts";

/** A subagent. */
export interface Agent extends Origin {
  /** Claude's name for it: `name`, or `plugin:name`. */
  name: string;
  /** When to use it. */
  description: string;
  /** Its system prompt, with the plugin's variables filled in. */
  prompt: string;
  /** The only tools it gets, by Claude's names and without specifiers. Absent means all. */
  tools?: string[];
  /** From `Agent(a, b)` in its tools: the only agents that it may call as the main agent. Absent means all. */
  callableAgents?: string[];
  /** Tools taken away, by Claude's names and without specifiers. */
  disallowedTools: string[];
  /** An alias or a model id, as written. Absent for `inherit`. */
  model?: string;
  /** How hard its model thinks. */
  effort?: Effort;
  /** As written. */
  color?: string;
  /** The most model requests that it may make. */
  maxTurns?: number;
  /** Skills whose text is preloaded. */
  skills: string[];
  /** Hooks that are active inside it. */
  hooks: Hook[];
  /** Its own permission mode. */
  permissionMode?: PermissionMode;
  /** OpenCode's `mode`, when the file has a valid one. */
  mode?: "primary" | "subagent" | "all";
  /** The `namespace` of its `sources` entry. */
  namespace?: string;
}

/** A skill or a command, which are one mechanism. */
export interface Skill extends Origin {
  /** Which kind of file it is. */
  kind: "skill" | "command";
  /** Claude's name for it: the folder, `a:b`, or `plugin:name`. */
  name: string;
  /** Other names that invoke it, less those that another item has. */
  aliases: string[];
  /** The front matter's own `name`, under which OpenCode 1 finds a skill by itself. */
  declaredName?: string;
  /** What the menu and the model are told. */
  description: string;
  /** The text after the front matter, unexpanded. */
  body: string;
  /** Shown beside the name in a menu. */
  argumentHint?: string;
  /** Names for the positional arguments. */
  argumentNames: string[];
  /** Whether the user may type it. */
  userInvocable: boolean;
  /** Whether the model is told about it and may load it. */
  modelInvocable: boolean;
  /** The model may load it, but it is not on its list: a plugin's command with no description, or a skill with `paths`. */
  unlisted?: boolean;
  /** Set by `skillOverrides`: the model's list has its name without its description. */
  nameOnly?: true;
  /** Globs from the project. The model is told about it once it has touched a matching file. */
  paths?: string[];
  /** Rules that pre-approve calls until the user's next message, with path variables filled in. */
  allowedTools: Rule[];
  /** Rules that refuse calls until the user's next message. */
  disallowedTools: Rule[];
  /** An alias or a model id, as written. Absent for `inherit`. */
  model?: string;
  /** How hard the model thinks for the rest of the turn. */
  effort?: Effort;
  /** `context: fork`, or OpenCode's `subtask`: the text is a subagent's task. */
  fork: boolean;
  /** The agent that runs it. */
  agent?: string;
  /** Passed through to a host that takes it. */
  handoffs?: unknown;
  /** The shell for embedded commands. */
  shell?: "bash" | "powershell";
  /** Hooks that are active once it has been loaded. */
  hooks: Hook[];
  /** False while its embedded shell and its `@files` outside the project wait for trust. */
  trusted: boolean;
  /** The `namespace` of its `sources` entry. */
  namespace?: string;
}

/** How to reach an MCP server, with variables expanded. */
export type Transport =
  | { type: "stdio"; command: string[]; env: Record<string, string>; cwd?: string }
  | {
    type: "http" | "sse";
    url: string;
    headers: Record<string, string>;
    headersHelper?: string;
    oauth?: { clientId?: string; clientSecret?: string; scopes?: string; callbackPort?: number };
  };

/** An MCP server that may start. */
export interface Server extends Origin {
  /** The middle of `mcp__<name>__tool`: only `A-Za-z0-9_-`, and `plugin_<plugin>_<server>` for a plugin's. */
  name: string;
  /** A stdio `env` already holds settings `env`, `CLAUDE_PROJECT_DIR` and the plugin's variables. */
  transport: Transport;
  /** Milliseconds for one tool call. */
  timeout?: number;
  /** Set when its tools never wait for a search. */
  alwaysLoad?: true;
  /** The agent that declares it inline. In Claude Code that agent alone gets its tools. */
  agent?: string;
  /** The `namespace` of its `sources` entry. */
  namespace?: string;
}

/** A plugin's language server. */
export interface LanguageServer extends Origin {
  /** Its name in the plugin. */
  name: string;
  /** The program and its arguments. */
  command: string[];
  /** Dotted file extensions. */
  extensions: string[];
  /** Added to its environment. */
  env: Record<string, string>;
  /** Sent when it starts. */
  initializationOptions?: Record<string, unknown>;
}
