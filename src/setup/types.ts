/** Who supplied something. `source` is an entry of the `sources` option. */
export type Scope = "managed" | "user" | "project" | "local" | "plugin" | "source";

/** The kinds of thing that a setup holds. */
export type ItemKind =
  | "settings"
  | "hook"
  | "rule"
  | "agent"
  | "command"
  | "skill"
  | "server"
  | "lsp"
  | "plugin"
  | "memory";

/** A problem with the setup. It never holds a secret. */
export interface Diagnostic {
  /** `error`: something configured will not work. `warning`: it works, with a difference. `info`: as Claude Code would. */
  severity: "error" | "warning" | "info";
  /** What kind of thing it concerns. */
  kind: ItemKind;
  /** The item's name, where it has one. */
  name?: string;
  /** The file to look at. */
  file: string;
  /** The line in it, counted from one. */
  line?: number;
  /** What is wrong, as a sentence. */
  cause: string;
  /** What to do about it, as a sentence. */
  remedy: string;
  /** Set when a guard or a deny rule is inactive as a result, which must be shown on screen. */
  unguarded?: boolean;
}

/** Where an item came from. */
export interface Origin {
  /** Who supplied it. */
  scope: Scope;
  /** The file that defines it. */
  file: string;
  /** The plugin that holds it. */
  plugin?: Plugin;
}

/** An enabled plugin, or an entry of the `sources` option. */
export interface Plugin {
  /** `name@marketplace`. */
  id: string;
  /** The prefix of its items. */
  name: string;
  /** `${CLAUDE_PLUGIN_ROOT}`. */
  root: string;
  /** `${CLAUDE_PLUGIN_DATA}`, which may not exist yet. */
  data: string;
  /** `${user_config.KEY}`: the user's values over the manifest's defaults. */
  options: Record<string, string>;
  /** Its `bin` folder, when it has one. */
  bin?: string;
  /** The files and folders that may hold its output styles. */
  outputStyles?: string[];
}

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
  event: string;
  /** The group's matcher, as written. */
  matcher?: string;
  /** The handler's `if`. */
  condition?: Rule;
  /** What to run. */
  handler: Handler;
  /** Seconds. */
  timeout?: number;
  /** Runs once a session. Set for skills only. */
  once?: boolean;
  /** `onFailure: "block"`. */
  blockOnFailure?: boolean;
  /** The folder of the skill that declares it. */
  skillFolder?: string;
}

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
  /** Tools taken away, by Claude's names and without specifiers. */
  disallowedTools: string[];
  /** An alias or a model id, as written. Absent for `inherit`. */
  model?: string;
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
  /** Further names that it answers to and that nothing else has taken. */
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
  /** A plugin's command with no description: the model may load it, but is not told about it. */
  unlisted?: boolean;
  /** Rules that pre-approve calls until the user's next message, with path variables filled in. */
  allowedTools: Rule[];
  /** Rules that refuse calls until the user's next message. */
  disallowedTools: Rule[];
  /** An alias or a model id, as written. Absent for `inherit`. */
  model?: string;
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

/** Something that the repository supplies and that is held back until the user agrees. */
export interface Waiting {
  /** What kind of thing it is. */
  kind: ItemKind;
  /** Its name. For a server, the key in its file, which is what an approval records. */
  name: string;
  /** The file that defines it. */
  file: string;
  /** What it would run or loosen, with variables unexpanded and no `env` or header values. */
  effect: string;
  /** `approval` is a `.mcp.json` server in a trusted folder that nobody has approved. */
  needs: "trust" | "approval";
}

/** The folders that a setup is read from. */
export interface Places {
  /** The start folder: `${CLAUDE_PROJECT_DIR}`. */
  project: string;
  /** The repository root, or the start folder outside git. */
  root: string;
  /** The folder under which trust is recorded: `root`, or the main checkout of a worktree. */
  checkout: string;
  /** The user's home folder. */
  home: string;
  /** `$CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  config: string;
  /** The organisation's folder. */
  managed: string;
  /** Whether `root` is a git repository. */
  repository: boolean;
  /** The folders whose `.claude` holds the project's items: the start folder and its parents, nearest first. */
  folders: string[];
}

