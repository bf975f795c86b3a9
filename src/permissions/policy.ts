import type { Runtime } from "../runtime/ports.ts";
import type { Permissions, Places, Rule } from "../setup/types.ts";
import { type Approver, findApproval } from "./approval.ts";
import { matchesCondition } from "./condition.ts";
import { askByMode, needsApproval, refuseByPlan, withoutQuestion } from "./modes.ts";
import { createPaths } from "./paths.ts";
import { findForPath, type Finding, findRestriction, shellRules } from "./restriction.ts";
import { createRuleSet, type RuleSet } from "./rule_set.ts";
import { type Subject, subjectOf } from "./subject.ts";
import type { Access, Decision, Grants, Leaning, Policy } from "./types.ts";

function undecided(): Decision {
  return { effect: "none", reason: "No permission rule decides this call.", rules: [] };
}

function restricted(effect: "deny" | "ask", finding: Finding | undefined): Decision | undefined {
  if (!finding) return undefined;
  const { rule, path } = finding;
  const verb = effect === "deny" ? "denies" : "requires approval for";
  const what = path ? `access to ${path}` : "this call";
  return { effect, reason: `The permission rule ${rule.text} in ${rule.file} ${verb} ${what}.`, rules: [rule] };
}

/** A line that hides what it runs is asked about, if it could be hiding something that a rule restricts. */
function doubted({ line }: Subject, sets: RuleSet[]): Decision | undefined {
  const [rule] = line ? sets.flatMap(shellRules) : [];
  if (!rule || !(line!().unparsed || line!().unreadable)) return undefined;
  const reason = `This command needs approval, because it cannot be checked against rules such as ${rule.text}.`;
  return { effect: "ask", reason, rules: [] };
}

/** Prepares the rules of a setup. It does no I/O until a decision depends on a path. */
export function createPolicy(
  runtime: Pick<Runtime, "fs" | "platform">,
  permissions: Permissions,
  places: Places,
): Policy {
  const paths = createPaths(runtime, places);
  const index = (rules: Rule[] | undefined, leaning: Leaning) =>
    rules?.length ? [createRuleSet(rules, leaning, paths)] : [];
  const denies = index(permissions.deny, "restrict");
  const asks = index(permissions.ask, "restrict");
  const allows = index(permissions.allow, "approve");

  function isWorking(access: Access, path: string, grants: Grants = {}): boolean {
    const readable = access === "Read" && grants.readable || [];
    const real = paths.follow(path);
    return [places.project, ...permissions.additionalDirectories, ...readable]
      .some((folder) => paths.contains(paths.follow(folder), real));
  }

  function approver(sets: RuleSet[], acceptsEdits: boolean, grants?: Grants): Approver {
    return { paths, sets, acceptsEdits, isWorking: (access, path) => isWorking(access, path, grants) };
  }

  function restriction(sets: RuleSet[], subject: Subject): Finding | undefined {
    return sets.map((rules) => findRestriction(rules, subject, paths)).find(Boolean);
  }

  function hiding(sets: RuleSet[], path: string): Finding | undefined {
    return sets.map((rules) => findForPath(rules, "Read", path, paths)).find(Boolean);
  }

  function approved(subject: Subject, grants: Grants): Decision {
    const { mode } = grants;
    const sets = [...allows, ...index(grants.allow, "approve")];
    if (!mode && !sets.length) return undecided();
    const approval = findApproval(subject, approver(sets, mode === "acceptEdits", grants));
    if (!approval && mode && needsApproval(subject)) return askByMode(subject, mode);
    if (!approval?.length) return undecided();
    const rules = [...new Set(approval.filter((item) => item !== "acceptEdits"))];
    const reason = `Allowed by ${rules.map((rule) => rule.text).join(" and ") || "acceptEdits mode"}.`;
    return { effect: "allow", reason, rules };
  }

  return {
    decide(call, grants = {}) {
      const mode = grants.mode ?? permissions.defaultMode;
      const subject = subjectOf(call, paths);
      const refusing = [...denies, ...index(grants.deny, "restrict")];
      const { file } = subject;
      const decision = restricted("deny", restriction(refusing, subject)) ??
        // What may not be read may not be edited either.
        restricted("deny", file?.access === "Edit" ? hiding(refusing, file.path) : undefined) ??
        refuseByPlan(subject, mode) ??
        restricted("ask", restriction(asks, subject)) ??
        doubted(subject, [...refusing, ...asks]) ??
        approved(subject, { ...grants, mode });
      return withoutQuestion(decision, mode);
    },
    matches: (rule, call) => matchesCondition(rule, subjectOf(call, paths), paths),
    hides: (path) => denies.some((rules) => rules.forTool("Read")) || !!hiding(denies, paths.locate(path)),
    isWorkingPath: (path, grants) => isWorking("Read", path, grants),
    isReadOnly: (command, grants) =>
      !!findApproval(subjectOf({ tool: "Bash", input: { command } }, paths), approver([], false, grants)),
  };
}
