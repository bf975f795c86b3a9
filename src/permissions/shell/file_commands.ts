import { matchesWildcard } from "../../text/mod.ts";
import type { FileAccess, FileUse } from "../types.ts";
import { type Arguments, hasOption, isListed, readArguments } from "./options.ts";
import { gitArguments, programOf } from "./part.ts";
import { literal, type Word } from "./words.ts";

/** An argument that names a file. */
export interface FileArgument extends Omit<FileUse, "path" | "glob" | "operand"> {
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
  /** Its first operand ends its options. */
  endsOptionsAtOperand?: boolean;
  /** Its last operand is a destination, unless an option names one. */
  copies?: boolean;
  /** Options with which it changes its operands. */
  inPlace?: string;
  /** It takes its operands away from where they are. */
  removes?: boolean;
  /** With no operand, it looks at the current folder. So does a search that descends. */
  browses?: boolean;
  /** It shows no content: only names and dates (`names`), or only a size or a link's target (`nothing`). */
  shows?: "names" | "nothing";
  /** It reads the files in a folder that it is given: always, or with one of these options. */
  descends?: true | string;
  /** Whether its options make it leave out a file or folder that it is given. */
  leavesOut?: (given: Arguments, path: string, isFolder: boolean) => boolean;
  /** Claude Code does not look at its arguments. See {@linkcode FileUse.incidental}. */
  incidental?: boolean;
}

const SEARCH = "-e -m -A -B -C --regexp --max-count --context --after-context --before-context";
const TARGET = "-t --target-directory";

/** The values of exactly one option. */
function patternsOf({ options }: Arguments, name: string): string[] {
  return options.flatMap((option) => option.name === name && option.value?.value || []);
}

/** Whether the last name in a path fits any of the patterns. */
function isNamed(path: string, patterns: string[]): boolean {
  const name = path.split(/[\\/]/).at(-1)!;
  return !!name && patterns.some((pattern) => matchesWildcard(pattern, name, { questionMark: true }));
}

function grepLeavesOut(given: Arguments, path: string, isFolder: boolean): boolean {
  if (isFolder) return isNamed(path, patternsOf(given, "--exclude-dir").map((name) => name.replace(/\/+$/, "")));
  const [included, excluded] = [patternsOf(given, "--include"), patternsOf(given, "--exclude")];
  // A class such as `[ch]` is not matched here, so it may include anything.
  if (isNamed(path, included) || included.some((pattern) => pattern.includes("["))) return false;
  return excluded.length ? isNamed(path, excluded) : included.length > 0;
}

/** Ripgrep searches whatever it is given, so only a pattern for the files inside, `!name/**`, spares a folder. */
function ripgrepLeavesOut(given: Arguments, path: string, isFolder: boolean): boolean {
  const globs = [...patternsOf(given, "-g"), ...patternsOf(given, "--glob")];
  const folders = globs.flatMap((glob) => /^!(?:\*\*\/)?([^/]+)\/\*\*$/.exec(glob)?.[1] ?? []);
  return isFolder && globs.every((glob) => glob.startsWith("!")) && isNamed(path, folders);
}

const byExclude: FileUsage["leavesOut"] = (given, path) =>
  !hasOption(given, "--include") && isNamed(path, patternsOf(given, "--exclude"));

