import type { Rule } from "./types.ts";

const TOOLS = ("Agent AskUserQuestion Bash Edit Glob Grep MultiEdit NotebookEdit PowerShell Read Skill Task " +
  "TodoWrite WebFetch WebSearch Write").split(" ");

/** Tools whose path rules Claude Code accepts and never consults, with the tool that covers each. */
const COVERED_BY = new Map([["Write", "Edit"], ["MultiEdit", "Edit"], ["NotebookEdit", "Edit"], ["Glob", "Read"]]);

/**
 * Reads the syntax of one permission rule, or gives `undefined` when it is malformed.
 *
 * @param base The folder at which a `/path` specifier starts.
 * @param file The file that holds the rule.
 */
export function parseRule(text: string, base: string, file: string): Rule | undefined {
  const [, name, inner] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!name || inner === "") return undefined;
  const rule: Rule = { text, tool: name === "Task" ? "Agent" : name, base, file };
  if (inner !== undefined && inner !== "*") rule.specifier = inner;
  return rule;
}

/** Claude Code's spelling of a tool name that was written in another letter case. */
export function respelledTool(name: string): string | undefined {
  return TOOLS.includes(name) ? undefined : TOOLS.find((tool) => tool.toLowerCase() === name.toLowerCase());
}

/** Why a well-formed rule of a settings file can never match, and what to write in its place. */
export function ruleFlaw({ tool, specifier }: Rule): { cause: string; remedy: string } | undefined {
  const spelled = respelledTool(tool);
  if (spelled) return { cause: "Tool names are case-sensitive.", remedy: `Write ${spelled}.` };
  const cover = COVERED_BY.get(tool);
  if (!cover || specifier === undefined || /^\w{2,}:/.test(specifier)) return undefined;
  return { cause: `Claude Code never consults a ${tool} rule with a path.`, remedy: `Write ${cover}(${specifier}).` };
}
