import { type Reader, report } from "../files.ts";
import type { StatusLine } from "../types.ts";
import { fieldsOf, isString } from "../values.ts";
import { areHooksOff } from "./hook_switches.ts";
import type { SettingsFile } from "./scopes.ts";

const atLeast = (least: number, value: unknown) => typeof value === "number" ? Math.max(least, value) : undefined;

/** The `statusLine` of the highest rank. The settings that switch hooks off do the same to it. */
export function readStatusLine(reader: Reader, files: SettingsFile[]): StatusLine | undefined {
  const chosen = files.findLast(({ values }) => values.statusLine);
  if (!chosen) return undefined;
  const { file, scope, values } = chosen;
  const subject = { kind: "settings", name: "statusLine", file } as const;
  const { type, command, padding, refreshInterval } = fieldsOf(values.statusLine);
  if (type !== "command" || !isString(command) || !command.trim()) {
    const remedy = 'Write it as { "type": "command", "command": "…" }.';
    return report(reader, "error", subject, '"statusLine" names no command.', remedy);
  }
  if (areHooksOff(files, scope === "managed")) {
    const cause = "It is switched off by disableAllHooks or allowManagedHooksOnly.";
    return report(reader, "info", subject, cause, "Remove that setting to show it.");
  }
  return { file, command, padding: atLeast(0, padding) ?? 0, refreshInterval: atLeast(1, refreshInterval) };
}
