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
  /** Set when the rule only might cover a shell line that hides what it does. */
  unsure?: boolean;
}

/** Finds the rule that covers a path or anything that the path links to. */
function findForPath(rules: RuleSet, access: Access, path: string, paths: Paths): Finding | undefined {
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

/** Finds the Read rule that hides a path. */
export function findHiding(rules: RuleSet, path: string, paths: Paths): Finding | undefined {
  const rule = rules.forTool("Read");
  return rule ? { rule } : findForPath(rules, "Read", path, paths);
}

function findForLine(rules: RuleSet, read: () => Line, paths: Paths): Finding | undefined {
  const any = rules.specific("Bash")[0] ?? rules.specific("Read")[0] ?? rules.specific("Edit")[0];
  if (!any) return undefined;
  const line = read();
  let finding = findForCommands(rules, line);
  let doubt = line.unparsed ? any : line.unreadable ? rules.specific("Bash")[0] : undefined;
  for (const use of line.files) {
    if (finding || use.guessed || !rules.specific(use.access).length) continue;
    const matches = paths.expand(use);
    if (!matches) doubt = rules.specific(use.access)[0];
    for (const path of matches ?? []) finding ??= findForPath(rules, use.access, path, paths);
  }
  return finding ?? (doubt && { rule: doubt, unsure: true });
}

/** Finds the deny or ask rule that covers a call or any part of it. */
export function findRestriction(rules: RuleSet, { call, file, line }: Subject, paths: Paths): Finding | undefined {
  const rule = rules.forCall(call);
  if (rule) return { rule };
  return file ? findForPath(rules, file.access, file.path, paths) : line && findForLine(rules, line, paths);
}
