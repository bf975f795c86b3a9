import type { PermissionMode, Rule } from "../setup/types.ts";
import { isExact } from "./command_rules.ts";
import type { Paths } from "./paths.ts";
import type { RuleSet } from "./rule_set.ts";
import type { Line } from "./shell/line.ts";
import { hasHarmlessSettings, type Part, spellingsOf } from "./shell/part.ts";
import { isPlainEdit, isReadOnlyPart, needsExactRule } from "./shell/read_only.ts";
import type { Subject } from "./subject.ts";
import type { Access, FileUse } from "./types.ts";

/** Files that make a shell, git, an editor or an agent run code. No rule or mode approves a change to them. */
const PROTECTED = new RegExp(
  "/(\\.(git|claude(?!/worktrees/)|opencode|vscode|idea|husky|gitconfig|gitmodules|ripgreprc|(mcp|claude)\\.json|" +
    "bashrc|bash_profile|zshrc|zshenv|zprofile|profile)|opencode\\.jsonc?|\\.config/opencode)(/|$)",
  "i",
);

/** What can approve a call. */
export interface Approver {
  paths: Paths;
  /** The allow rules. */
  sets: RuleSet[];
  /** Whether a path leads into a folder that is open to this access. */
  isWorking(access: Access, path: string): boolean;
  /** Without a mode, only an approval by a rule matters. */
  mode?: PermissionMode;
}

/** The rules that approve something, none if it needs no approval, or `undefined` if approval is missing. */
export type Approval = (Rule | "acceptEdits")[] | undefined;

function all<Item>(items: Item[] | undefined, approve: (item: Item) => Approval): Approval {
  const found: NonNullable<Approval> = [];
  for (const item of items ?? []) {
    const approval = approve(item);
    if (!approval) return undefined;
    found.push(...approval);
  }
  return items && found;
}

function first(by: Approver, find: (rules: RuleSet) => Rule | undefined): Approval {
  const rule = by.sets.map(find).find(Boolean);
  return rule && [rule];
}

function isProtected({ access, path }: FileUse, { paths }: Approver): boolean {
  if (access === "Read") return false;
  // Removing the project removes such files too. The project may itself lie in such a folder.
  const projects = paths.spellings(paths.places.project);
  return paths.spellings(path).some((name) =>
    projects.some((project) => paths.contains(name, project)) ||
    PROTECTED.test(name.slice(projects.find((project) => name.startsWith(`${project}/`))?.length))
  );
}

/** Path rules must cover the link and its target alike. */
function approveByRule({ access, path }: FileUse, by: Approver): Approval {
  if (!by.sets.some((rules) => rules.specific(access).length)) return undefined;
  return all(by.paths.spellings(path), (name) => first(by, (rules) => rules.forPath(access, name)));
}

function approveByPlace(use: FileUse, by: Approver): Approval {
  if (!by.isWorking(use.access, use.path)) return undefined;
  return use.access === "Read" || use.operand ? [] : by.mode === "acceptEdits" ? ["acceptEdits"] : undefined;
}

function approvePart(part: Part, by: Approver): Approval {
  const fits = (rule: Rule) => isExact(rule) || !needsExactRule(part);
  const byRule = first(by, (rules) => spellingsOf(part).flatMap(rules.forCommand).find(fits));
  if (byRule || !hasHarmlessSettings(part)) return byRule;
  if (part.transparent) return all(part.inner, (inner) => approvePart(inner, by));
  return isReadOnlyPart(part) ? [] : by.mode === "acceptEdits" && isPlainEdit(part) ? ["acceptEdits"] : undefined;
}

function approveInLine(use: FileUse, anywhere: boolean, by: Approver): Approval {
  if (isProtected(use, by)) return undefined;
  // A path rule opens a place to a command, but is no reason to approve the command.
  return anywhere ? [] : approveByPlace(use, by) ?? (approveByRule(use, by) && []);
}

/** `whole` is a bare `Bash` rule, which opens every place. A rule for a command does not. */
function approveLine(line: Line, whole: Approval, by: Approver): Approval {
  if (line.unparsed) return undefined;
  const commands = whole ?? first(by, (rules) => rules.forCommand(line.text).find(isExact)) ??
    (line.unpredictable ? undefined : all(line.parts, (part) => approvePart(part, by)));
  if (!commands || (!commands.length && !by.mode)) return undefined;
  const files = all(
    line.files,
    (use) => all(by.paths.expand(use), (path) => approveInLine({ ...use, path }, !!whole, by)),
  );
  return files && [...commands, ...files];
}

/** Finds what approves everything that a call runs and touches. */
export function findApproval({ call, file, line }: Subject, by: Approver): Approval {
  const whole = first(by, (rules) => rules.forCall(call));
  if (line) return approveLine(line(), whole, by);
  if (!file) return whole;
  // What may be edited may be read.
  const asEdit = () => file.access === "Read" ? approveByRule({ ...file, access: "Edit" }, by) : undefined;
  const approval = whole ?? approveByRule(file, by) ?? asEdit() ?? (by.mode && approveByPlace(file, by));
  return approval && !isProtected(file, by) ? approval : undefined;
}
