import { describeDiagnostic } from "../report/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import { type Diagnostic, loadSetup, type Setup, type SetupOptions } from "../setup/mod.ts";

/** Loads rules and hooks, without the folder's agents and skills, which a consultation does not use. */
export const GUARDS_ONLY: SetupOptions = { sources: [], claudePlugins: true };

/** The rules and hooks of a folder. */
export const loadGuards = (runtime: Runtime, directory: string): Setup => loadSetup(runtime, directory, GUARDS_ONLY);

/** The settings through which Claude Code gets further rules, which the bridge does not read. */
const SOURCES_OF_RULES = ["policyHelper", "wslInheritsWindowsSettings"];

/**
 * Whether a problem costs a guard that could have kept a file from a model. A consultation uses none of Claude's agents
 * and skills. What OpenCode lacks, such as the sandbox, has no say over Read, unless it brings in further rules.
 */
function mayHaveKeptFiles({ unguarded, kind, dueTo, name = "" }: Diagnostic): boolean {
  if (!unguarded || kind === "agent" || kind === "skill" || kind === "command") return false;
  return dueTo !== "host" || SOURCES_OF_RULES.includes(name);
}

/** Says why some of the user's deny rules or guards are not in force, if that is so. No file may then be sent. */
export function whyUnguarded(runtime: Runtime, directory: string): string | undefined {
  const faults = loadGuards(runtime, directory).diagnostics.filter(mayHaveKeptFiles);
  if (faults.length === 0) return undefined;
  return `some of your Claude Code rules or hooks are not in force. ${faults.map(describeDiagnostic).join(" ")}`;
}

/**
 * A text that changes with the deny rules, ask rules and hooks. The plugin notices such an edit by itself, but a moment
 * later, and a call that follows the edit at once must not run under the old ones.
 */
export function guardFingerprint(runtime: Runtime, directory: string): string {
  const { permissions: { deny, ask }, hooks } = loadGuards(runtime, directory);
  return JSON.stringify([deny, ask, hooks]);
}
