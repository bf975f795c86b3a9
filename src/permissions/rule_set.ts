import { namesTool } from "../claude/mod.ts";
import type { Rule } from "../setup/mod.ts";
import { compileCommandRules } from "./command_rules.ts";
import { compilePathRules } from "./path_rules.ts";
import type { Paths } from "./paths.ts";
import { matchesSpecifier } from "./specifiers.ts";
import type { Call, FileAccess, Leaning } from "./types.ts";

/** One list of rules, indexed by what they are asked about. */
export interface RuleSet {
  /** The rules with a specifier for a tool. */
  specific(tool: "Bash" | "WebFetch" | FileAccess): Rule[];
  /** The rule that names a tool with no specifier. */
  forTool(tool: string): Rule | undefined;
  /** The rule that covers a call by a specifier that is neither a command nor a path, such as a domain or a field. */
  forInput(call: Call): Rule | undefined;
  /** The rules that match one command. */
  forCommand(command: string): Rule[];
  /** The rule that covers a portable path. */
  forPath(access: FileAccess, path: string): Rule | undefined;
}

function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key)!;
}

/** Indexes rules. Nothing is compiled before it is needed. */
export function createRuleSet(rules: Rule[], leaning: Leaning, paths: Paths): RuleSet {
  // An allow rule may have a wildcard in its tool's name only after a server's full name, as in `mcp__server__*`.
  const usable = leaning === "restrict" ? rules : rules.filter(({ tool }) => /^(mcp__[^*]+__|[^*]*$)/.test(tool));
  const naming = remembering((tool: string) => usable.filter((rule) => namesTool(rule.tool, tool)));
  const specific = remembering((tool: string) => naming(tool).filter((rule) => rule.specifier !== undefined));
  const forTool = remembering((tool: string) => naming(tool).find((rule) => rule.specifier === undefined));
  // Of the many Bash rules, only those of the form `field:value` can be about anything but the command.
  const others = remembering((tool: string) =>
    specific(tool).filter(({ specifier }) => tool !== "Bash" || /^\w+ *:(?!\*$)/.test(specifier!))
  );
  const commands = remembering((tool: string) => compileCommandRules(specific(tool)));
  const files = remembering((access: FileAccess) => compilePathRules(specific(access), leaning, paths));
  return {
    specific,
    forTool,
    forInput: (call) => others(call.tool).find((rule) => matchesSpecifier(rule.specifier!, call, leaning)),
    forCommand: (command) => commands("Bash")(command),
    forPath: (access, path) => files(access)(path),
  };
}
