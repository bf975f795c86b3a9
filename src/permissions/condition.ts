import type { Rule } from "../setup/types.ts";
import { compilePathRules } from "./path_rules.ts";
import type { Paths } from "./paths.ts";
import { findForCommands } from "./restriction.ts";
import { createRuleSet } from "./rule_set.ts";
import type { Subject } from "./subject.ts";
import { namesTool } from "./tool_name.ts";

/** Whether a hook's `if` selects a call. Unlike a permission rule, it covers only the tool that it names. */
export function matchesCondition(rule: Rule, { call, file, line }: Subject, paths: Paths): boolean {
  if (!namesTool(rule.tool, call.tool)) return false;
  const rules = createRuleSet([rule], "restrict", paths);
  if (rules.forCall(call)) return true;
  // As in an allow rule, `src/**` means the top-level folder only.
  if (file) return paths.spellings(file.path).some(compilePathRules([rule], "approve", paths));
  if (!line) return false;
  const { unparsed, unreadable, substitutes } = line();
  const namesArguments = rule.specifier!.replace(/[ :]\*$/, "").includes(" ");
  return unparsed || unreadable || (substitutes && namesArguments) || !!findForCommands(rules, line());
}
