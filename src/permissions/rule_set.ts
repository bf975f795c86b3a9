import type { Rule } from "../setup/types.ts";
import { compileCommandRules } from "./command_rules.ts";
import { compilePathRules } from "./path_rules.ts";
import type { Paths } from "./paths.ts";
import { matchesSpecifier } from "./specifiers.ts";
import { namesTool } from "./tool_name.ts";
import type { Access, Call, Leaning } from "./types.ts";

/** One list of rules, indexed by what they are asked about. */
export interface RuleSet {
  /** The rules with a specifier for a tool. */
  specific(tool: "Bash" | Access): Rule[];
  /** The rule that names a tool with no specifier. */
  forTool(tool: string): Rule | undefined;
  /** The rule that covers a call by its tool, or by a specifier that is neither a command nor a path. */
  forCall(call: Call): Rule | undefined;
  /** The rules that match one command. */
  forCommand(command: string): Rule[];
  /** The rule that covers a portable path. */
  forPath(access: Access, path: string): Rule | undefined;
}

function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key)!;
}

/** Indexes rules. Nothing is compiled before it is needed. */
export function createRuleSet(rules: Rule[], leaning: Leaning, paths: Paths): RuleSet {
  // A wildcard in a tool's name approves only within one named server.
  const usable = leaning === "restrict" ? rules : rules.filter(({ tool }) => /^(mcp__[^*]+__|[^*]*$)/.test(tool));
  const naming = remembering((tool: string) => usable.filter((rule) => namesTool(rule.tool, tool)));
  const specific = remembering((tool: string) => naming(tool).filter((rule) => rule.specifier !== undefined));
  const forTool = remembering((tool: string) => naming(tool).find((rule) => rule.specifier === undefined));
  const others = remembering((tool: string) =>
    specific(tool).filter(({ specifier }) => tool !== "Bash" || /^\w+ *:(?!\*$)/.test(specifier!))
  );
  const commands = remembering((tool: string) => compileCommandRules(specific(tool)));
  const files = remembering((access: Access) => compilePathRules(specific(access), leaning, paths));
  return {
    specific,
    forTool,
    forCall: (call) =>
      forTool(call.tool) ?? others(call.tool).find((rule) => matchesSpecifier(rule.specifier!, call, leaning)),
    forCommand: (command) => commands("Bash")(command),
    forPath: (access, path) => files(access)(path),
  };
}
