import type { Rule } from "./types.ts";

const TOOLS = ("Agent AskUserQuestion Bash Edit Glob Grep MultiEdit NotebookEdit PowerShell Read Skill Task " +
  "TodoWrite WebFetch WebSearch Write").split(" ");

/** Tools whose path rules Claude Code accepts and never consults, with the tool that covers each. */
const COVERED_BY = new Map([["Write", "Edit"], ["MultiEdit", "Edit"], ["NotebookEdit", "Edit"], ["Glob", "Read"], [
  "Grep",
  "Read",
]]);
/** Tools whose rules hold a command or a name. */
const TAKE_TEXT = ["Bash", "PowerShell", "Monitor", "Agent", "Skill", "SlashCommand"];
/** `field:value`, but no URL or drive. */
const NAMES_FIELD = /^\w{2,} *:(?!\/\/)/;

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

/** Why a well-formed rule can never match, and what to write in its place. */
export interface Flaw {
  cause: string;
  remedy: string;
}

/** The flaw of a rule wherever it stands, a hook's `if` included. */
export function patternFlaw({ tool, specifier }: Rule): Flaw | undefined {
  const spelled = respelledTool(tool);
  if (spelled) return { cause: "Tool names are case-sensitive.", remedy: `Write ${spelled}.` };
  if (specifier === undefined || NAMES_FIELD.test(specifier) || TAKE_TEXT.includes(tool)) return undefined;
  if (tool === "WebFetch") return { cause: "A WebFetch rule names a host.", remedy: "Write WebFetch(domain:host)." };
  if (tool !== "Read" && tool !== "Edit" && !COVERED_BY.has(tool)) {
    return {
      cause: `No tool named ${tool} takes a pattern.`,
      remedy: `Check the name, or write ${tool}(field:value).`,
    };
  }
  if (/^\$\{?[A-Z]/.test(specifier)) {
    return { cause: "Variables in a path are not expanded.", remedy: "Write ~/x at home, or /x in the project." };
  }
  if (/\{[^{}]*,/.test(specifier)) {
    return { cause: "Braces in a path are not expanded.", remedy: "Write one rule each." };
  }
}

/** The flaw of a permission rule. */
export function ruleFlaw(rule: Rule): Flaw | undefined {
  const { tool, specifier } = rule;
  const cover = COVERED_BY.get(tool);
  if (!cover || specifier === undefined || NAMES_FIELD.test(specifier)) return patternFlaw(rule);
  return { cause: `A ${tool} rule with a path is never consulted.`, remedy: `Write ${cover}(${specifier}).` };
}
