import { serverOf, TOOLS } from "../claude/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import { parseRule, type PermissionMode, type Permissions, type Places, type Rule, type Setup } from "../setup/mod.ts";
import { type Approver, isGap, reviewCall } from "./approval.ts";
import {
  askForGuardFile,
  askForImpliedOutside,
  askForLineOutside,
  type Confinement,
  guardFilesOf,
  refuseOutside,
} from "./confinement.ts";
import { type Footprint, footprintOf } from "./footprint.ts";
import { type ImpliedCalls, impliedCallsOf } from "./foreign_input.ts";
import { createPaths } from "./paths.ts";
import { findHiding, findImplied, findRestriction, matchesCondition, type Restriction } from "./restriction.ts";
import { createRuleSet, type RuleSet } from "./rule_set.ts";
import { suggestRules } from "./suggestion.ts";
import type { Call, Decision, FileAccess, Grants, Leaning, Policy, Suggestion } from "./types.ts";

const NOTHING_IMPLIED: ImpliedCalls = { calls: [], cutShort: false };

function undecided(): Decision {
  return { effect: "none", reason: "No permission rule decides this call.", rules: [] };
}

function restricted(effect: "deny" | "ask", found: Restriction[]): Decision | undefined {
  const { rule, path } = found.find(({ unsure }) => !unsure) ?? {};
  if (!rule) return undefined;
  const verb = effect === "deny" ? "denies" : "requires approval for";
  const what = path ? `access to ${path}` : "this call";
  return { effect, reason: `The permission rule ${rule.text} in ${rule.file} ${verb} ${what}.`, rules: [rule] };
}

function doubted([found]: Restriction[]): Decision | undefined {
  if (!found) return undefined;
  const reason = `This command needs approval, because it cannot be checked against rules such as ${found.rule.text}.`;
  return { effect: "ask", reason, rules: [found.rule] };
}

/** Plan mode refuses the editing tools, whatever allows them. */
function refuseByPlan({ file }: Footprint, mode: PermissionMode | undefined): Decision | undefined {
  if (mode !== "plan" || file?.access !== "Edit") return undefined;
  return { effect: "deny", reason: "Files cannot be changed in plan mode.", rules: [] };
}

/** Whether Claude Code asks about a call of this kind when nothing approves it. */
function needsApproval({ call, file, line }: Footprint): boolean {
  return !!(file ?? line ?? serverOf(call.tool) ?? TOOLS.get(call.tool)?.needsApproval);
}

