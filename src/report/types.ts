import type { Loaded } from "../catalogue/mod.ts";
import type { Profile } from "../claude/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import type { Diagnostic, ItemKind, Memory, Setup } from "../setup/mod.ts";

/**
 * How an item fares, the worst first. `fails` is a fault in the setup, `skipped` is something that this OpenCode lacks,
 * and `waits` is held back for trust. `off` is left out as Claude Code would leave it out.
 */
export const STATUSES = ["fails", "skipped", "waits", "differs", "off", "works"] as const;

/** One of {@linkcode STATUSES}. */
export type Status = typeof STATUSES[number];

/** A {@linkcode Diagnostic} without the fields that say which item it is about. */
export type Explanation = Omit<Diagnostic, "kind" | "name" | "file" | "line">;

/** One thing that was found. It holds no secret. */
export interface Item {
  /** `bridge` is the installation itself. */
  kind: ItemKind | "bridge";
  name: string;
  /** What OpenCode calls it, where it has a name there. */
  nameInOpenCode?: string;
  file?: string;
  line?: number;
  /** That of its worst diagnostic. */
  status: Status;
  /** The worst first. */
  diagnostics: Explanation[];
}

/** What a setup adds to each request of a main conversation. */
export interface Weight {
  /** The heaviest first. */
  sources: { source: string; characters: number }[];
  /** The MCP servers that no session has started here yet. */
  unweighed: string[];
}

/** Everything that `doctor` says. */
export interface Report {
  /** The bridge's version. */
  version: string;
  /** OpenCode's version, or only its major number. */
  opencode: string;
  project: string;
  /** Who vouches for the folder. */
  trustedBy?: Setup["trustedBy"];
  /** What happens to a call that no rule matches. */
  unmatched: string;
  /** What the setup adds to each request. */
  weight: Weight;
  /** The worst first. */
  items: Item[];
}

/** What a report is made from. */
export interface Examined extends Loaded {
  runtime: Runtime;
  /** What the host can do. */
  profile: Profile;
  /** The memory files. Absent when they are switched off. */
  memory?: Memory;
}
