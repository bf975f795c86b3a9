import { posix } from "node:path";
import type { Gap } from "./approval.ts";
import { escapeCommand } from "./command_rules.ts";
import { escapePath } from "./path_rules.ts";
import type { Paths } from "./paths.ts";
import { fileArguments } from "./shell/file_commands.ts";
import { hasHarmlessSettings, type LinePart, spellingsOf } from "./shell/part.ts";
import { needsExactRule } from "./shell/read_only.ts";
import { hostOf } from "./specifiers.ts";
import type { Call, FileUse, Suggestion } from "./types.ts";

/** More rules than this could not be taken in at a glance, so none is offered. */
const MAX_RULES = 20;
/** A second word that is a subcommand, as in `git commit`, rather than an option, a file or a number. */
const SUBCOMMAND = /^[a-z][a-z\d]*(-[a-z\d]+)*$/;
/** Programs whose second word is code or a script, so that what follows it can be anything. */
const INTERPRETER = /(^|\/)((ba|da|k|z)?sh|eval|python[\d.]*|node|ruby|perl|php)$/;

/** A program with its subcommand and any arguments, or else exactly this command. */
function commandRules(part: LinePart): string[] {
  if (needsExactRule(part)) return [];
  const [program = "", subcommand = ""] = part.words.map(({ text }) => text);
  const takesFiles = program !== "git" && fileArguments(part.words).length > 0;
  const hasSubcommand = /^[\w./-]+$/.test(program) && SUBCOMMAND.test(subcommand) && !INTERPRETER.test(program) &&
    !takesFiles && !part.inner.length && hasHarmlessSettings(part);
  return [`Bash(${hasSubcommand ? `${program} ${subcommand} *` : escapeCommand(spellingsOf(part)[0]!)})`];
}

/** The folder of a file that is read, or just the file that is changed. A link needs a rule for each end. */
function pathRules({ access, path }: FileUse, paths: Paths): string[] {
  return paths.spellings(path).flatMap((name) => {
    if (access === "Edit") return name === "/" ? [] : `Edit(/${escapePath(name)})`;
    const folder = paths.isFolder(path) ? name : posix.dirname(name);
    if (folder !== "/") return `Read(/${escapePath(folder)}/**)`;
    // A rule for the root folder would open the whole disk.
    return name === "/" ? [] : `Read(/${escapePath(name)})`;
  });
}

function toolRules({ tool, input }: Call): string[] {
  const rule = tool === "WebFetch" ? `WebFetch(domain:${hostOf(String(input.url)) ?? ""})` : tool;
  return rule.includes("*") ? [] : [rule];
}

/** Writes the allow rules that would close the gaps in a call's approval. The caller checks that they are enough. */
export function suggestRules(call: Call, gaps: Gap[], paths: Paths): Suggestion {
  const saved = new Set<string>();
  const forSession = new Set<string>();
  for (const gap of gaps) {
    if (gap.kind === "tool") toolRules(call).forEach((rule) => saved.add(rule));
    if (gap.kind === "command") commandRules(gap.part).forEach((rule) => saved.add(rule));
    if (gap.kind === "file") pathRules(gap.use, paths).forEach((rule) => forSession.add(rule));
    if (saved.size + forSession.size > MAX_RULES) return { kind: "none" };
  }
  return { kind: "rules", saved: [...saved], forSession: [...forSession] };
}