/** What the allow rules and the mode make of a call that nothing restricts. */
function approved(footprint: Footprint, by: Approver): Decision {
  if (!by.mode && !by.sets.length) return undecided();
  const review = reviewCall(footprint, by);
  if (review.some(isGap)) {
    if (!by.mode || !needsApproval(footprint)) return undecided();
    const [file] = review.flatMap((gap) => gap.kind === "unapprovable" && gap.protectedFile || []);
    const reason = file
      ? `A change to ${file} needs approval whatever is allowed, because it can make programs run code.`
      : `No permission rule allows this ${footprint.call.tool} call, which needs approval in ${by.mode} mode.`;
    return { effect: "ask", reason, rules: [], byMode: true };
  }
  if (!review.length) return undecided();
  const rules = [...new Set(review.flatMap((ground) => ground.kind === "rule" ? ground.rule : []))];
  const reason = `Allowed by ${rules.map((rule) => rule.text).join(" and ") || "acceptEdits mode"}.`;
  return { effect: "allow", reason, rules };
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
  const deniesWith = (grants: Grants) => [...denies, ...index(grants.deny, "restrict")];
  const allowsWith = (grants: Grants) => [...allows, ...index(grants.allow, "approve")];

  function isWorking(access: FileAccess, path: string, grants: Grants = {}): boolean {
    const readable = access === "Read" && grants.readable || [];
    const real = paths.follow(path);
    return [places.project, ...permissions.additionalDirectories, ...readable]
      .some((folder) => paths.contains(paths.follow(folder), real));
  }

  function confinement(grants: Grants): Confinement {
    return { permissions, paths, isWorking: (access, path) => isWorking(access, path, grants) };
  }

  function approver(sets: RuleSet[], grants: Grants, mode: PermissionMode | undefined): Approver {
    return { ...confinement(grants), sets, mode };
  }

  /** The refusal or question that no allow rule can lift, if there is one. Every refusal comes before any question. */
  function restrain(footprint: Footprint, grants: Grants, mode: PermissionMode | undefined): Decision | undefined {
    const { call, file } = footprint;
    const implied = call.foreign ? impliedCallsOf(call) : NOTHING_IMPLIED;
    const restrictions = (sets: RuleSet[]) =>
      sets.flatMap((rules) =>
        [findRestriction(rules, footprint, paths) ?? [], findImplied(rules, implied, paths)].flat()
      );
    const refusing = deniesWith(grants);
    // What may not be read may not be edited either.
    const hidden = file?.access === "Edit"
      ? refusing.flatMap((rules) => findHiding(rules, file.path, paths) ?? [])
      : [];
    const denied = [...restrictions(refusing), ...hidden];
    const asked = restrictions(asks);
    const within = confinement(grants);
    let decision = restricted("deny", denied) ?? refuseOutside(footprint, within) ?? refuseByPlan(footprint, mode) ??
      restricted("ask", asked) ?? doubted([...denied, ...asked]) ?? askForLineOutside(footprint, within) ??
      askForGuardFile(footprint, guardFiles, paths);
    for (const { call, certain } of implied.calls) {
      const each = footprintOf(call, paths);
      decision ??= askForGuardFile(each, guardFiles, paths);
      if (certain || each.file) decision ??= askForImpliedOutside(each, within);
    }
    return decision;
  }

  function decide(call: Call, grants: Grants = {}): Decision {
    const mode = grants.mode ?? permissions.defaultMode;
    const footprint = footprintOf(call, paths);
    const decision = restrain(footprint, grants, mode) ??
      approved(footprint, approver(allowsWith(grants), grants, mode));
    if (decision.effect !== "ask" || mode !== "dontAsk") return decision;
    return {
      ...decision,
      effect: "deny",
      reason: `${decision.reason} It is refused, because dontAsk mode never asks.`,
    };
  }

  function suggest(call: Call, grants: Grants = {}): Suggestion {
    // With no mode, the question comes from the host's own policy, and is answered as it would be in `default` mode.
    const mode = grants.mode ?? permissions.defaultMode ?? "default";
    const isAllowedWith = (more: Grants) => decide(call, { ...grants, ...more }).effect === "allow";
    if (!decide(call, { ...grants, mode }).byMode) return { kind: "none" };
    if (mode === "default" && isAllowedWith({ mode: "acceptEdits" })) return { kind: "acceptEdits" };

    const gaps = reviewCall(footprintOf(call, paths), approver(allowsWith(grants), grants, mode), "end").filter(isGap);
    const suggestion = suggestRules(call, gaps, paths);
    if (suggestion.kind !== "rules") return suggestion;
    const added = [...suggestion.saved, ...suggestion.forSession]
      .flatMap((text) => parseRule(text, places.project, "the suggestion") ?? []);
    return isAllowedWith({ allow: [...grants.allow ?? [], ...added] }) ? suggestion : { kind: "none" };
  }

  function reachOf(call: Call): ReturnType<Policy["reachOf"]> {
    const { file, line } = footprintOf(call, paths);
    const { parts = [], files = file ? [file] : [], unparsed } = line?.() ?? {};
    const commands = parts.map(({ settings, words }) => [...settings, ...words.map(({ text }) => text)].join(" "));
    return {
      commands: unparsed ? [String(call.input.command), ...commands] : commands,
      paths: files.flatMap(({ path, guessed }) => guessed ? [] : path),
    };
  }

  return {
    decide,
    suggest,
    reachOf,
    matches: (rule, call) => matchesCondition(rule, footprintOf(call, paths), paths),
    hides: (path, grants = {}) =>
      deniesWith(grants).some((rules) => findHiding(rules, paths.locate(path), paths)) ||
      !!permissions.blockReadsOutsideWorkingDirectories && !isWorking("Read", path, grants),
    isWorkingPath: (path, grants) => isWorking("Read", path, grants),
    isReadOnly: (command, grants = {}, shell) =>
      !reviewCall(footprintOf({ tool: "Bash", input: { command }, shell }, paths), approver([], grants, "default"))
        .some(isGap),
  };
}

/** The policy of a whole setup, which also protects the files that it was read from. */
export function policyOf(runtime: Pick<Runtime, "fs" | "platform">, setup: Setup): Policy {
  return createPolicy(runtime, setup.permissions, setup.places, guardFilesOf(setup));
}

/** Whether an allow list stands in for `default` mode: whoever lists what is allowed expects to be asked about the rest. */
export function impliesDefaultMode({ allow, defaultMode, unpromptedMode }: Permissions): boolean {
  return allow.length > 0 && !defaultMode && !unpromptedMode;
}
