import { serverOf } from "../catalogue/catalogue.ts";
import { currentToolName, eventRow, type Profile, TOOLS } from "../claude/mod.ts";
import { matcherSelects, parseMatcher } from "../hooks/select.ts";
import { parseRule, patternFlaw, respelledTool } from "../setup/rule.ts";
import type { Hook, Rule } from "../setup/types.ts";
import { finding } from "./item.ts";
import type { Examined, Finding } from "./types.ts";

const presentTools = ({ toolIds }: Profile) => [...toolIds.keys()];
const absentTools = ({ toolIds }: Profile) => [...TOOLS.keys()].filter((name) => !toolIds.has(name));

const NO_TOOL = finding("off", "OpenCode has no such tool, so there is nothing to decide.", "Keep it for Claude Code.");

const absent = (tools: string[]) =>
  finding("skipped", `OpenCode has no tool like ${tools.join(" or ")}.`, "Use it in Claude Code.");

/** What is wrong with one name in a list of tools. */
function checkTool(name: string, profile: Profile): Finding | undefined {
  if (profile.toolIds.has(currentToolName(name)) || profile.toolAliases.includes(name) || serverOf(name)) {
    return undefined;
  }
  if (TOOLS.has(name)) return absent([name]);
  if (name.startsWith("mcp__")) return finding("fails", `${name} is a server, not a tool.`, `Write ${name}__.*`);
  const spelled = respelledTool(name);
  if (spelled) return finding("fails", `No tool is named ${name}: case matters.`, `Write ${spelled}.`);
  // The tools of OpenCode's plugins keep their ids, which are in lower case.
  const status = /^[a-z][\w-]*$/.test(name) ? "differs" : "fails";
  return finding(status, `No built-in tool is named ${name}.`, `Name one of ${presentTools(profile).join(", ")}.`);
}

/** Why a rule's tool is never called. A wrong letter case, or a pattern that it cannot take, is reported on loading. */
export function checkRuleTool(rule: Rule, profile: Profile): Finding | undefined {
  const { tool } = rule;
  if (absentTools(profile).includes(tool)) return NO_TOOL;
  if (TOOLS.has(tool) || /^mcp__|\*/.test(tool) || patternFlaw(rule)) return undefined;
  return finding("differs", `No built-in tool is named ${tool}.`, "Check the name.");
}

function checkToolList(names: string[], profile: Profile): Finding[] {
  const faults = names.flatMap((name) => checkTool(name, profile) ?? []);
  if (faults.length === names.length) return faults;
  // The hook still fires, and `Edit|MultiEdit` misses nothing.
  return faults.filter(({ status }) => status !== "skipped").map((fault) => ({ ...fault, status: "differs" }));
}

function checkToolPattern(
  pattern: Pick<RegExp, "test">,
  { matcher = "" }: Hook,
  { catalogue, profile }: Examined,
): Finding[] {
  if (presentTools(profile).some((name) => matcherSelects(pattern, { name })) || matcher.includes("__")) return [];
  const lacking = absentTools(profile).filter((name) => pattern.test(name));
  if (lacking.length > 0) return [absent(lacking)];
  if (["server", ...catalogue.servers.keys()].some((name) => pattern.test(`mcp__${name}__tool`))) return [];
  return [
    finding("fails", "Its matcher matches no built-in tool.", `Match one of ${presentTools(profile).join(", ")}.`),
  ];
}

/** A permission rule is a common mistake for a matcher. As a regular expression, `Bash(.*)` does match. */
function checkRuleAsMatcher({ matcher = "", file }: Hook): Finding | undefined {
  const { tool = "" } = parseRule(matcher, "", file) ?? {};
  if (!TOOLS.has(tool) || matcherSelects(parseMatcher(matcher), { name: tool })) return undefined;
  return finding(
    "fails",
    "Its matcher is a permission rule.",
    `Match ${tool}, and put the rule in the handler's "if".`,
  );
}

/** The servers that a matcher names and that are not here. OpenCode's own config may yet have them. */
function checkServers({ matcher = "" }: Hook, { catalogue, setup }: Examined): Finding[] {
  const known = [...catalogue.servers.keys(), ...[...setup.servers, ...setup.waiting].map(({ name }) => name)];
  return matcher.split("|").flatMap((part) => /^[(^\s]*mcp__([\w-]+?)__/.exec(part)?.[1] ?? [])
    .filter((name) => !known.includes(name))
    .map((name) => finding("differs", `None of Claude's MCP servers here is named ${name}.`, "Check the name."));
}

/** Why a hook's matcher or `if` selects nothing, or less than it names. */
export function checkMatcher(hook: Hook, examined: Examined): Finding[] {
  const { matchOn, tool } = eventRow(hook.event) ?? {};
  if (hook.condition && !tool) {
    return [finding("fails", `${hook.event} is about no tool call, so "if" never holds.`, 'Remove the "if".')];
  }
  const flaw = hook.condition && patternFlaw(hook.condition);
  if (flaw) return [finding("fails", `Its "if" never holds. ${flaw.cause}`, flaw.remedy)];
  // FileChanged's matcher is a list of files.
  const matcher = matchOn && matchOn !== "file_path" ? parseMatcher(hook.matcher) : "any";
  if (matcher === "any") return [];
  const mistake = tool && checkRuleAsMatcher(hook);
  if (mistake) return [mistake];
  if (matcher === "invalid") {
    return [finding("fails", "Its matcher is not a valid regular expression.", "Write names, as in Edit|Write.")];
  }
  if (tool) {
    const faults = Array.isArray(matcher)
      ? checkToolList(matcher, examined.profile)
      : checkToolPattern(matcher, hook, examined);
    return [...faults, ...checkServers(hook, examined)];
  }

  const subjects = eventRow(hook.event)?.subjects;
  if (subjects && !subjects.some((name) => matcherSelects(matcher, { name }))) {
    return [finding("skipped", `Its matcher matches no ${matchOn} in OpenCode.`, `Match ${subjects.join(", ")}.`)];
  }
  if (matchOn !== "agent_type") return [];
  const agents = ["general-purpose", "Explore", ...examined.setup.agents.map(({ name }) => name)];
  if (agents.some((name) => matcherSelects(matcher, { name }))) return [];
  return [finding("differs", "Its matcher matches none of Claude's agents here.", "Check the agent's name.")];
}