const USAGES = new Map<string, FileUsage>(([
  ["cat tac nl rev wc less more bat strings od xxd hexdump base64 base32 file source . man", {}],
  ["cmp comm paste join column fold expand unexpand fmt pr tsort numfmt", {}],
  ["md5sum sha1sum sha256sum sha512sum shasum cksum zcat", {}],
  ["sha224sum sha384sum b2sum sum md5 hd basenc ptx shuf split csplit diff3 sdiff batcat", { incidental: true }],
  ["bzcat xzcat zstdcat zless zmore unzip vi vim nvim view nano", { incidental: true }],
  ["gzip gunzip bzip2 xz zstd zip", { descends: "-r --recursive", valued: "-x", incidental: true }],
  ["look", { valued: "-t", patternUnless: "--help", incidental: true }],
  ["iconv", { valued: "-f -t --from-code --to-code", writes: "-o --output", incidental: true }],
  ["head tail", { valued: "-n -c --lines --bytes" }],
  ["cut", { valued: "-b -c -d -f --delimiter --fields --output-delimiter" }],
  ["date", { does: [], valued: "-d --date", reads: "-f -r --file --reference" }],
  ["diff", { valued: "-x -I --exclude", reads: "-X --from-file --to-file", descends: true }],
  ["stat", { valued: "-c --format --printf", shows: "names" }],
  ["ls tree", { valued: "-I --ignore", browses: true, shows: "names" }],
  ["fd fdfind", {
    valued: "-e -t -d -E -S -c --extension --type --max-depth --exclude --size --color",
    reads: "-C --search-path --base-directory --ignore-file",
    patternUnless: "--help",
    shows: "names",
  }],
  ["du", { valued: "--exclude", browses: true, shows: "nothing" }],
  ["readlink realpath", { shows: "nothing" }],
  ["sort", { valued: "-k -t -S --key --field-separator", writes: "-o -T --output" }],
  ["uniq", { valued: "-f -s -w" }],
  ["grep egrep fgrep zgrep", {
    valued: `${SEARCH} -d -D --directories --include --exclude --exclude-dir`,
    reads: "-f --file --exclude-from",
    patternUnless: "-e -f --regexp --file",
    descends: "-r -R -d --recursive --dereference-recursive --directories",
    leavesOut: grepLeavesOut,
  }],
  ["rg", {
    valued: `${SEARCH} -g -t -T -r -j -M -d --glob --iglob --type --type-not --replace --max-depth`,
    reads: "-f --file --ignore-file",
    patternUnless: "-e -f --regexp --file --files",
    descends: true,
    leavesOut: ripgrepLeavesOut,
  }],
  ["ag ack", { valued: "-m -G --ignore --ignore-dir", patternUnless: "--match", descends: true, incidental: true }],
  ["sed", {
    valued: "-e --expression",
    reads: "-f --file",
    patternUnless: "-e -f --expression --file",
    inPlace: "-i --in-place",
  }],
  ["awk gawk mawk nawk", { valued: "-F -v", reads: "-f", patternUnless: "-f" }],
  ["jq yq", { valued: "--indent", reads: "-f --from-file", patternUnless: "-f --from-file", inPlace: "-i --inplace" }],
  ["xargs", { does: [], reads: "-a --arg-file", endsOptionsAtOperand: true, valued: "-d -E -I -L -n -P -s" }],
  ["touch", { does: ["Edit"], valued: "-d -t --date", reads: "-r --reference" }],
  ["mkdir", { does: ["Edit"], valued: "-m --mode" }],
  ["truncate", { does: ["Edit"], valued: "-s --size" }],
  ["rm", { does: ["Edit"], removes: true }],
  ["rmdir unlink shred tee", { does: ["Edit"] }],
  ["chmod chown chgrp", { does: ["Edit"], patternUnless: "--reference -r -w -x" }],
  ["cp install", { valued: "-m -o -g -S", writes: TARGET, copies: true, descends: "-r -R -a --recursive --archive" }],
  ["ln", { valued: "-S", writes: TARGET, copies: true, descends: true }],
  ["rsync scp", { valued: "-e --exclude --include", copies: true, descends: true, leavesOut: byExclude }],
  ["mv", { does: ["Read", "Edit"], writes: TARGET, copies: true, removes: true, descends: true }],
] satisfies [string, FileUsage][]).flatMap(([names, usage]) => names.split(" ").map((name) => [name, usage])));

const GIT_USAGES = new Map<string, FileUsage>(Object.entries({
  diff: { valued: "-S -G", writes: "--output", descends: true },
  show: { valued: "--format --pretty", writes: "--output", descends: true },
  log: { valued: "-n -S -G --grep --author --since --until --format --pretty", writes: "--output", descends: true },
  blame: { valued: "-L", reads: "--contents" },
  "cat-file": {},
  grep: { ...USAGES.get("grep")!, descends: true },
  rm: USAGES.get("rm")!,
  mv: USAGES.get("mv")!,
}));

const TAR_VALUED = "-C -X --directory --exclude --exclude-from --transform --strip-components";
const TAR_PACKING: FileUsage = {
  valued: TAR_VALUED,
  reads: "-T --files-from",
  writes: "-f --file",
  descends: true,
  // An exclusion holds only for the operands after it.
  endsOptionsAtOperand: true,
  leavesOut: byExclude,
  incidental: true,
};
const TAR_UNPACKING: FileUsage = { does: [], valued: TAR_VALUED, reads: "-f --file", incidental: true };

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

/** How deeply a program reads its operands. */
function depthOf(given: Arguments, usage: FileUsage): Pick<FileUse, "guessed" | "descends" | "skipsMatch"> {
  const descends = usage.descends === true || hasOption(given, usage.descends ?? "");
  return {
    guessed: usage.shows === "nothing",
    descends,
    skipsMatch: (path, isFolder) =>
      !!usage.shows || (isFolder && !descends) || !!usage.leavesOut?.(given, path, isFolder),
  };
}

