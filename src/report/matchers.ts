import {
  CLAUDE_AGENTS,
  currentToolName,
  EVENTS,
  eventSupport,
  intendedTool,
  type Profile,
  serverOf,
  TOOLS,
} from "../claude/mod.ts";
import { type Matcher, matcherSelects, parseMatcher } from "../hooks/mod.ts";
import { type Hook, patternFlaw, type Rule } from "../setup/mod.ts";
import { doubt, fault, lack } from "./diagnostic.ts";
import { checkOptional, checkRuleTool, checkUnknownTool, isAbsent, lacksTools } from "./tool_names.ts";
import type { Examined, Explanation } from "./types.ts";

const selected = (matcher: Matcher, names: Iterable<string>) =>
  [...names].filter((name) => matcherSelects(matcher, { name }));

function checkToolList(names: string[], profile: Profile): Explanation[] {
  const found = names.flatMap((name) => {
    if (profile.toolAliases.includes(name)) return [];
    if (isAbsent(name, profile)) return { name, ...lacksTools([name], profile) };
    const isServer = name.startsWith("mcp__") && !serverOf(name);
    const flaw = isServer
      ? fault(`${name} is a server, not a tool.`, `Write ${name}__.*`)
      : checkUnknownTool(name, profile);
    return flaw ? { name, ...flaw } : [];
  });
  const firesOnOthers = found.length < names.length;
  return found.flatMap(({ name, ...flaw }): Explanation | [] => {
    if (!firesOnOthers) return flaw;
    // `Edit|MultiEdit` misses nothing, whereas `Edit|Wirte` misses every Write.
    if (flaw.dueTo === "host") return [];
    const intended = intendedTool(name);
    const misses = intended
      ? !isAbsent(intended, profile) && !matcherSelects(names, { name: intended })
      : name.startsWith("mcp__");
    return misses ? flaw : { ...flaw, severity: "warning" };
  });
}

function checkToolPattern(pattern: Matcher, written: string, { catalogue, profile }: Examined): Explanation[] {
  const tools = selected(pattern, TOOLS.keys());
  if (tools.some((name) => !isAbsent(name, profile)) || written.includes("__")) return [];
  if (selected(pattern, ["server", ...catalogue.servers.keys()].map((name) => `mcp__${name}__tool`)).length > 0) {
    return [];
  }
  if (tools.length > 0) return [lacksTools(tools, profile)];
  return [fault("Its matcher matches no built-in tool.", `Match one of ${[...profile.toolIds.keys()].join(", ")}.`)];
}

/** A permission rule is a common mistake for a matcher. `Bash(.*)` and `Task(Get|List)` are sound patterns, though. */
function checkRuleAsMatcher(matcher: Matcher, written: string): Explanation | undefined {
  const matches = selected(matcher, TOOLS.keys());
  const tool = written.match(/(?<=^|[|, ])\w+(?=\()/g)?.find((name) =>
    TOOLS.has(currentToolName(name)) &&
    !matches.some((match) => match.startsWith(name) || match === currentToolName(name))
  ) ?? /^mcp__[\w-]+__[\w-]+(?=\(\w+:[^|]*\)$)/.exec(written)?.[0];
  if (tool) return fault("Its matcher is a permission rule.", `Match ${tool}, and put the rule in the handler's "if".`);
}

/** The servers that a matcher names and that are not here. OpenCode's own config may yet have them. */
function checkServers(written: string, { catalogue, setup }: Examined): Explanation[] {
  const known = [...catalogue.servers.keys(), ...[...setup.servers, ...setup.waiting].map(({ name }) => name)];
  return written.split("|").flatMap((part) => /^[(^\s]*mcp__([\w-]+?)__/.exec(part)?.[1] ?? [])
    .filter((name) => !known.includes(name))
    .map((name) => doubt(`None of Claude's MCP servers here is named ${name}.`, "Check the name."));
}

function checkAgentMatcher(matcher: Matcher, { setup }: Examined): Explanation[] {
  const agents = [...CLAUDE_AGENTS.keys(), ...setup.agents.map(({ name }) => name)];
  if (selected(matcher, agents).length > 0) return [];
  // OpenCode's own agents are not known here, so this is only a doubt.
  return [doubt("Its matcher matches none of Claude's agents here.", "Check the agent's name.")];
}

/** Why a hook's `if` never holds for a call that its matcher selects. */
function checkCondition(condition: Rule, matcher: Matcher, { event }: Hook, profile: Profile): Explanation | undefined {
  if (!EVENTS[event].tool) return fault(`${event} is about no tool call, so "if" never holds.`, 'Remove the "if".');
  const { tool } = condition;
  const flaw = patternFlaw(condition);
  const found = flaw
    ? fault(flaw.cause, flaw.remedy)
    : isAbsent(tool, profile)
    ? lacksTools([tool], profile)
    : checkRuleTool(condition, profile);
  if (found?.severity === "error") return { ...found, cause: `Its "if" never holds. ${found.cause}` };
  const isOneTool = TOOLS.has(tool) || serverOf(tool) && !tool.includes("*");
  // Which tool one of the host's own names stands for is not known here.
  if (!isOneTool || matcherSelects(matcher, { name: tool, aliases: profile.toolAliases })) return undefined;
  return fault(`Its "if" never holds: it is about ${tool}, which its matcher leaves out.`, `Match ${tool} too.`);
}

/** Why a hook's matcher selects nothing, or less than it names. */
function checkMatcher(matcher: Matcher, { event, matcher: written = "" }: Hook, examined: Examined): Explanation[] {
  if (matcher === "any") return [];
  const { matchOn, tool, subjects } = EVENTS[event];
  const { profile } = examined;
  const mistake = tool && checkRuleAsMatcher(matcher, written);
  if (mistake) return [mistake];
  if (matcher === "invalid") {
    return [fault("Its matcher is not a valid regular expression.", "Write names, as in Edit|Write.")];
  }
  if (Array.isArray(matcher) && matcher.length === 0) {
    return [fault("Its matcher names nothing.", 'Write "*" to match everything.')];
  }
  if (tool) {
    const present = selected(matcher, profile.toolIds.keys());
    return [
      ...Array.isArray(matcher) ? checkToolList(matcher, profile) : checkToolPattern(matcher, written, examined),
      ...checkOptional(present, profile),
      ...checkServers(written, examined),
    ];
  }
  if (subjects && selected(matcher, subjects).length === 0) {
    return [lack(`Its matcher matches no ${matchOn} in ${profile.name}.`, `Only ${subjects.join(", ")} occur there.`)];
  }
  return matchOn === "agent_type" ? checkAgentMatcher(matcher, examined) : [];
}

/** A hook's matcher as the runner reads it. FileChanged's is no matcher, but a list of files to watch. */
export function matcherOf({ event, matcher }: Hook): Matcher {
  const { matchOn } = EVENTS[event];
  return matchOn && matchOn !== "file_path" ? parseMatcher(matcher) : "any";
}

/** Why a hook's event, matcher or `if` keeps it from firing, always or at times. It does no I/O. */
export function checkTrigger(hook: Hook, examined: Examined): Explanation[] {
  const support = eventSupport(examined.profile, hook.event);
  if (support?.level === "none") return [lack(`${hook.event} never fires. ${support.note}`)];
  const matcher = matcherOf(hook);
  const found = checkMatcher(matcher, hook, examined);
  if (!hook.condition || found.some(({ severity }) => severity === "error")) return found;
  return [checkCondition(hook.condition, matcher, hook, examined.profile) ?? [], found].flat();
}
