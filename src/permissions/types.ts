import type { PermissionMode, Rule } from "../setup/types.ts";

/** A tool call, with Claude Code's names for the tool and its input. */
export interface Call {
  /** `Bash`, `Read`, `mcp__server__tool`, or any other name. */
  tool: string;
  /** The tool's input. */
  input: Record<string, unknown>;
  /** Where a Bash line starts, when not in the project. */
  cwd?: string;
}

/** What the rules and the mode say about a call. */
export interface Decision {
  /** `none` leaves the call to the host's own policy. */
  effect: "deny" | "ask" | "allow" | "none";
  /** A sentence for the model or the user. */
  reason: string;
  /** The rules that decided. */
  rules: Rule[];
  /** Set on an `ask` or `deny` that only stands in for a missing approval, which a hook may give. */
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

/** The permission rules of one setup, ready to be asked. */
export interface Policy {
  /** Deny beats ask, which beats allow. An `allow` covers everything that the call runs and touches. */
  decide(call: Call, grants?: Grants): Decision;
  /** Whether a hook's `if` selects the call. In doubt, it does. */
  matches(rule: Rule, call: Call): boolean;
  /** Whether a Read deny covers the path, or what it links to. */
  hides(path: string): boolean;
  /** Whether the path leads into the project, an additional directory or a readable grant. */
  isWorkingPath(path: string, grants?: Grants): boolean;
  /** Whether every part of a Bash line only reads, and only from working paths. */
  isReadOnly(command: string, grants?: Grants): boolean;
}

/** What a call does to a file, by the name of the rules that govern it. */
export type Access = "Read" | "Edit";

/** A file or folder that a call touches. */
export interface FileUse {
  /** What it does there. */
  access: Access;
  /** An absolute path. It may hold `..`, whose meaning depends on links. */
  path: string;
  /** Set when the shell expands the path as a glob. */
  glob?: boolean;
  /** Set when the text may be no path at all, which is enough to withhold approval but not to refuse. */
  guessed?: boolean;
  /** Set when an allow rule for the command covers this edit too, as it does not for a redirect. */
  operand?: boolean;
  /** Set when it is deleted or moved away, with all that it holds. */
  removed?: boolean;
}

/** Rules that restrict match broadly, and rules that approve match narrowly. */
export type Leaning = "restrict" | "approve";
