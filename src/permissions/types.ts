import type { PermissionMode, Rule } from "../setup/mod.ts";

/** A tool call, with Claude Code's names for the tool and its input. */
export interface Call {
  /** `Bash`, `Read`, `mcp__server__tool`, or any other name. */
  tool: string;
  /** The tool's input. */
  input: Record<string, unknown>;
  /** Where a Bash line starts, when not in the project. */
  cwd?: string;
  /** `other` when a Bash line will be run by a shell that the rules cannot read, such as PowerShell or cmd. */
  shell?: "posix" | "other";
  /** Set for a tool that is neither Claude's nor an MCP server's. The paths, commands and URLs in its input are judged. */
  foreign?: true;
}

/** What the rules and the mode say about a call. */
export interface Decision {
  /** `none` leaves the call to the host's own policy. */
  effect: "deny" | "ask" | "allow" | "none";
  /** A sentence for the model or the user. */
  reason: string;
  /** The rules that decided. */
  rules: Rule[];
  /** Set when the only reason to ask or deny is that nothing approves the call. A hook's approval then lifts it. */
  byMode?: boolean;
}

/** What holds for one session or turn, on top of the settings. */
export interface Grants {
  /** Further allow rules. */
  allow?: Rule[];
  /** Further deny rules. */
  deny?: Rule[];
  /** Folders that may be read, such as a loaded skill's. */
  readable?: string[];
  /** Overrides `defaultMode`. */
  mode?: PermissionMode;
}

/** What answering "Allow always" to a call should change. */
export type Suggestion =
  /** Allow rules to add: `saved` go into the local settings, and `forSession`, which open paths, are not kept. */
  | { kind: "rules"; saved: string[]; forSession: string[] }
  /** `acceptEdits` mode for the rest of the session. */
  | { kind: "acceptEdits" }
  /** No rule would help, or none is needed. */
  | { kind: "none" };

/** The permission rules of one setup, ready to be asked. */
export interface Policy {
  /** Deny beats ask, which beats allow. An `allow` covers everything that the call runs and touches. */
  decide(call: Call, grants?: Grants): Decision;
  /** The narrowest change after which `decide` allows the call. */
  suggest(call: Call, grants?: Grants): Suggestion;
  /** Each simple command that a call runs, and each path that it names. */
  reachOf(call: Call): { commands: string[]; paths: string[] };
  /** Whether a hook's `if` selects the call. In doubt, it does. */
  matches(rule: Rule, call: Call): boolean;
  /** Whether the path, or what it links to, is under a Read deny or outside the folders that reads are confined to. */
  hides(path: string, grants?: Grants): boolean;
  /** Whether the path leads into the project, an additional directory or a readable grant. */
  isWorkingPath(path: string, grants?: Grants): boolean;
  /** Whether every part of a Bash line only reads, and only from working paths. */
  isReadOnly(command: string, grants?: Grants, shell?: Call["shell"]): boolean;
}

/** What a call does to a file, by the name of the rules that govern it. */
export type FileAccess = "Read" | "Edit";

/** A file or folder that a call touches. */
export interface FileUse {
  /** What it does there. */
  access: FileAccess;
  /** An absolute path. It may hold `..`, whose meaning depends on links. */
  path: string;
  /** Set when the shell expands the path as a glob. */
  glob?: boolean;
  /** Set when the argument may be no path, or nothing in the file is read. It can withhold approval, but never refuses. */
  guessed?: boolean;
  /** Set when it is a command's argument, which an allow rule for the command covers. A redirect's target is not. */
  operand?: boolean;
  /** Set when it is deleted or moved away, with all that it holds. */
  removed?: boolean;
  /** Set when Claude Code does not look at this argument, so an allow rule for the command covers it anywhere. */
  incidental?: boolean;
  /** Set when the command reads everything in a folder that it is given. */
  descends?: boolean;
  /** Whether the command reads nothing in a file or folder that the glob matched, as `cat *` does in a folder. */
  skipsMatch?: (path: string, isFolder: boolean) => boolean;
}

/** Which way to err: deny and ask rules (`restrict`) match broadly, and allow rules (`approve`) narrowly. */
export type Leaning = "restrict" | "approve";
