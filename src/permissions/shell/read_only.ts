import { type Arguments, hasOption, readArguments } from "./options.ts";
import { gitArguments, type LinePart, programOf } from "./part.ts";
import type { Word } from "./words.ts";

type Check = (args: Word[]) => boolean;

const FIND_ACTION = /^-(exec|execdir|ok|okdir|delete|fls|fprint[0f]?|files0-from)$/;

const always: Check = () => true;

/** A check on sorted arguments. A leading glob fails it, since a file's name could be an option. */
function given(check: (args: Arguments) => boolean, valued?: string): Check {
  return (args) => !args.some(({ glob, value }) => glob && /^[-*?[]/.test(value)) && check(readArguments(args, valued));
}

function without(options: string): Check {
  return given((args) => !hasOption(args, options));
}

function onlyWith(pattern: RegExp): Check {
  return (args) => pattern.test(args.map(({ value }) => value).join(" "));
}

/** `git branch` and `git tag` create what an operand names, unless they are asked to list. */
const lists = given(
  (args) =>
    args.options.every(({ name }) =>
      /^-[alrvni\d]$|^--(all|list|remotes|verbose|show-current|sort|format|points-at|(no-)?(color|merged|contains))$/
        .test(name)
    ) && (!args.operands.length || hasOption(args, "-l --list")),
  "--sort --format --points-at --merged --no-merged --contains --no-contains",
);

function table(rows: [names: string, check: Check][]): Map<string, Check> {
  return new Map(rows.flatMap(([names, check]) => names.split(" ").map((name) => [name, check])));
}

const GIT = table([
  ["status rev-parse merge-base describe ls-files ls-tree check-ignore show-ref for-each-ref name-rev", always],
  ["diff log show blame shortlog rev-list diff-tree cat-file", without("--output --ext-diff --filters")],
  ["grep", without("-O --open-files-in-pager")],
  ["branch tag", lists],
  ["remote", onlyWith(/^(-v|--verbose|get-url [\w-]+)?$/)],
  ["stash worktree", onlyWith(/^list( --(porcelain|oneline))?$/)],
  ["reflog", onlyWith(/^(show)?( ?-n? ?\d+)?$/)],
  ["config", onlyWith(/^(--get(-all)? )?\w+\.[\w./-]+$|^(-l|--list)$/)],
]);

const PROGRAMS = table([
  ["cat cd diff du echo grep egrep fgrep head ls pwd stat tail which true false : sleep seq basename dirname", always],
  ["cut tr nl tac rev cmp comm paste column fold od strings realpath readlink type id whoami uname nproc df", always],
  ["md5sum sha1sum sha256sum", without("-c --check")],
  ["wc", (args) => !hasOption(readArguments(args), "--files0-from")],
  ["test [ printf", (args) => !args.some(({ value }) => /^-[vR]/.test(value))],
  ["command", onlyWith(/^-[vV] /)],
  ["find", (args) => without("")(args) && !args.some(({ value }) => FIND_ACTION.test(value))],
  ["rg", without("-z --pre --search-zip --hostname-bin")],
  ["sort", without("-o --output --compress-program --files0-from")],
  ["tree", without("-o -R")],
  ["file", without("-C -f -m --compile --files-from --magic-file")],
  ["uniq", given(({ operands }) => operands.length < 2, "-f -s -w")],
  ["date", onlyWith(/^((-u|-R|-I\w*|--utc|--iso-8601(=\w+)?)( |$))*(\+[^-]*(\S-[^-]*)*)?$/)],
  ["hostname", onlyWith(/^(-[sf])?$/)],
  ["node python python3", onlyWith(/^--version$/)],
  [
    "jq",
    (args) =>
      without("-f -L --from-file")(args) && !args.some(({ value }) => /\b(env|ENV|import|include)\b/.test(value)),
  ],
  // A sed script can write files and run commands, so only one that prints lines or substitutes will do.
  [
    "sed",
    given(({ options, operands }) =>
      options.every(({ name }) => /^-[nEr]$/.test(name)) &&
      /^(([\d$]+(,[\d$]+)?[pdq];?)+|s\/(\\.|[^/\\\n[])*\/(\\.|[^/\\\n])*\/[gip\d]*)$/.test(operands[0]?.value ?? "")
    ),
  ],
]);

/** Whether a command only looks at things. The paths that it looks at are checked separately. */
export function isReadOnlyPart({ words, moved }: LinePart): boolean {
  const [name, ...args] = words;
  if (!name) return true;
  if (name.value !== "echo" && !words.every((word) => word.known)) return false;
  if (name.value !== "git") return !!PROGRAMS.get(name.value)?.(args);
  // Another folder's repository, or git's own options, can bring settings that run programs.
  const { options, operands: [subcommand, ...rest] } = gitArguments(words);
  return !moved && options.every(({ name }) => name === "--no-pager") && !!GIT.get(subcommand?.value ?? "")?.(rest);
}

/** Whether `acceptEdits` counts a command as an edit of the files that it names. */
export function isPlainEdit({ words }: LinePart): boolean {
  return /^(mkdir|touch|rm|rmdir|cp|mv)$/.test(words[0]?.value ?? "") &&
    readArguments(words.slice(1)).options.every(({ name }) => /^-[pfrRv]$/.test(name));
}

/** Whether a command does so much more than its name says that a wildcard rule never approves it. */
export function needsExactRule({ words }: LinePart): boolean {
  const program = programOf(words);
  return program === "watch" || program === "flock" ||
    (program === "find" && words.some(({ value }) => FIND_ACTION.test(value)));
}