function byUsage(args: Word[], usage: FileUsage): FileArgument[] {
  const given = readArguments(args, [usage.valued, usage.reads, usage.writes].join(" "), usage.endsOptionsAtOperand);
  const depth = depthOf(given, usage);
  const operands = given.operands.slice(usage.patternUnless && !hasOption(given, usage.patternUnless) ? 1 : 0);
  if (!operands.length && (usage.browses || usage.patternUnless && depth.descends)) operands.push(literal("."));
  const target = usage.copies && !hasOption(given, TARGET) ? operands.splice(-1) : [];
  // The destination may be a folder, in which each source keeps its name.
  const arrivals = target.flatMap((to) =>
    operands.map((from) => ({ ...to, value: `${to.value}/${programOf([from])}` }))
  );
  const does: FileAccess[] = hasOption(given, usage.inPlace ?? "") ? ["Read", "Edit"] : usage.does ?? ["Read"];
  const replaced = target.filter(({ value }) => !/(^\.|\/\.?)$/.test(value));
  const used = uses(operands, ...does).map((use) => ({
    ...use,
    ...use.access === "Read" && depth,
    removed: usage.removes,
  }));
  return [...used, ...uses([...replaced, ...arrivals], "Edit"), ...byOptions(given, usage)]
    .map((use) => ({ ...use, incidental: usage.incidental }));
}

function ofGit(words: Word[]): FileArgument[] {
  const [subcommand, ...args] = gitArguments(words).operands;
  const usage = GIT_USAGES.get(subcommand?.value ?? "");
  if (!usage) return [];
  // `:!path` leaves a file out, whereas `HEAD:path` and `:path` name one. `C:/path` has no revision.
  const named = args.filter(({ value }) => !/^:([!^]|\(exclude\))/.test(value))
    .map((word) => ({ ...word, value: word.value.replace(/^(?!-|[a-z]:[\\/])[^:]*:(\d:)?(?=.)/i, "") }));
  return byUsage(named, usage);
}

function ofTar([first, ...rest]: Word[]): FileArgument[] {
  if (!first) return [];
  // In `tar cfz archive`, the letters need no dash and `f` need not come last.
  const letters = /^\w+$/.test(first.value) && `-${first.value.replace(/f(.*)/, "$1f")}`;
  const args = [letters ? literal(letters) : first, ...rest];
  const packs = hasOption(readArguments(args, `${TAR_VALUED} -f -T`), "-c -r -u --create --append --update");
  return byUsage(args, packs ? TAR_PACKING : TAR_UNPACKING);
}

function ofFind(args: Word[]): FileArgument[] {
  const rest = args.filter(({ value }) => !/^(-[HLPEXdsxf]|-O\d|--)$/.test(value));
  const end = rest.findIndex(({ value }) => /^[-(!]/.test(value));
  const given = rest.slice(0, end < 0 ? undefined : end);
  const roots = given.length ? given : [literal(".")];
  if (args.some(({ value }) => value === "-delete")) return uses(roots, "Edit");
  const runs = args.some(({ value }) => /^-(exec|ok)(dir)?$/.test(value));
  return uses(roots, "Read").map((use) => ({ ...use, descends: runs, skipsMatch: () => !runs }));
}

function ofDd(args: Word[]): FileArgument[] {
  return args.filter(({ value }) => /^[io]f=/.test(value))
    .flatMap((word) => uses([{ ...word, value: word.value.slice(3) }], word.value[0] === "i" ? "Read" : "Edit"));
}

/** Its long options have one dash, which `readArguments` would take for letters. */
function ofOpenssl(args: Word[]): FileArgument[] {
  return args.filter((_, index) => /^-(in|key|inkey)$/.test(args[index - 1]?.value ?? ""))
    .map((word) => ({ access: "Read", word, incidental: true }));
}

/** The files that curl sends: `-T file`, and `@file` in the data or a form. */
function ofCurl(args: Word[]): FileArgument[] {
  const [uploads, data] = ["-T --upload-file", "-d -F -H --data --data-binary --data-urlencode --form --header --json"];
  return readArguments(args, `${uploads} ${data}`).options.flatMap(({ name, value: word }): FileArgument[] => {
    const named = isListed(name, data) ? /^(?:[\w-]*=?@|[\w-]+=<)([^;]+)/.exec(word?.value ?? "")?.[1] : undefined;
    const value = isListed(name, uploads) ? word?.value : named;
    return word && value ? [{ access: "Read", word: { ...word, value }, incidental: true }] : [];
  });
}

/** The files that a well-known command reads or changes. Other programs and scripts give none. */
export function fileArguments(words: Word[]): FileArgument[] {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "git") return ofGit(words);
  if (program === "find") return ofFind(args);
  if (program === "tar") return ofTar(args);
  if (program === "curl") return ofCurl(args);
  if (program === "openssl") return ofOpenssl(args);
  if (program === "dd") return ofDd(args);
  const usage = USAGES.get(program);
  return usage ? byUsage(args, usage) : [];
}
