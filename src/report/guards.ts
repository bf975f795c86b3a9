import type { Diagnostic } from "../setup/types.ts";
import { checkEvent } from "./hooks.ts";
import { isFaulty } from "./item.ts";
import { checkMatcher } from "./matchers.ts";
import type { Examined } from "./types.ts";
import { hookTrigger, printable } from "./words.ts";

/** A diagnostic as one line, for the screen and the log. */
export function describeDiagnostic({ file, line, name, cause, remedy }: Diagnostic): string {
  return printable(`${file}${line ? `:${line}` : ""}: ${name ? `${name}: ` : ""}${cause} ${remedy}`);
}

/** Every guard that is configured and yet not in force, which must be shown on screen. It does no I/O. */
export function inactiveGuards(examined: Examined): Diagnostic[] {
  const { setup, profile } = examined;
  const hooks = [setup, ...setup.agents, ...setup.skills].flatMap(({ hooks }) => hooks);
  return [
    ...setup.diagnostics.filter(({ unguarded }) => unguarded),
    ...hooks.flatMap((hook) =>
      [checkEvent(hook.event, profile) ?? [], checkMatcher(hook, examined)].flat().filter(isFaulty)
        .map(({ cause, remedy }): Diagnostic => (
          { severity: "error", kind: "hook", name: hookTrigger(hook), file: hook.file, cause, remedy, unguarded: true }
        ))
    ),
  ];
}
