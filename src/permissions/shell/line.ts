import {
  type Assignment,
  type Command,
  forEachChild,
  parse,
  type Redirect,
  type SyntaxNode,
  type Word as Syntax,
} from "unbash";
import type { Paths } from "../paths.ts";
import type { FileAccess, FileUse } from "../types.ts";
import { fileArguments } from "./file_commands.ts";
import { hasOption, readArguments } from "./options.ts";
import { type LinePart, programOf } from "./part.ts";
import { expandWord, isPredictable, literal, type Variables, type Word } from "./words.ts";
import { foldersEntered, unwrap } from "./wrappers.ts";

// A line past any of these limits counts as unparsed, so that it is doubted rather than passed.
const MAX_WRAPPERS = 12;
const MAX_WORDS = 100_000;
const MAX_CHARACTERS = 10_000_000;
const MAX_VALUES = 1000;
const MAX_FOLDERS = 256;
const MAX_FILES = 5000;
const MAX_PATH_DEPTH = 128;
const NO_FILE = /^(-|\/dev\/(null|stdin|stdout|stderr|tty|fd\/\d+)|[<>]\(.*\))$/s;
const ASKS_VERSION = /^(-[vV]|--?version|--help)$/;
/** Syntax whose body may run never, or in a shell of its own. */
const BRANCH = /^(If|Case|For|Select|While|Subshell|Function)$|Expansion$|Substitution$/;

/** Variables that name a program by convention, with the programs that each may be. */
const USUAL_PROGRAMS = new Map(
  Object.entries({
    SHELL: "sh bash zsh",
    BASH: "bash",
    PYTHON: "python python3",
    PIP: "pip pip3",
    NODE: "node",
    NPM: "npm",
    MAKE: "make",
    CC: "cc gcc clang",
    CXX: "c++ g++ clang++",
    GO: "go",
    CARGO: "cargo",
    JAVA: "java",
    RUBY: "ruby",
    PERL: "perl",
    GIT: "git",
    DOCKER: "docker podman",
    SUDO: "sudo",
    EDITOR: "vi vim nano",
    VISUAL: "vi vim nano",
    PAGER: "less more",
  }).map(([name, programs]) => [name, programs.split(" ")]),
);

/** What a shell line runs and touches. */
export interface Line {
  text: string;
  /** Its simple commands, those in substitutions and function bodies included. */
  parts: LinePart[];
  /** Its pipelines, lists and redirected commands as written, for rules that hold an operator. */
  phrases: string[];
  files: FileUse[];
  /** It is not valid shell, or is past a limit, so the other fields may be incomplete. */
  unparsed: boolean;
  /** It is valid, but the name of a program is out of sight, as in `$PROGRAM` or `cat x | sh`. */
  unreadable: boolean;
  /** Some argument, path or variable is known only when it runs. */
  unpredictable: boolean;
  /** A file that it reads is known only when it runs, as in `cat $FILE`. */
  unknownPaths: boolean;
  /** It holds a variable or a command substitution. */
  substitutes: boolean;
}

/** The commands of a line, with those that they run in turn. */
export function everyPart(parts: LinePart[]): LinePart[] {
  return parts.flatMap((part) => [part, ...everyPart(part.inner)]);
}

