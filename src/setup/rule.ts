import { currentToolName, intendedTool, misnamedTool, respelledTool, type ToolRow, TOOLS } from "../claude/mod.ts";
import { slipFor } from "../text/start.ts";
import type { Rule } from "./types.ts";

/** The field in `field:value`. The colon of a URL or of a drive does not count. */
const FIELD = /^([A-Za-z_]\w+) *:(?!\/\/)/;

/**
 * Reads the syntax of one permission rule, or gives `undefined` when it is malformed.
 *
 * @param base The folder at which a `/path` specifier starts.
 * @param file The file that holds the rule.
 */
export function parseRule(text: string, base: string, file: string): Rule | undefined {
  const [, name, inner] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!name || inner === "") return undefined;
  const rule: Rule = { text, tool: currentToolName(name), base, file };
  if (inner !== undefined && inner !== "*") rule.specifier = inner;
  return rule;
}

/** Why a well-formed rule can never match, and what to write in its place. */
export interface Flaw {
  cause: string;
  remedy: string;
}

/** The flaw of a rule whose tool is none of Claude's. It may be a server's, or in lower case a host plugin's. */
function unknownToolFlaw({ tool, specifier }: Rule): Flaw | undefined {
  const intended = intendedTool(tool) ?? misnamedTool(tool);
  if (respelledTool(tool)) return { cause: "Tool names are case-sensitive.", remedy: `Write ${intended}.` };
  if (intended) return { cause: `No tool is named ${tool}.`, remedy: `Write ${intended}.` };
  if (/^mcp[^a-z*]/i.test(tool) && !/^mcp_[_*]/.test(tool)) {
    return { cause: `No tool is named ${tool}.`, remedy: "Write mcp__server or mcp__server__tool." };
  }
  if (/^[A-Z][^*]*$/.test(tool)) return { cause: `No built-in tool is named ${tool}.`, remedy: "Check the name." };
  if (specifier === undefined || FIELD.test(specifier)) return undefined;
  return takesNoPattern(tool);
}

function takesNoPattern(tool: string): Flaw {
  return { cause: `No tool named ${tool} takes a pattern.`, remedy: `Check the name, or write ${tool}(field:value).` };
}

/** The flaw of `Tool(field:value)` when the tool has no such field. */
function fieldFlaw({ tool, specifier }: Rule, field: string, row: ToolRow): Flaw | undefined {
  const fields = row.specifier === "domain" ? ["domain", ...row.fields] : row.fields;
  if (fields.includes(field)) return undefined;
  const intended = slipFor(field, fields);
  // A command or a name may hold a colon, as in `Bash(npm:*)` and `Skill(skills:pdf)`, so only a near miss is a flaw.
  const isText = row.specifier === "name" || row.specifier === "command";
  if (isText && (!intended || field === `${intended}s` || row.specifier === "command" && specifier!.endsWith(":*"))) {
    return undefined;
  }
  const remedy = intended ? `Write ${intended}.` : `Its fields are: ${fields.join(", ") || "none"}.`;
  return { cause: `${tool} has no field named ${field}.`, remedy };
}

function pathFlaw(path: string): Flaw | undefined {
  if (/^\$\{?[A-Z]/.test(path)) {
    return { cause: "Variables in a path are not expanded.", remedy: "Write ~/x at home, or /x in the project." };
  }
  if (/\{[^{}]*(,|\.\.)/.test(path)) {
    return { cause: "Braces in a path are not expanded.", remedy: "Write one rule each." };
  }
}

/** The flaw of a rule wherever it stands, a hook's `if` included. */
export function patternFlaw(rule: Rule): Flaw | undefined {
  const { tool, specifier } = rule;
  const row = TOOLS.get(tool);
  if (!row) return unknownToolFlaw(rule);
  if (specifier === undefined) return undefined;
  const field = FIELD.exec(specifier)?.[1];
  if (field) return fieldFlaw(rule, field, row);
  if (row.specifier === "domain") {
    return { cause: `A ${tool} rule names a host.`, remedy: `Write ${tool}(domain:host).` };
  }
  if (row.specifier === "path") return pathFlaw(specifier);
  return row.specifier ? undefined : takesNoPattern(tool);
}

/** The flaw of a permission rule. Of the path rules, Claude Code consults only those for Read and Edit. */
export function ruleFlaw(rule: Rule): Flaw | undefined {
  const { tool, specifier } = rule;
  const governedBy = TOOLS.get(tool)?.file?.access ?? tool;
  if (governedBy === tool || specifier === undefined || FIELD.test(specifier)) return patternFlaw(rule);
  return { cause: `A ${tool} rule with a path is never consulted.`, remedy: `Write ${governedBy}(${specifier}).` };
}
