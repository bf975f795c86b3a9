import { type Arguments, hasOption, readArguments, valuesOf } from "./options.ts";
import { gitArguments, programOf } from "./part.ts";
import { literal, type Word } from "./words.ts";

interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  skips?: number;
  /** When the wrapper adds no power of its own, so that it needs no approval beyond that of its command. */
  transparent?: "always" | "without options";
}

const WRAPPERS = new Map<string, Wrapper>(Object.entries({
  builtin: { transparent: "always" },
  busybox: {},
  caffeinate: { valued: "-t -w" },
  command: { transparent: "always" },
  doas: { valued: "-u -C" },
  env: { valued: "-u -C -S -P --unset --chdir --split-string" },
  exec: { valued: "-a" },
  flock: { valued: "-w -E --timeout --conflict-exit-code", skips: 1 },
  ionice: { valued: "-c -n --class --classdata" },
  nice: { valued: "-n --adjustment", transparent: "always" },
  noglob: { transparent: "always" },
  nohup: { transparent: "always" },
  setsid: {},
  stdbuf: { valued: "-i -o -e --input --output --error", transparent: "always" },
  sudo: { valued: "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir" },
  time: { valued: "-f -o --format --output", transparent: "without options" },
  timeout: { valued: "-k -s --kill-after --signal", skips: 1, transparent: "always" },
  watch: { valued: "-n --interval" },
  xargs: {
    valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars",
  },
}));

/** The options with which a program changes to another folder before it starts its work. */
const FOLDER_OPTIONS = new Map(Object.entries({
  bun: "--cwd",
  cargo: "-C",
  env: "-C --chdir",
  gmake: "-C --directory",
  go: "-C",
  make: "-C --directory",
  ninja: "-C",
  npm: "--prefix",
  patch: "-d --directory",
  pnpm: "-C --dir",
  poetry: "-C --directory",
  sudo: "-D --chdir",
  tar: "-C --directory",
  uv: "--directory",
  yarn: "--cwd",
}));

/** Programs that only read whatever arguments `xargs` gives them, options included. */
const SAFE_TO_FEED = /^(echo|printf|wc|[ef]?grep|head|tail)$/;
/** The options of `xargs` that only say how its input is cut up. */
const CUTS_INPUT = /^-[0rtndLIP]$|^--(null|no-run-if-empty|max-args|max-procs|delimiter)$/;

/** Stands for the arguments that `xargs` adds. */
const FED: Word = { ...literal(""), known: false };

/** What a command runs in turn. */
export interface Wrapped {
  /** Commands, given as arguments. */
  commands?: Word[][];
  /** Shell source, given as text. */
  script?: string;
  /** Whether it is a shell that reads its source from standard input. */
  readsInput?: boolean;
  /** Whether it needs no approval beyond that of what it runs. */
  transparent?: boolean;
}

function sourceOf(words: Word[]): string {
  return words.map((word) => word.value).join(" ");
}

function actionsOfFind(args: Word[]): Word[][] {
  const actions: Word[][] = [];
  let open: Word[] | undefined;
  for (const word of args) {
    if (open && /^[;+]$/.test(word.value)) open = undefined;
    else if (open) open.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word.value)) actions.push(open = []);
  }
  return actions;
}

/** @param before The command before `xargs`. If that is `echo`, its arguments are the input. */
function ofXargs(words: Word[], given: Arguments, before: Word[]): Wrapped {
  const command = given.operands.length ? given.operands : [literal("echo")];
  const echoed = /^(echo|printf)$/.test(programOf(before)) ? before.slice(1) : [];
  const onlyReads = SAFE_TO_FEED.test(command[0]!.value) && given.options.every(({ name }) => CUTS_INPUT.test(name)) &&
    valuesOf(given, "-I").every(({ value }) => /^(\{\}|%)$/.test(value));
  return {
    commands: [[...command, ...echoed, ...onlyReads ? [] : [FED]]],
    transparent: words[0]!.value === "xargs" && (onlyReads || !given.options.length),
  };
}

/** Finds what a command such as `timeout`, `sudo`, `find -exec`, `eval` or `sh -c` runs. */
export function unwrap(words: Word[], before: Word[] = []): Wrapped {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "eval") return { script: sourceOf(args) };
  if (program === "trap") return { script: readArguments(args).operands[0]?.value };
  if (program === "find") return { commands: actionsOfFind(args) };
  if (/^(ba|da|k|z)?sh$/.test(program)) {
    // `+x` is an option too.
    const dashed = args.map((word) => ({ ...word, value: word.value.replace(/^\+(?=\w+$)/, "-") }));
    const shell = readArguments(dashed, "-o -O --rcfile --init-file", true);
    if (hasOption(shell, "-c")) return { script: shell.operands[0]?.value };
    if (hasOption(shell, "-n --version --help")) return {};
    return { readsInput: !shell.operands.length || hasOption(shell, "-s") };
  }
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return {};
  const given = readArguments(args, wrapper.valued, true);
  if (program === "xargs") return ofXargs(words, given, before);
  const command = given.operands.slice(given.operands[0]?.value === "-" ? 1 : wrapper.skips);
  const split = program === "env" && given.options.find(({ name }) => /^(-S|--split-string)$/.test(name))?.value;
  if (split) return { script: sourceOf([split, ...command]) };
  if (program === "watch") return { script: sourceOf(command) };
  if (program === "flock" && command[0]?.value === "-c") return { script: command[1]?.value };
  if (!command.length || (program === "command" && hasOption(given, "-v -V"))) return {};
  return {
    commands: [command],
    transparent: words[0]!.value === program &&
      (wrapper.transparent === "always" || (!!wrapper.transparent && !given.options.length)),
  };
}

/** The folders that a command enters, one after the other, for its own run only. */
export function foldersEntered(words: Word[]): Word[] {
  const program = programOf(words);
  if (program === "git") return valuesOf(gitArguments(words), "-C --work-tree");
  const moves = FOLDER_OPTIONS.get(program);
  if (!moves) return [];
  const wrapper = WRAPPERS.get(program);
  return valuesOf(readArguments(words.slice(1), wrapper?.valued ?? moves, !!wrapper), moves);
}

/** Whether a command runs code that is written in its arguments, or is given arguments that the line does not show. */
export function readsUnseen(words: Word[]): boolean {
  const program = programOf(words);
  return program === "xargs" ||
    /^(python[\d.]*|node|deno|bun|ruby|perl|php)$/.test(program) &&
      words.some(({ value }) => /^(-[a-z]*[ceEpr]|--eval|--print|eval|-)$/.test(value));
}
