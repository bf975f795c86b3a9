import { eventRow, type HookEvent, type Support } from "./events.ts";

/** How much of Claude Code a host has. Code asks this what a host can do, never which version it is. */
export interface Profile {
  /** What to call the host in a message, such as `OpenCode 2`. */
  name: string;
  /** The host's id for each of Claude's tools that can be called there, by Claude's name. */
  toolIds: ReadonlyMap<string, string>;
  /** Those of them that are off by default, each with what switches it on. */
  optionalTools: Readonly<Record<string, string>>;
  /** The host's own names for its tools, which a plain matcher also answers to. */
  toolAliases: readonly string[];
  /** The events that fare otherwise in this host than their row says. */
  events: Partial<Record<HookEvent, Support>>;
  /** Whether it takes new agents, commands and servers while it runs. */
  takesNewItems: boolean;
  /** The files that it gives its model by itself: from the start folder, and from the folders of each file read. */
  instructionFiles: readonly string[];
  /** Whether it runs language servers. */
  runsLanguageServers: boolean;
  /** The front matter fields of a command that it has no place for. */
  ignoredCommandFields: readonly string[];
}

/** How an event fares in a host. Gives `undefined` for a name that is no event. */
export function eventSupport(profile: Profile, event: string): Support | undefined {
  return eventRow(event) && (profile.events[event as HookEvent] ?? eventRow(event)?.support);
}
