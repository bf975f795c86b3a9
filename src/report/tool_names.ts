/**
 * Checks the names of tools in matchers, rules and agents' tool lists.
 *
 * @module
 */
import { currentToolName, intendedTool, type Profile, respelledTool, serverOf, TOOLS } from "../claude/mod.ts";
import { type Agent, patternFlaw, type Rule, type Server } from "../setup/mod.ts";
import { doubt, dueTo, fault, lack } from "./diagnostic.ts";
import type { Explanation } from "./types.ts";

const either = (names: readonly string[]) => names.join(" or ");

/** Whether a name is that of one of Claude's tools which the host has no counterpart for. */
export const isAbsent = (name: string, { toolIds }: Profile): boolean => TOOLS.has(name) && !toolIds.has(name);

/** The host has none of these tools. */
export const lacksTools = (names: string[], profile: Profile): Explanation =>
  lack(`${profile.name} has no tool like ${either(names)}.`);

/** A caution when the host offers none of these tools until the user switches one on. */
export function checkOptional(names: string[], { name, optionalTools }: Profile): Explanation[] {
  if (!names.every((tool) => Object.hasOwn(optionalTools, tool))) return [];
  return names.map((tool) =>
    dueTo("machine", doubt(`${name} may have ${tool} switched off.`, `Set ${optionalTools[tool]} to switch it on.`))
  );
}

/** What is wrong with a name that is none of Claude's tools. */
export function checkUnknownTool(name: string, profile: Profile): Explanation | undefined {
  if (TOOLS.has(currentToolName(name)) || serverOf(name)) return undefined;
  const intended = intendedTool(name);
  if (intended) {
    return fault(`No tool is named ${name}${respelledTool(name) ? ": case matters" : ""}.`, `Write ${intended}.`);
  }
  const remedy = `Name one of ${[...profile.toolIds.keys()].join(", ")}.`;
  return (/^[a-z][\w-]*$/.test(name) ? doubt : fault)(`No built-in tool is named ${name}.`, remedy);
}

/** The same for a rule or a tool list, which may also name a whole server or hold `*`. */
function checkListedTool(name: string, profile: Profile): Explanation | undefined {
  return /^mcp__|\*/.test(name) ? undefined : checkUnknownTool(name, profile);
}

/** Why a rule matches no call. A pattern that its tool cannot take is reported on loading, and not here. */
export function checkRuleTool(rule: Rule, profile: Profile): Explanation | undefined {
  if (patternFlaw(rule) || isAbsent(rule.tool, profile)) return undefined;
  return checkListedTool(rule.tool, profile);
}

/** The entries of an agent's `disallowedTools` that take nothing away, although they were meant to. */
export function checkDisallowedTools({ disallowedTools }: Agent, profile: Profile): Explanation[] {
  return disallowedTools.flatMap((name) => checkListedTool(name, profile) ?? []).map((found) => (
    { ...found, cause: `Its disallowedTools misses a tool. ${found.cause}` }
  ));
}

/** A caution when all these tools are of MCP servers that the setup lacks. OpenCode's own config may have those. */
function checkServersOf(tools: string[], servers: Server[]): Explanation[] {
  const named = [...new Set(tools.map((name) => serverOf(`${name}__`)))];
  const lacking = named.filter((each): each is string =>
    !!each && !each.includes("*") && !servers.some(({ name }) => name === each)
  );
  if (lacking.length === 0 || lacking.length < named.length) return [];
  const cause = `It may get no tools: the setup has no MCP server named ${either(lacking)}.`;
  return [dueTo("machine", doubt(cause, "Add that server, unless OpenCode's own config has it."))];
}

/** What an agent goes without, of the tools that it lists. */
export function checkAgentTools({ tools = [] }: Agent, profile: Profile, servers: Server[]): Explanation[] {
  const unknown = tools.filter((name) => checkListedTool(name, profile)?.severity === "error");
  const absent = tools.filter((name) => isAbsent(name, profile));
  const usable = tools.filter((name) => !unknown.includes(name) && !absent.includes(name));
  if (tools.length > 0 && usable.length === 0) {
    const found = absent.length > 0 ? lacksTools(absent, profile) : checkListedTool(unknown[0]!, profile)!;
    return [{ ...found, cause: `It gets no tools. ${found.cause}` }];
  }
  // It has no retired tool in Claude Code either, and a wrong letter case is reported on loading.
  const missed = absent.filter((name) => !TOOLS.get(name)!.retired);
  const misspelt = unknown.filter((name) => intendedTool(name) && !respelledTool(name));
  return [
    ...checkServersOf(usable, servers),
    ...missed.length > 0
      ? [dueTo("host", doubt(lacksTools(missed, profile).cause, "It works with its other tools."))]
      : [],
    ...misspelt.map((name) => doubt(`No tool is named ${name}.`, `Write ${intendedTool(name)}.`)),
    ...checkOptional(usable, profile),
  ];
}
