import type { Effort } from "../../claude/mod.ts";
import type { Hook, Permissions } from "./guards.ts";
import type { Agent, LanguageServer, Server, Skill } from "./items.ts";
import type { Diagnostic, ItemKind, Plugin } from "./origin.ts";

/** Something that the repository supplies and that is held back until the user agrees. */
export interface Waiting {
  /** What kind of thing it is. */
  kind: ItemKind;
  /** Its name. For a server, the key in its file, which is what an approval records. */
  name: string;
  /** The file that defines it. */
  file: string;
  /** What it would run or loosen, a line for each thing. Variables are unexpanded, and secrets in `env` and headers left out. */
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

/** The command whose output stands at the bottom of the terminal UI. */
export interface StatusLine {
  /** The file that sets it. */
  file: string;
  /** A line of shell. */
  command: string;
  /** Columns of space before each line. */
  padding: number;
  /** Seconds between runs while nothing changes. Absent means no such runs. */
  refreshInterval?: number;
}

/** The merged settings that are not items of their own. */
export interface Settings {
  /** Variables for every child process. */
  env: Record<string, string>;
  /** The agent that runs the main conversation. */
  agent?: string;
  /** When MCP tools wait for a search. `heavy` means once they would fill that share of the context window. */
  toolSearch: { when: "never" | "always" | "many" } | { when: "heavy"; share: number };
  /** How long the model's list of skills may be. */
  skillListing: {
    /** A budget that overrides `share`. */
    characters?: number;
    /** The budget as a share of the context window. */
    share: number;
    /** The most characters of one description. */
    descriptionLength: number;
    /** How often each skill has been used in Claude Code. */
    uses: Map<string, number>;
  };
  /** The status line, unless it is switched off. */
  statusLine?: StatusLine;
  /** The chosen output style. */
  outputStyle?: string;
  /** The organisation's instructions from its `claudeMd` setting. */
  claudeMd?: { file: string; text: string };
  /** Set by `CLAUDE_CODE_DISABLE_CLAUDE_MDS`: no CLAUDE.md, rule or auto memory is loaded. */
  disableMemoryFiles?: boolean;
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
  /** A header of an http hook gets a variable only when this list names it too. Absent means no such limit. */
  httpHookAllowedEnvVars?: string[];
  /** The aliases and ids of the models that may be chosen. Absent means any. */
  availableModels?: string[];
  /** How hard models think where nothing else says. */
  effortLevel?: Effort;
}

/** A file whose change alters hooks, rules, `env` or trust. */
export interface WatchedFile {
  /** It may not exist. */
  file: string;
  /** The `source` of the ConfigChange event. Absent for a file that is not Claude's settings. */
  source?: "user_settings" | "project_settings" | "local_settings" | "policy_settings";
  /** Set when this settings file was dropped as invalid. */
  invalid?: true;
}

/** What a running session brings to a load. */
export interface Running {
  /** Folders below the start folder whose own skills have come into play. */
  subfolders?: string[];
  /**
   * The text in force of each settings file, or `undefined` for an absent one. A file that is listed is not read from
   * disk. Any other is read and then listed, unless it cannot be read.
   */
  settingsTexts?: Map<string, string | undefined>;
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
  /** The files and folders whose modification times tell of a new or edited item. Some may not exist. */
  itemPaths: string[];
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