/** Whether the name of a command's program is out of sight, and it is told to do more than describe itself. */
function hidesProgram(words: Word[]): boolean {
  const [name, ...args] = words;
  const isOnlyAsked = /^\$\{?\w+\}?$/.test(name!.value) && args.length === 1 && ASKS_VERSION.test(args[0]!.value);
  return /[$`*?{)\]]/.test(programOf(words)) && !isOnlyAsked;
}

/** Parses a line that starts in the folder `start`. It does no I/O and never throws. */
export function readLine(text: string, start: string, paths: Pick<Paths, "locate" | "normal" | "places">): Line {
  const flags = { unparsed: false, unreadable: false, unpredictable: false, unknownPaths: false, substitutes: false };
  const line: Line = { text: text.trim(), parts: [], phrases: [], files: [], ...flags };
  const assigned = new Map([["HOME", [paths.places.home]]]);
  /** Every folder that the shell may be in, since a `cd` can fail or be skipped. */
  let folders = [start];
  /** Where the next command is listed, and the source that the positions of nodes refer to. */
  let parts = line.parts, source = text;
  /** How deep the walk is in wrappers, loops and branches. */
  let wrappers = 0, loops = 0, branches = 0;
  let wordsRead = 0, charactersRead = 0;

  const variables: Variables = (name) => name === "PWD" ? folders.slice(0, 1) : assigned.get(name);

  function expand(word: Syntax | Assignment, values = variables, splitsVariables = true): Word[] {
    const words = expandWord(word, values, splitsVariables);
    wordsRead += words.length;
    for (const { value } of words) charactersRead += value.length;
    if (words[0]?.pastLimit || wordsRead > MAX_WORDS || charactersRead > MAX_CHARACTERS) {
      throw new RangeError("Too many words");
    }
    return words;
  }

  function mayAlsoBeIn(others: string[]): void {
    folders = [...new Set([...folders, ...others])];
    if (folders.length > MAX_FOLDERS) throw new RangeError("Too many folders");
  }

  function touch(access: FileAccess, word: Word, more?: Partial<FileUse>): void {
    if (!word.known && !more?.incidental) line.unpredictable = true;
    if (!word.known && access === "Read") line.unknownPaths = true;
    if (!word.value || NO_FILE.test(word.value)) return;
    for (const path of new Set(folders.map((folder) => paths.locate(word.value, folder)))) {
      const tooMuch = line.files.length === MAX_FILES || path.split("/", MAX_PATH_DEPTH).length === MAX_PATH_DEPTH;
      if (tooMuch) throw new RangeError("Too many files, or too deep a path");
      line.files.push({ access, path, glob: word.glob, ...more });
    }
  }

  function redirect({ operator, target }: Redirect): void {
    for (const word of target ? expand(target) : []) {
      if (operator.endsWith("&") && /^(\d+-?|-)$/.test(word.value)) continue;
      if (operator.includes("<")) touch("Read", word);
      if (operator.includes(">")) touch("Edit", word);
    }
  }

  /** Entering a folder counts as reading it, since whatever runs there can read its files unseen. */
  function changeFolder(args: Word[]): void {
    const given = readArguments(args);
    const [target = literal(paths.places.home)] = given.operands;
    touch("Read", target);
    if (loops || target.glob || target.value === "-") line.unpredictable = true;
    const before = folders;
    folders = folders.map((folder) => paths.locate(target.value, folder));
    // Without -P, the shell drops `..` with the name before it, even when that is a link.
    if (!hasOption(given, "-P")) folders = folders.map(paths.normal);
    if (!target.known || target.value === "-") mayAlsoBeIn(before);
  }

  /** Notes one simple command. `inputs` are its here-documents. */
  function run(settings: string[], words: Word[], inputs: string[]): void {
    const program = programOf(words);
    const { commands = [], script, readsInput, transparent = false } = unwrap(words, parts.at(-1)?.words);
    const part: LinePart = {
      settings,
      words,
      inner: [],
      transparent,
      moved: folders.some((folder) => folder !== paths.places.project),
    };
    parts.push(part);
    if (words.some((word) => !word.inert)) line.unpredictable = true;
    if (words[0] && (words[0].glob || !words[0].known)) {
      line.unpredictable = true;
      line.unreadable ||= hidesProgram(words);
    }
    if (readsInput && !inputs.length) line.unreadable = true;
    const [before, entered] = [folders, foldersEntered(words)];
    for (const word of entered) {
      touch("Read", word, { incidental: true });
      folders = folders.map((folder) => paths.locate(word.value, folder));
    }
    // Tar looks for its archive in the folder that it started in.
    if (program === "tar") mayAlsoBeIn(before);
    for (const { access, word, ...use } of fileArguments(words)) touch(access, word, { ...use, operand: true });
    if (program === "cd" || program === "pushd") changeFolder(words.slice(1));
    if (program === "popd") mayAlsoBeIn([start]);
    if (program === "read") { for (const { value } of words.slice(1)) assign(value, [literal("$(read)")]); }

    if (wrappers === MAX_WRAPPERS) throw new RangeError("Too many wrappers");
    const outer = parts;
    parts = part.inner, wrappers++;
    for (const command of commands) {
      const name = transparent ? 0 : Math.max(0, command.findIndex(({ value }) => !/^\w+=/.test(value)));
      const settings = command.slice(0, name);
      for (const { value } of settings) assign(value.split("=", 1)[0]!, [literal(value.replace(/^\w+=/, ""))], true);
      run(settings.map(({ text }) => text), command.slice(name), inputs);
    }
    for (const nested of readsInput ? inputs : script ? [script] : []) readScript(nested);
    parts = outer, wrappers--;
    if (entered.length) folders = before;
  }

  /** Every combination of values that the variables in a command may have, as in nested loops. */
  function combinationsFor(words: (Syntax | Assignment)[]): Map<string, string>[] {
    const written = words.map(({ text }) => text).join(" ");
    const mentions = new Map([...written.matchAll(/\$\{?(\w+)(:?[-=])?/g)].map(([, name, sign]) => [name!, sign]));
    let combinations = [new Map<string, string>()];
    for (const [name, hasDefault] of mentions) {
      const values = variables(name) ?? (hasDefault ? undefined : USUAL_PROGRAMS.get(name));
      if (!values) continue;
      if (combinations.length * values.length > MAX_VALUES) throw new RangeError("Too many values");
      combinations = combinations.flatMap((others) => values.map((value) => new Map(others).set(name, value)));
    }
    return combinations;
  }

  function command(node: Command): void {
    // An assignment before a program's name holds for that command only.
    inBranch(!!node.name, () => forEachChild(node, visit));
    const settings = node.prefix.filter((item) => item.type === "Assignment").map((item) => item.text);
    const inputs = node.redirects.flatMap((item) =>
      item.type === "HereDoc" ? [item.body.text] : item.type === "HereString" && item.target ? [item.target.value] : []
    );
    if (node.redirects.length) line.phrases.push(source.slice(node.pos, node.end));
    const words = node.name ? [node.name, ...node.args] : [];
    const before = folders;
    const after = combinationsFor(words).flatMap((values) => {
      const current: Variables = (name) => values.has(name) ? [values.get(name)!] : variables(name);
      folders = before;
      run(settings, words.flatMap((word) => expand(word, current)), inputs);
      return folders;
    });
    folders = [];
    mayAlsoBeIn(after);
  }

  /** @param keepsOld Whether the variable may still have one of its earlier values. */
  function assign(name: string, words: Word[], keepsOld = branches > 0): void {
    if (name === "HOME" || name === "PWD") line.unpredictable = true;
    else if (words.length) {
      const values = new Set([...keepsOld && assigned.get(name) || [], ...words.map(({ value }) => value)]);
      if (values.size > MAX_VALUES) throw new RangeError("Too many values");
      assigned.set(name, [...values]);
    }
  }

  function inBranch(isBranch: boolean, walk: () => void): void {
    branches += Number(isBranch);
    walk();
    branches -= Number(isBranch);
  }

  function visit(node: SyntaxNode): void {
    const before = folders;
    switch (node.type) {
      case "Command":
        return command(node);
      case "Script": {
        const outer = source;
        line.unparsed ||= !!node.errors?.length;
        source = node.source ?? source;
        forEachChild(node, visit);
        source = outer;
        return;
      }
      case "AndOr": {
        // After `&&` the last `cd` has worked. Around `||`, and after the list, any of them may have been the last.
        const seen = new Set(before);
        node.commands.forEach((child, index) => {
          const alternative = node.operators[index - 1] === "||";
          if (alternative) mayAlsoBeIn([...seen]);
          inBranch(index > 0, () => visit(child));
          if (alternative) mayAlsoBeIn([...seen]);
          folders.forEach((folder) => seen.add(folder));
        });
        line.phrases.push(source.slice(node.pos, node.end));
        return mayAlsoBeIn([...seen]);
      }
      case "Pipeline":
        line.phrases.push(source.slice(node.pos, node.end));
        return forEachChild(node, (child) => (visit(child), mayAlsoBeIn(before)));
      case "Redirected":
        node.redirects.forEach(visit);
        return visit(node.command);
      case "Redirect":
        redirect(node);
        break;
      case "Assignment":
        if (node.index) line.unpredictable = true;
        if (node.value.type === "Word") assign(node.name, expand(node.value, variables, false));
        // An array is taken for a variable that may have any of its elements as its value.
        else assign(node.name, node.value.elements.flatMap((word) => expand(word)), node.append || undefined);
        break;
      case "For":
      case "Select":
        // A loop over a variable such as PATH, or zsh's `path`, changes which programs run.
        line.unpredictable ||= /^[A-Z]|^path$/.test(node.name.value);
        assign(node.name.value, node.wordlist?.flatMap((word) => expand(word)) ?? [], false);
        break;
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        line.substitutes = true;
        line.unparsed ||= !node.script;
        break;
      case "SimpleExpansion":
      case "ParameterExpansion":
      case "ArithmeticExpansion":
        line.substitutes = true;
        line.unpredictable ||= !isPredictable(node.text);
        break;
      case "TestUnary":
      case "TestBinary":
        // These evaluate their operands as arithmetic, which can run commands.
        line.unpredictable ||= /^-(v|eq|ne|lt|le|gt|ge)$/.test(node.operator);
        break;
      case "ArithmeticCommand":
      case "ArithmeticFor":
      case "Coproc":
      case "FileDescriptorVariable":
      case "Function":
        line.unpredictable = true;
    }
    const repeats = /^(For|Select|While)$/.test(node.type) ? 1 : 0;
    loops += repeats;
    inBranch(BRANCH.test(node.type), () => forEachChild(node, visit));
    loops -= repeats;
    if (/^Subshell$|Expansion$|Substitution$/.test(node.type)) folders = before;
    else if (folders !== before) mayAlsoBeIn(before);
  }

  function readScript(script: string): void {
    const outer = source;
    source = script;
    visit(parse(script));
    source = outer;
  }

  try {
    if (start !== paths.places.project) touch("Read", literal(start));
    readScript(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    line.unparsed = true;
  }
  return line;
}
