import { join } from "node:path";
import type { Runtime } from "../../runtime/mod.ts";
import type { Places } from "../types.ts";
import { fieldsOf, isFields } from "../values.ts";

const BOM = "\uFEFF";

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

/** A file's text, and the byte order mark that reading drops. Throws when writing it back would damage something. */
function readToRewrite({ fs }: Runtime, file: string): { mark: string; text: string } {
  const info = fs.stat(file);
  if (!info && fs.readLink(file)) throw new Error("it is a link that leads nowhere");
  const text = info ? fs.readText(file) : "";
  if (text.includes("\uFFFD")) throw new Error("it is not UTF-8");
  return { mark: info?.size === new TextEncoder().encode(BOM + text).length ? BOM : "", text };
}

/** Adds allow rules to a settings file in one atomic write, and leaves the rest of its text as it is. */
export async function saveAllowRules(runtime: Runtime, file: string, rules: string[]): Promise<void> {
  const { applyEdits, modify } = await import("jsonc-parser");
  // From here on nothing is awaited, so two answers cannot overwrite each other's rules.
  const { mark, text: before } = readToRewrite(runtime, file);
  let text = before.trim() ? before : "{}\n";
  const known = allowRulesIn(text);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  for (const rule of rules.filter((rule) => !known.includes(rule))) {
    text = applyEdits(text, modify(text, ["permissions", "allow", -1], rule, { formattingOptions }));
  }
  // Of two keys with one name, the library edits the first and a reader takes the last.
  const inForce = allowRulesIn(text);
  if (!rules.every((rule) => inForce.includes(rule))) throw new Error('it has "permissions" or "allow" twice');
  if (text !== before) runtime.fs.writeText(file, mark + text);
}