/** The merged settings that are not items of their own. */
export interface Settings {
  /** Variables for every child process. */
  env: Record<string, string>;
  /** The agent that runs the main conversation. */
  agent?: string;
  /** The chosen output style. */
  outputStyle?: string;
  /** Globs of memory files to leave out. */
  claudeMdExcludes: string[];
  /** Whether the project's memory files may import from outside it. */
  externalImports: boolean;
  /** Whether the auto-memory index is loaded. */
  autoMemory: boolean;
  /** The folder of that index, when the user chose one. */
  autoMemoryFolder?: string;
  /** Replaces embedded shell with a notice. */
  disableSkillShellExecution: boolean;
  /** Wildcard patterns that an http hook's URL must match. Absent means any. */
  allowedHttpHookUrls?: string[];
}

/** A file whose change alters hooks, rules, `env` or trust. */
export interface WatchedFile {
  /** It may not exist. */
  file: string;
  /** The `source` of the ConfigChange event. Absent for a file that is not Claude's settings. */
  source?: "user_settings" | "project_settings" | "local_settings" | "policy_settings";
}

/** Everything that Claude Code would load in one folder, as plain data. Only what is in force is listed. */
export interface Setup {
  /** Where it was read from. */
  places: Places;
  /** Whether the user has trusted the folder. */
  trusted: boolean;
  /** Why: it is the home folder, or Claude Code's record, ours or `CLAUDE_BRIDGE_TRUST` names it. */
  trustedBy?: "home" | "claude" | "bridge" | "environment";
  /** Merged settings. */
  settings: Settings;
  /** Permission rules of every scope. */
  permissions: Permissions;
  /** Hooks of settings files and plugins, less those that are switched off. Duplicates are still there. */
  hooks: Hook[];
  /** Subagents, one a name. */
  agents: Agent[];
  /** Skills and commands, one a name. */
  skills: Skill[];
  /** Skills and commands that lost their name to another or are switched off. A host may still find them by itself. */
  shadowed: Skill[];
  /** MCP servers, one a name. */
  servers: Server[];
  /** Language servers. */
  languageServers: LanguageServer[];
  /** Enabled plugins. */
  plugins: Plugin[];
  /** What waits for trust or approval. */
  waiting: Waiting[];
  /** Files after whose change the setup should be loaded again. */
  watched: WatchedFile[];
  /** Every problem found. */
  diagnostics: Diagnostic[];
}

/** A folder of Claude-format files to load in place of the usual search. */
export interface Source {
  /** The folder. A relative one starts at the project, and needs its trust. */
  dir: string;
  /** The subfolder of agents, or `false` for none. Default `agents`. */
  agents?: string | false;
  /** The subfolder of commands, or `false` for none. Default `commands`. */
  commands?: string | false;
  /** The subfolder of skills, or `false` for none. Default `skills`. */
  skills?: string | false;
  /** The prefix that an item gets when its name is taken. */
  namespace?: string;
}

/** What to load. With no options, everything is found. */
export interface SetupOptions {
  /** Replaces the search for agents, commands, skills and servers. */
  sources?: Source[];
  /** Whether marketplace plugins load, and from where. On by default, unless `sources` is given. */
  claudePlugins?: boolean | { claudeConfigDir?: string; cwd?: string };
  /** `false` switches hooks off. */
  hooks?: boolean;
  /** `false` switches permission rules off. */
  permissions?: boolean;
}

/** A CLAUDE.md, rule, import, auto-memory index or output style. */
export interface MemoryFile {
  /** Where it is. */
  file: string;
  /** The `memory_type` of the InstructionsLoaded event. */
  type: "Managed" | "User" | "Project" | "Local" | "AutoMem";
  /** Its text, without front matter and block comments. Imports are files of their own. */
  text: string;
  /** The file that imports it. */
  parent?: string;
  /** A rule's `paths`. */
  globs?: string[];
}

/** The instructions of one folder. */
export interface Memory {
  /** What every request carries, in order, each file once. */
  always: MemoryFile[];
  /** Rules that wait for a matching file. */
  conditional: MemoryFile[];
  /** The output style, for the main conversation only. */
  style?: { name: string; file: string; text: string };
  /** Problems found. */
  diagnostics: Diagnostic[];
  /** The subfolder files and rules that apply to a touched file, with their imports. */
  forFile(path: string): MemoryFile[];
}
