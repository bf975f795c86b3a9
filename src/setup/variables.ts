import { dirname } from "node:path";
import type { Env } from "../runtime/mod.ts";
import type { Plugin, Skill } from "./types.ts";
import { isString } from "./values.ts";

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

/**
 * Fills each `${name}` and `${name:-default}` of a server's entry from the first of `sources` that has it.
 *
 * @param unset Takes the names that have no value, whose tokens stay as written.
 */
export function fillFromEnv(text: string, sources: Env[], unset: Set<string>): string {
  return text.replace(/\$\{([\w.-]+)(?::-([^{}]*))?\}/g, (token, name: string, fallback?: string) => {
    const value = [...sources.map((source) => source[name]), fallback].find(isString);
    if (value === undefined) unset.add(name);
    return value ?? token;
  });
}

/** Fills each `${name}` in one pass, so a value is never scanned again. Unknown names stay as written. */
export function fillVariables(text: string, values: Readonly<Record<string, string>>): string {
  if (!text.includes("${")) return text;
  return text.replace(/\$\{([\w.-]+)\}/g, (token, name: string) => Object.hasOwn(values, name) ? values[name]! : token);
}
