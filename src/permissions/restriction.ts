import { namesTool } from "../claude/mod.ts";
import type { Rule } from "../setup/mod.ts";
import { type Footprint, footprintOf } from "./footprint.ts";
import type { ImpliedCalls } from "./foreign_input.ts";
import { compilePathRules } from "./path_rules.ts";
import type { Paths } from "./paths.ts";
import { createRuleSet, type RuleSet } from "./rule_set.ts";
import { everyPart, type Line } from "./shell/line.ts";
import { disguisesOf } from "./shell/part.ts";
import type { FileAccess, FileUse } from "./types.ts";

/** A deny or ask rule that covers a call. */
export interface Restriction {
  rule: Rule;
  /** The file that the rule matched, if it is a path rule. */
  path?: string;
  /** Set when the call hides what it does, so that the rule may or may not cover it. */
  unsure?: boolean;
}

const surely = (rule: Rule | undefined): Restriction | undefined => rule && { rule };
const perhaps = (rule: Rule | undefined): Restriction | undefined => rule && { rule, unsure: true };

/** Any rule for a command or a path, since a call that we cannot read could break it. */
function anyRule(rules: RuleSet): Rule | undefined {
  return rules.specific("Bash")[0] ?? rules.specific("Read")[0] ?? rules.specific("Edit")[0];
}

/** Finds the rule that covers a path or anything that the path links to. */
function findForPath(rules: RuleSet, access: FileAccess, path: string, paths: Paths): Restriction | undefined {
  for (const spelling of rules.specific(access).length ? paths.spellings(path) : []) {
    const rule = rules.forPath(access, spelling);
    if (rule) return { rule, path: spelling };
  }
}

/** Finds the Read rule that hides a path. */
export function findHiding(rules: RuleSet, path: string, paths: Paths): Restriction | undefined {
  return surely(rules.forTool("Read")) ?? findForPath(rules, "Read", path, paths);
}

/** Finds the rule that covers any command of a line. */
function findForCommands(rules: RuleSet, line: Line): Rule | undefined {
  return everyPart(line.parts).flatMap(disguisesOf).flatMap(rules.forCommand)[0] ??
    line.phrases.flatMap(rules.forCommand).find(({ specifier }) => /[|&;<>]/.test(specifier!));
}

/** Finds the rule that covers a command's use of one path: the one written, or a match of its glob. */
function findForUse(rules: RuleSet, use: FileUse, path: string, paths: Paths): Restriction | undefined {
  // `folder/*` leaves the folder itself open, so a command that descends is also checked against any name in it.
  const found = findForPath(rules, use.access, path, paths) ??
    (use.descends && paths.isFolder(path) ? findForPath(rules, use.access, `${path}/*`, paths) : undefined);
  return found && path !== use.path && use.skipsMatch?.(path, paths.isFolder(path)) ? undefined : found;
}

function findForLine(rules: RuleSet, line: Line, paths: Paths): Restriction | undefined {
  let found = surely(findForCommands(rules, line));
  let doubt = line.unparsed ? anyRule(rules) : line.unreadable ? rules.specific("Bash")[0] : undefined;
  for (const use of line.files) {
    if (found || use.guessed || !rules.specific(use.access).length) continue;
    const matches = paths.expand(use);
    if (!matches) doubt = rules.specific(use.access)[0];
    for (const path of matches ?? []) found ??= findForUse(rules, use, path, paths);
  }
  return found ?? perhaps(doubt);
}

/** Finds the rule whose specifier covers what a call runs or touches. */
function findBySpecifier(rules: RuleSet, footprint: Footprint, paths: Paths): Restriction | undefined {
  const { call, file, line, otherShell } = footprint;
  const rule = rules.forInput(call);
  if (rule) return { rule };
  if (file) return findForPath(rules, file.access, file.path, paths);
  if (!line || !anyRule(rules)) return undefined;
  return findForLine(rules, line(), paths) ?? (otherShell ? perhaps(anyRule(rules)) : undefined);
}

/** Finds the deny or ask rule that covers a call or any part of it. */
export function findRestriction(rules: RuleSet, footprint: Footprint, paths: Paths): Restriction | undefined {
  return surely(rules.forTool(footprint.call.tool)) ?? findBySpecifier(rules, footprint, paths);
}

/** Finds the rules that cover what a foreign tool may do. A value that only looks like a path needs a plain match. */
export function findImplied(rules: RuleSet, { calls, cutShort }: ImpliedCalls, paths: Paths): Restriction[] {
  const found = calls.flatMap(({ call, certain }) => {
    const restriction = (certain ? findRestriction : findBySpecifier)(rules, footprintOf(call, paths), paths);
    return restriction && (certain || !restriction.unsure) ? restriction : [];
  });
  return found.concat(perhaps(cutShort ? anyRule(rules) ?? rules.specific("WebFetch")[0] : undefined) ?? []);
}

/** Whether a hook's `if` selects a call. Unlike a permission rule, it covers only the tool that it names. */
export function matchesCondition(rule: Rule, { call, file, line, otherShell }: Footprint, paths: Paths): boolean {
  if (!namesTool(rule.tool, call.tool)) return false;
  const rules = createRuleSet([{ ...rule, tool: line ? "Bash" : call.tool }], "restrict", paths);
  if (rule.specifier === undefined || rules.forInput(call)) return true;
  // As in an allow rule, `src/**` means the top-level folder only.
  if (file) return paths.spellings(file.path).some(compilePathRules([rule], "approve", paths));
  if (!line) return false;
  const { unparsed, unreadable, substitutes } = line();
  // A variable could expand to the arguments that the rule names.
  const namesArguments = rule.specifier.replace(/[ :]\*$/, "").includes(" ");
  return otherShell || unparsed || unreadable || (substitutes && namesArguments) || !!findForCommands(rules, line());
}
