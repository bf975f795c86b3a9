import type { Rule } from "../setup/types.ts";
import type { Paths } from "./paths.ts";
import type { RuleSet } from "./rule_set.ts";
import { everyPart, type Line } from "./shell/line.ts";
import { disguisesOf } from "./shell/part.ts";
import type { Subject } from "./subject.ts";
import type { Access } from "./types.ts";

/** A rule that covers a call. */
export interface Finding {
  rule: Rule;
  /** The file through which it does. */
  path?: string;
}

/** Finds the rule that covers a path or anything that the path links to. */
export function findForPath(rules: RuleSet, access: Access, path: string, paths: Paths): Finding | undefined {
  for (const spelling of rules.specific(access).length ? paths.spellings(path) : []) {
    const rule = rules.forPath(access, spelling);
    if (rule) return { rule, path: spelling };
  }
}

/** Finds the rule that covers any command of a line. */
export function findForCommands(rules: RuleSet, line: Line): Finding | undefined {
  const rule = everyPart(line.parts).flatMap(disguisesOf).flatMap(rules.forCommand)[0] ??
    line.phrases.flatMap(rules.forCommand).find(({ specifier }) => /[|&;<>]/.test(specifier!));
  return rule && { rule };
}

/** The rules that could cover some shell line, given its commands and files. */
export function shellRules(rules: RuleSet): Rule[] {
  return (["Bash", "Read", "Edit"] as const).flatMap((tool) => rules.specific(tool).slice(0, 1));
}

function findForLine(rules: RuleSet, line: Line, paths: Paths): Finding | undefined {
  let finding = findForCommands(rules, line);
  for (const use of line.files) {
    if (finding || use.guessed || !rules.specific(use.access).length) continue;
    const matches = paths.expand(use);
    if (!matches) line.unreadable = true;
    for (const path of matches ?? []) finding ??= findForPath(rules, use.access, path, paths);
  }
  return finding;
}

/** Finds the deny or ask rule that covers a call or any part of it. */
export function findRestriction(rules: RuleSet, { call, file, line }: Subject, paths: Paths): Finding | undefined {
  const rule = rules.forCall(call);
  if (rule) return { rule };
  if (file) return findForPath(rules, file.access, file.path, paths);
  if (line && shellRules(rules).length) return findForLine(rules, line(), paths);
}
