import { dirname } from "node:path";
import type { Plugin, Skill } from "./types.ts";

/** The values of a plugin's `${...}` tokens, by name. */
export function pluginVariables(plugin: Plugin | undefined): Record<string, string> {
  if (!plugin) return {};
  const values: Record<string, string> = { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data };
  for (const [key, value] of Object.entries(plugin.options)) values[`user_config.${key}`] = value;
  return values;
}

/** The values of the tokens that name folders in a skill or a command. */
export function pathVariables({ kind, file }: Skill, project: string): Record<string, string> {
  return { CLAUDE_PROJECT_DIR: project, ...kind === "skill" && { CLAUDE_SKILL_DIR: dirname(file) } };
}

/** Fills each `${name}` in one pass, so a value is never scanned again. Unknown names stay as written. */
export function fillVariables(text: string, values: Readonly<Record<string, string>>): string {
  if (!text.includes("${")) return text;
  return text.replace(/\$\{([\w.-]+)\}/g, (token, name: string) => Object.hasOwn(values, name) ? values[name]! : token);
}
