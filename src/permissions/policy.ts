import type { Runtime } from "../runtime/ports.ts";
import type { Permissions, Places, Rule, Setup } from "../setup/types.ts";
import { type Approver, findApproval } from "./approval.ts";
import { matchesCondition } from "./condition.ts";
import { askForGuardFile, guardFilesOf } from "./guard_files.ts";
import { askByMode, needsApproval, refuseByPlan, withoutQuestion } from "./modes.ts";
import { createPaths } from "./paths.ts";
import { findHiding, type Finding, findRestriction } from "./restriction.ts";
import { createRuleSet, type RuleSet } from "./rule_set.ts";
import { type Subject, subjectOf } from "./subject.ts";
import type { Access, Decision, Grants, Leaning, Policy } from "./types.ts";

function undecided(): Decision {
  return { effect: "none", reason: "No permission rule decides this call.", rules: [] };
}

function restricted(effect: "deny" | "ask", findings: Finding[]): Decision | undefined {
  const { rule, path } = findings.find(({ unsure }) => !unsure) ?? {};
  if (!rule) return undefined;
  const verb = effect === "deny" ? "denies" : "requires approval for";
  const what = path ? `access to ${path}` : "this call";
  return { effect, reason: `The permission rule ${rule.text} in ${rule.file} ${verb} ${what}.`, rules: [rule] };
}

function doubted([finding]: Finding[]): Decision | undefined {
  if (!finding) return undefined;
  const reason =
    `This command needs approval, because it cannot be checked against rules such as ${finding.rule.text}.`;
  return { effect: "ask", reason, rules: [finding.rule] };
}

/** Prepares the rules of a setup. It does no I/O until a decision depends on a path. */
export function createPolicy(
  runtime: Pick<Runtime, "fs" | "platform">,
  permissions: Permissions,
  places: Pick<Places, "project" | "home">,
  guardFiles: string[] = [],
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

  function approver(sets: RuleSet[], grants: Grants): Approver {
    return { paths, sets, mode: grants.mode, isWorking: (access, path) => isWorking(access, path, grants) };
  }

  function approved(subject: Subject, grants: Grants): Decision {
    const { mode } = grants;
    const sets = [...allows, ...index(grants.allow, "approve")];
    if (!mode && !sets.length) return undecided();
    const approval = findApproval(subject, approver(sets, grants));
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
      const restrictions = (sets: RuleSet[]) => sets.flatMap((rules) => findRestriction(rules, subject, paths) ?? []);
      const { file } = subject;
      // What may not be read may not be edited either.
      const hidden = file?.access === "Edit"
        ? refusing.flatMap((rules) => findHiding(rules, file.path, paths) ?? [])
        : [];
      const denied = [...restrictions(refusing), ...hidden];
      const asked = restrictions(asks);
      const decision = restricted("deny", denied) ?? refuseByPlan(subject, mode) ?? restricted("ask", asked) ??
        doubted([...denied, ...asked]) ?? askForGuardFile(subject, guardFiles, paths) ??
        approved(subject, { ...grants, mode });
      return withoutQuestion(decision, mode);
    },
    matches: (rule, call) => matchesCondition(rule, subjectOf(call, paths), paths),
    hides: (path) => denies.some((rules) => findHiding(rules, paths.locate(path), paths)),
    isWorkingPath: (path, grants) => isWorking("Read", path, grants),
    isReadOnly: (command, grants) =>
      !!findApproval(
        subjectOf({ tool: "Bash", input: { command } }, paths),
        approver([], { ...grants, mode: "default" }),
      ),
  };
}

/** The policy of a whole setup, which also protects the files that it was read from. */
export function policyOf(runtime: Pick<Runtime, "fs" | "platform">, setup: Setup): Policy {
  return createPolicy(runtime, setup.permissions, setup.places, guardFilesOf(setup));
}
