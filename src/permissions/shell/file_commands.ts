import type { FileAccess, FileUse } from "../types.ts";
import { type Arguments, hasOption, isListed, readArguments } from "./options.ts";
import { gitArguments, programOf } from "./part.ts";
import { literal, type Word } from "./words.ts";

/** An argument that names a file. */
export interface FileArgument extends Pick<FileUse, "access" | "guessed" | "removed"> {
  word: Word;
}

/** How a program uses its arguments. Lists of options are separated by spaces. */
interface FileUsage {
  /** What it does to its operands. Default: reads them. */
  does?: FileAccess[];
  /** Options whose value is no file. */
  valued?: string;
  /** Options whose value is a file that it reads. */
  reads?: string;
  /** Options whose value is a file that it writes. */
  writes?: string;
  /** Its first operand is a pattern, a script or a mode, unless one of these options gives that. */
  patternUnless?: string;
  /** Its last operand is a destination, unless an option names one. */
  copies?: boolean;
  /** Options with which it changes its operands. */
  inPlace?: string;
  /** It takes its operands away from where they are. */
  removes?: boolean;
  /** With no operand, it reads the current folder. */
  browses?: boolean;
}

const SEARCH = "-e -m -A -B -C --regexp --max-count --context --after-context --before-context";
const TARGET = "-t --target-directory";

const USAGES = new Map<string, FileUsage>(([
  ["cat tac nl rev wc less more bat strings od xxd hexdump base64 base32 file stat readlink realpath", {}],
  ["cmp comm paste join column fold expand md5sum sha1sum sha256sum sha512sum shasum cksum zcat source .", {}],
  ["head tail", { valued: "-n -c --lines --bytes" }],
  ["cut", { valued: "-b -c -d -f --delimiter --fields --output-delimiter" }],
  ["diff", { valued: "-x -I --exclude", reads: "-X --from-file --to-file" }],
  ["ls du tree", { valued: "-I --ignore --exclude", browses: true }],
  ["sort", { valued: "-k -t -S --key --field-separator", writes: "-o -T --output" }],
  ["uniq", { valued: "-f -s -w" }],
  ["grep egrep fgrep", {
    valued: `${SEARCH} -d -D --include --exclude --exclude-dir`,
    reads: "-f --file --exclude-from",
    patternUnless: "-e -f --regexp --file",
  }],
  ["rg", {
    valued: `${SEARCH} -g -t -T -r -j -M -d --glob --iglob --type --type-not --replace --max-depth`,
    reads: "-f --file --ignore-file",
    patternUnless: "-e -f --regexp --file --files",
    browses: true,
  }],
  ["sed", {
    valued: "-e --expression",
    reads: "-f --file",
    patternUnless: "-e -f --expression --file",
    inPlace: "-i --in-place",
  }],
  ["awk gawk mawk", { valued: "-F -v", reads: "-f", patternUnless: "-f" }],
  ["jq yq", { valued: "--indent", reads: "-f --from-file", patternUnless: "-f --from-file", inPlace: "-i --inplace" }],
  ["touch", { does: ["Edit"], valued: "-d -t --date", reads: "-r --reference" }],
  ["mkdir", { does: ["Edit"], valued: "-m --mode" }],
  ["truncate", { does: ["Edit"], valued: "-s --size" }],
  ["rm", { does: ["Edit"], removes: true }],
  ["rmdir unlink shred tee", { does: ["Edit"] }],
  ["chmod chown chgrp", { does: ["Edit"], patternUnless: "--reference -r -w -x" }],
  ["cp ln install", { valued: "-m -o -g -S", writes: TARGET, copies: true }],
  ["rsync scp", { valued: "-e --exclude --include", copies: true }],
  ["mv", { does: ["Read", "Edit"], writes: TARGET, copies: true, removes: true }],
] satisfies [string, FileUsage][]).flatMap(([names, usage]) => names.split(" ").map((name) => [name, usage])));

const GIT_USAGES = new Map<string, FileUsage>(Object.entries({
  diff: { valued: "-S -G", writes: "--output" },
  show: { valued: "--format --pretty", writes: "--output" },
  log: { valued: "-n -S -G --grep --author --since --until --format --pretty", writes: "--output" },
  blame: { valued: "-L", reads: "--contents" },
  grep: USAGES.get("grep")!,
  rm: USAGES.get("rm")!,
  mv: USAGES.get("mv")!,
}));

function uses(words: Word[], ...accesses: FileAccess[]): FileArgument[] {
  return words.flatMap((word) => accesses.map((access) => ({ access, word })));
}

function byOptions({ options }: Arguments, usage: FileUsage): FileArgument[] {
  return options.flatMap((option): FileArgument[] => {
    const isIn = (names?: string) => isListed(option.name, names);
    if (!option.value || isIn(usage.valued)) return [];
    const access = isIn(usage.writes) ? "Edit" : "Read";
    return [{ access, word: option.value, guessed: access === "Read" && !isIn(usage.reads) }];
  });
}

function byUsage(args: Word[], usage: FileUsage): FileArgument[] {
  const given = readArguments(args, [usage.valued, usage.reads, usage.writes].join(" "));
  const operands = given.operands.slice(usage.patternUnless && !hasOption(given, usage.patternUnless) ? 1 : 0);
  if (usage.browses && !operands.length) operands.push(literal("."));
  const target = usage.copies && !hasOption(given, TARGET) ? operands.splice(-1) : [];
  // The destination may be a folder, in which each source keeps its name.
  const arrivals = target.flatMap((to) =>
    operands.map((from) => ({ ...to, value: `${to.value}/${programOf([from])}` }))
  );
  const does: FileAccess[] = hasOption(given, usage.inPlace ?? "") ? ["Read", "Edit"] : usage.does ?? ["Read"];
  const replaced = target.filter(({ value }) => !/(^\.|\/\.?)$/.test(value));
  const used = uses(operands, ...does).map((use) => ({ ...use, removed: usage.removes }));
  return [...used, ...uses([...replaced, ...arrivals], "Edit"), ...byOptions(given, usage)];
}

function ofGit(words: Word[]): FileArgument[] {
  const [subcommand, ...args] = gitArguments(words).operands;
  const usage = GIT_USAGES.get(subcommand?.value ?? "");
  // `HEAD:path` names a file too.
  return usage ? byUsage(args.map((word) => ({ ...word, value: word.value.replace(/^[\w~^@]{2,}:/, "") })), usage) : [];
}

function ofFind(args: Word[]): FileArgument[] {
  const rest = args.filter(({ value }) => !/^(-[HLPEXdsxf]|-O\d|--)$/.test(value));
  const end = rest.findIndex(({ value }) => /^[-(!]/.test(value));
  const roots = rest.slice(0, end < 0 ? undefined : end);
  return uses(roots.length ? roots : [literal(".")], args.some(({ value }) => value === "-delete") ? "Edit" : "Read");
}

function ofDd(args: Word[]): FileArgument[] {
  return args.filter(({ value }) => /^[io]f=/.test(value))
    .flatMap((word) => uses([{ ...word, value: word.value.slice(3) }], word.value[0] === "i" ? "Read" : "Edit"));
}

/** The files that a well-known command reads or changes. Other programs and scripts give none. */
export function fileArguments(words: Word[]): FileArgument[] {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "git") return ofGit(words);
  if (program === "find") return ofFind(args);
  if (program === "dd") return ofDd(args);
  const usage = USAGES.get(program);
  return usage ? byUsage(args, usage) : [];
}
