import { join } from "node:path";
import type { Runtime } from "../../runtime/mod.ts";
import type { Places } from "../types.ts";
import { fieldsOf, isFields } from "../values.ts";

/** The file in which Claude Code keeps the rules that "always" answers have added. */
export function localSettingsFile({ platform }: Runtime, { project, checkout }: Places): string {
  return join(platform === "win32" ? project : checkout, ".claude", "settings.local.json");
}

/** The file's allow rules. Throws when it is not a settings file to which some could be added. */
function allowRulesIn(text: string): unknown[] {
  let settings: unknown;
  try {
    settings = JSON.parse(text);
  } catch {
    // The parser's message would quote the file, which may hold secrets.
    throw new Error("it is not valid JSON");
  }
  const { permissions = {} } = fieldsOf(settings);
  const { allow = [] } = fieldsOf(permissions);
  if (isFields(settings) && isFields(permissions) && Array.isArray(allow)) return allow;
  throw new Error('it has no place for an "allow" list');
}

/** Adds allow rules to a settings file in one atomic write, and leaves the rest of its text as it is. */
export async function saveAllowRules(runtime: Runtime, file: string, rules: string[]): Promise<void> {
  const { applyEdits, modify } = await import("jsonc-parser");
  const { fs } = runtime;
  // From here on nothing is awaited, so two answers cannot overwrite each other's rules.
  const before = fs.stat(file) ? fs.readText(file) : "";
  let text = before.trim() ? before : "{}\n";
  const known = allowRulesIn(text);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  for (const rule of rules.filter((rule) => !known.includes(rule))) {
    text = applyEdits(text, modify(text, ["permissions", "allow", -1], rule, { formattingOptions }));
  }
  if (text !== before) fs.writeText(file, text);
}
