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
  /**
   * What it is due to, when editing `file` is not the remedy: something that the `host` lacks, a folder or server that
   * waits for `trust`, the user's `machine` or own settings, or a fault in someone else's `plugin`.
   */
  dueTo?: "host" | "trust" | "machine" | "plugin";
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
