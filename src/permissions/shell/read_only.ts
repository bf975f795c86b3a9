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

const GIT_WRITES = "--output --ext-diff --filters";

/** A subcommand that reads when its next word is one of these, and it is given none of the options. */
function after(verbs: RegExp, options: string): Check {
  return (args) => verbs.test(args[0]?.value ?? "") && without(options)(args);
}

/** `date` sets the clock with `-s`, or with an operand that is no format. */
const showsDate: Check = (args) =>
  given(
    ({ options, operands }) =>
      operands.every(({ value }) => value.startsWith("+")) &&
      options.every(({ name }) => /^-[druR]$|^--(date|reference|utc|iso-8601|rfc-3339|rfc-email)$/.test(name)),
    "-d -r --date --reference",
  )(args.map((word) => /^-(I[a-z]*|v[-+]?\d+[a-zA-Z])$/.test(word.value) ? { ...word, value: "-u" } : word));

/** `ps` shows the environment of processes, with their secrets, for `-E` and for BSD's `e`, as in `axe` or `-axe`. */
const showsProcesses: Check = (args) =>
  !args.some(({ value }) => /environ|^-[a-z]*E|^-(?=[a-z]*e)(?=[a-z]*x)/.test(value)) &&
  given(({ operands }) => !operands.some(({ value }) => value.includes("e")), "-o -O -p -u -U -C -g -G -t --sort")(
    args,
  );

/** A sed script can write files and run commands, so only one that prints lines or substitutes will do. */
const SED_LINES = /([\d$]+(,[\d$]+)?[pdq];?)+/;
const SED_SUBSTITUTION = /s\/(\\.|\[([^/\\\n[\]]|\[:\w+:\])+\]|[^/\\\n[])*\/(\\.|[^/\\\n])*\/[gip\d]*/;
const SED_SCRIPT = new RegExp(`^(${SED_LINES.source}|${SED_SUBSTITUTION.source})$`);

function table(rows: [names: string, check: Check][]): Map<string, Check> {
  return new Map(rows.flatMap(([names, check]) => names.split(" ").map((name) => [name, check])));
}

const GIT = table([
  ["status rev-parse merge-base describe ls-files ls-tree check-ignore show-ref for-each-ref name-rev", always],
  ["diff log show blame shortlog rev-list diff-tree cat-file", without(GIT_WRITES)],
  ["grep", without("-O --open-files-in-pager")],
  ["branch tag", lists],
  ["remote", onlyWith(/^(-v|--verbose|get-url [\w-]+)?$/)],
  ["worktree", onlyWith(/^list( --porcelain)?$/)],
  ["stash", after(/^(list|show)$/, GIT_WRITES)],
  ["reflog", (args) => after(/^show$/, GIT_WRITES)(args) || onlyWith(/^((-n? ?\d+|--oneline|--date=\w+) ?)*$/)(args)],
  ["ls-remote", onlyWith(/^(--(heads|tags|refs)( |$))*$/)],
  ["config", onlyWith(/^(--get(-all)? )?\w+\.[\w./-]+$/)],
]);

const PROGRAMS = table([
  ["cat cd diff du echo grep egrep fgrep head ls pwd stat tail which true false : sleep seq basename dirname", always],
  ["cut tr nl tac rev cmp comm paste column fold od strings realpath readlink type id whoami uname nproc df", always],
  ["fmt pr expand unexpand tsort numfmt hexdump expr md5sum sha1sum sha256sum", always],
  ["arch", onlyWith(/^$/)],
  ["groups uptime free locale cal pgrep help", always],
  ["base64", without("-o --output")],
  ["fd fdfind", without("-x -X -l --exec --exec-batch --list-details")],
  ["ps", showsProcesses],
  ["lsof", (args) => !args.some(({ value, glob }) => glob || /^\+\w*[mD]|^-[^is]*D/.test(value))],
  ["ss", without("-K -D -F -N --kill --diag --filter --net")],
  ["ifconfig", onlyWith(/^(-a|\w+)?$/)],
  ["ip", onlyWith(/^(-([46]|br) )*(a|addr|address)( show)?$/)],
  ["docker", after(/^(ps|images|logs|inspect)$/, "-H -c --host --context --config")],
  ["man", onlyWith(/^(\d )?\w[\w.-]*$/)],
  ["tput", onlyWith(/^(cols|lines|colors)$/)],
  ["history", onlyWith(/^\d*$/)],
  ["wc", (args) => !hasOption(readArguments(args), "--files0-from")],
  ["test [ printf", (args) => !args.some(({ value }) => /^-[vR]/.test(value))],
  ["command", onlyWith(/^-[vV] /)],
  ["find", (args) => without("")(args) && !args.some(({ value }) => FIND_ACTION.test(value))],
  ["rg", without("-z --pre --search-zip --hostname-bin")],
  ["sort", without("-o --output --compress-program --files0-from")],
  ["tree", without("-o -R")],
  ["file", without("-C -f -m --compile --files-from --magic-file")],
  ["uniq", given(({ operands }) => operands.length < 2, "-f -s -w")],
  ["date", showsDate],
  ["hostname", onlyWith(/^(-[sfiI]|--fqdn|--short)?$/)],
  ["node", onlyWith(/^(-v|--version)$/)],
  ["python python3", onlyWith(/^--version$/)],
  [
    "jq",
    (args) =>
      without("-f -L --from-file")(args) && !args.some(({ value }) => /\b(env|ENV|import|include)\b/.test(value)),
  ],
  [
    "sed",
    given(({ options, operands }) =>
      options.every(({ name }) => /^-[nEr]$/.test(name)) &&
      SED_SCRIPT.test(operands[0]?.value ?? "")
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
