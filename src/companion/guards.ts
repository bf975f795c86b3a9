import { describeDiagnostic } from "../report/mod.ts";
import type { Runtime } from "../runtime/ports.ts";
import { loadSetup, type Setup } from "../setup/mod.ts";

/** The rules and hooks of a folder, without the agents and skills that a consultation does not use. */
export const loadGuards = (runtime: Runtime, directory: string): Setup =>
  loadSetup(runtime, directory, { sources: [], claudePlugins: true });

/** Says why some of the user's deny rules or guards are not in force, if that is so. No file may then be sent. */
export function lostGuards(runtime: Runtime, directory: string): string | undefined {
  // The sandbox is about shell commands, and keeps no file from Read.
  const faults = loadGuards(runtime, directory).diagnostics
    .filter(({ unguarded, name }) => unguarded && name !== "sandbox");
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
