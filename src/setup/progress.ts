import type { Reader } from "./files.ts";
import type { Trust } from "./trust.ts";
import type { Hook, Origin, Places, Plugin, Scope, Waiting, WatchedFile } from "./types.ts";

/** One load in progress: what every part reads, and the lists that every part adds to. */
export interface Loading extends Reader {
  /** Where it reads. */
  places: Places;
  /** How far the folder is trusted. */
  trust: Trust;
  /** What has been held back. */
  waiting: Waiting[];
  /** The files that matter mid-session. */
  watched: WatchedFile[];
  /** The paths of items. */
  visited: string[];
  /** The text in force of each settings file. */
  settingsTexts: Map<string, string | undefined>;
  /** Whether the user's switches leave a hook on. */
  isOn(hook: Hook): boolean;
}

/** Whoever supplies a file or a folder of items. */
export interface Supplier {
  /** Which kind of supplier it is. */
  scope: Scope;
  /** Whether what it supplies may execute or loosen. */
  trusted: boolean;
  /** The plugin, or the entry of `sources`. */
  plugin?: Plugin;
  /** The `namespace` of that entry. */
  namespace?: string;
}

/** The origin of one of a supplier's files. */
export function originOf({ scope, plugin }: Supplier, file: string): Origin {
  return { scope, file, plugin };
}
