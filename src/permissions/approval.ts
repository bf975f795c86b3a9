import type { PermissionMode, Rule } from "../setup/mod.ts";
import { isExact } from "./command_rules.ts";
import type { Footprint } from "./footprint.ts";
import type { Paths } from "./paths.ts";
import type { RuleSet } from "./rule_set.ts";
import type { Line } from "./shell/line.ts";
import { hasHarmlessSettings, type LinePart, spellingsOf } from "./shell/part.ts";
import { isPlainEdit, isReadOnlyPart, needsExactRule } from "./shell/read_only.ts";
import type { FileAccess, FileUse } from "./types.ts";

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
  isWorking(access: FileAccess, path: string): boolean;
  /** Absent when the host's own policy decides what no rule covers. */
  mode?: PermissionMode;
}

/** What approves one piece of a call. */
export type Ground = { kind: "rule"; rule: Rule } | { kind: "acceptEdits" };

/** A piece of a call that nothing approves. */
export type Gap =
  | { kind: "tool" }
  | { kind: "command"; part: LinePart }
  | { kind: "file"; use: FileUse }
  /** No narrow rule could approve it: the line cannot be read, or it changes the `protectedFile`. */
  | { kind: "unapprovable"; protectedFile?: string };

/** One entry for each piece of a call that needs approval. A piece that only reads in the working folders has none. */
type Review = (Ground | Gap)[];

const UNAPPROVABLE: Review = [{ kind: "unapprovable" }];

/** Whether an entry of a review is a piece that nothing approves. */
export const isGap = (entry: Ground | Gap): entry is Gap => entry.kind !== "rule" && entry.kind !== "acceptEdits";

function byRule(by: Approver, find: (rules: RuleSet) => Rule | undefined): Ground[] | undefined {
  const rule = by.sets.map(find).find(Boolean);
  return rule && [{ kind: "rule", rule }];
}

function isProtected({ access, path }: FileUse, { paths }: Approver): boolean {
  if (access === "Read") return false;
  const projects = paths.spellings(paths.places.project);
  return paths.spellings(path).some((name) => {
    // Removing the project, or a folder above it, removes its protected files too.
    if (projects.some((project) => paths.contains(name, project))) return true;
    // The project may itself lie in a folder such as `.claude`, so only the rest of the path counts.
    return PROTECTED.test(name.slice(projects.find((project) => name.startsWith(`${project}/`))?.length));
  });
}

/** Path rules must cover a link and its target alike. */
function byPathRules({ access, path }: FileUse, by: Approver): Ground[] | undefined {
  if (!by.sets.some((rules) => rules.specific(access).length)) return undefined;
  const found = by.paths.spellings(path).map((name) => byRule(by, (rules) => rules.forPath(access, name)));
  return found.every((grounds) => !!grounds) ? found.flat() : undefined;
}

/** In the working folders, reads and a command's own arguments need no approval, and `acceptEdits` gives the rest. */
function byPlace(use: FileUse, by: Approver): Ground[] | undefined {
  if (!by.isWorking(use.access, use.path)) return undefined;
  if (use.access === "Read" || use.operand) return [];
  return by.mode === "acceptEdits" ? [{ kind: "acceptEdits" }] : undefined;
}

function reviewPart(part: LinePart, by: Approver): Review {
  const fits = (rule: Rule) => isExact(rule) || !needsExactRule(part);
  const rule = byRule(by, (rules) => spellingsOf(part).flatMap(rules.forCommand).find(fits));
  if (rule) return rule;
  const gap: Review = [{ kind: "command", part }];
  if (!hasHarmlessSettings(part)) return gap;
  if (part.transparent) {
    const inner = part.inner.flatMap((each) => reviewPart(each, by));
    return inner.some(isGap) ? gap : inner;
  }
  if (isReadOnlyPart(part)) return [];
  return by.mode === "acceptEdits" && isPlainEdit(part) ? [{ kind: "acceptEdits" }] : gap;
}

function reviewCommands(line: Line, by: Approver): Review {
  return byRule(by, (rules) => rules.forCommand(line.text).find(isExact)) ??
    (line.unpredictable ? UNAPPROVABLE : line.parts.flatMap((part) => reviewPart(part, by)));
}

/** @param anywhere Set under a bare `Bash` rule, which opens every place. A rule for one command does not. */
function reviewFiles(line: Line, anywhere: boolean, by: Approver): Review {
  function review(use: FileUse): Review {
    if (isProtected(use, by)) return [{ kind: "unapprovable", protectedFile: use.path }];
    if (anywhere || use.incidental) return [];
    return byPlace(use, by) ?? byPathRules(use, by) ?? [{ kind: "file", use }];
  }
  return line.files.flatMap((use) => by.paths.expand(use)?.flatMap((path) => review({ ...use, path })) ?? UNAPPROVABLE);
}

/**
 * Goes through everything that a call runs and touches. The call is approved when the result holds no gap.
 *
 * @param until With `firstGap`, a line's files are not looked at, and the disk not read, once a command is unapproved.
 */
export function reviewCall(footprint: Footprint, by: Approver, until: "firstGap" | "end" = "firstGap"): Review {
  const { call, file, line, otherShell } = footprint;
  const whole = byRule(by, (rules) => rules.forTool(call.tool) ?? rules.forInput(call));
  if (line) {
    if (otherShell ? !whole : line().unparsed) return UNAPPROVABLE;
    const commands = whole ?? reviewCommands(line(), by);
    // With no mode, a line that no rule speaks of is the host's to decide, whatever files it names.
    const isSettled = commands.some(isGap) || (!commands.length && !by.mode);
    return isSettled && until === "firstGap" ? commands : [...commands, ...reviewFiles(line(), !!whole, by)];
  }
  if (!file) return whole ?? [{ kind: "tool" }];
  // What may be edited may be read.
  const asEdit = () => file.access === "Read" ? byPathRules({ ...file, access: "Edit" }, by) : undefined;
  const grounds = whole ?? byPathRules(file, by) ?? asEdit() ?? (by.mode && byPlace(file, by));
  if (!grounds && until === "firstGap") return [{ kind: "file", use: file }];
  if (isProtected(file, by)) return [{ kind: "unapprovable", protectedFile: file.path }];
  return grounds ?? [{ kind: "file", use: file }];
}
