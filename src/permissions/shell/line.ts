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
import { readArguments } from "./options.ts";
import { type LinePart, programOf } from "./part.ts";
import { expandWord, isPredictable, literal, type Variables, type Word } from "./words.ts";
import { foldersEntered, unwrap } from "./wrappers.ts";

const MAX_WRAPPERS = 12;
const MAX_WORDS = 100_000;
const MAX_VALUES = 64;
const MAX_VALUE_LENGTH = 1024;
const MAX_FOLDERS = 16;
const MAX_FILES = 5000;
const MAX_PATH_DEPTH = 128;
const NO_FILE = /^(-|\/dev\/(null|stdin|stdout|stderr|tty|fd\/\d+)|[<>]\(.*\))$/s;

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

/** Parses a line that starts in the folder `start`. It does no I/O and never throws. */
export function readLine(text: string, start: string, paths: Pick<Paths, "locate" | "places">): Line {
  const flags = { unparsed: false, unreadable: false, unpredictable: false, unknownPaths: false, substitutes: false };
  const line: Line = { text: text.trim(), parts: [], phrases: [], files: [], ...flags };
  const assigned = new Map([["HOME", [paths.places.home]]]);
  /** Every folder that the shell may be in, since a `cd` can fail or be skipped. */
  let folders = [start];
  let parts = line.parts, source = text, wrappers = 0, loops = 0, wordsRead = 0;

  const variables: Variables = (name) => name === "PWD" ? folders.slice(0, 1) : assigned.get(name);

  function expand(word: Syntax | Assignment, values = variables): Word[] {
    const words = expandWord(word, values);
    if ((wordsRead += words.length) > MAX_WORDS) throw new RangeError("Too many words");
    return words;
  }

  function mayAlsoBeIn(others: string[]): void {
    folders = [...new Set([...folders, ...others])];
    if (folders.splice(MAX_FOLDERS).length) line.unpredictable = true;
  }

  function touch(access: FileAccess, word: Word, more?: Partial<FileUse>): void {
    if (!word.known) line.unpredictable = true;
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

  function changeFolder(args: Word[]): void {
    const [target = literal(paths.places.home)] = readArguments(args).operands;
    touch("Read", target, { guessed: true });
    if (loops || target.glob || target.value === "-") line.unpredictable = true;
    const before = folders;
    folders = folders.map((folder) => paths.locate(target.value, folder));
    if (!target.known || target.value === "-") mayAlsoBeIn(before);
  }

  function run(settings: string[], words: Word[], inputs: string[]): void {
    const program = programOf(words);
    const { commands = [], script, readsInput, transparent = false } = unwrap(words);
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
      line.unreadable ||= /[$`*?{)\]]/.test(program);
    }
    if (readsInput && !inputs.length) line.unreadable = true;
    const [before, entered] = [folders, foldersEntered(words)];
    for (const word of entered) {
      touch("Read", word);
      folders = folders.map((folder) => paths.locate(word.value, folder));
    }
    for (const { access, word, ...use } of fileArguments(words)) touch(access, word, { ...use, operand: true });
    if (program === "cd" || program === "pushd") changeFolder(words.slice(1));
    if (program === "popd") mayAlsoBeIn([start]);

    if (wrappers === MAX_WRAPPERS) throw new RangeError("Too many wrappers");
    const outer = parts;
    parts = part.inner, wrappers++;
    for (const command of commands) {
      const name = transparent ? 0 : Math.max(0, command.findIndex(({ value }) => !/^\w+=/.test(value)));
      run(command.slice(0, name).map(({ text }) => text), command.slice(name), inputs);
    }
    for (const nested of readsInput ? inputs : script ? [script] : []) readScript(nested);
    parts = outer, wrappers--;
    if (entered.length) folders = before;
  }

  function command(node: Command): void {
    forEachChild(node, visit);
    const settings = node.prefix.filter((item) => item.type === "Assignment").map((item) => item.text);
    const inputs = node.redirects.flatMap((item) =>
      item.type === "HereDoc" ? [item.body.text] : item.type === "HereString" && item.target ? [item.target.value] : []
    );
    if (node.redirects.length) line.phrases.push(source.slice(node.pos, node.end));
    const words = node.name ? [node.name, ...node.args] : [];
    // In a loop, the command runs once for each value of its variable.
    const names = words.flatMap(({ text }) => text.match(/(?<=\$\{?)\w+/g) ?? []);
    const rounds = names.reduce((most, name) => Math.max(most, assigned.get(name)?.length ?? 1), 1);
    for (let round = 0; round < rounds; round++) {
      const current: Variables = (name) => variables(name)?.slice(round % variables(name)!.length).slice(0, 1);
      run(settings, words.flatMap((word) => expand(word, current)), inputs);
    }
  }

  function assign(name: string, words: Word[]): void {
    if (name === "HOME" || name === "PWD") line.unpredictable = true;
    else if (words.length) {
      assigned.set(
        name,
        words.slice(0, MAX_VALUES).map(({ value }) => value.slice(0, MAX_VALUE_LENGTH)),
      );
    }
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
        const seen = new Set(before);
        node.commands.forEach((child, index) => {
          const alternative = node.operators[index - 1] === "||";
          if (alternative) mayAlsoBeIn([...seen]);
          visit(child);
          if (alternative) mayAlsoBeIn([...seen]);
          if (seen.size <= MAX_FOLDERS) folders.forEach((folder) => seen.add(folder));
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
        if (node.value.type === "Word") assign(node.name, expand(node.value));
        break;
      case "For":
      case "Select":
        // Capitals are the variables that steer programs, as is `path` in zsh.
        line.unpredictable ||= /^[A-Z]|^path$/.test(node.name.value);
        assign(node.name.value, node.wordlist?.flatMap((word) => expand(word)) ?? []);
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
    forEachChild(node, visit);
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
    if (start !== paths.places.project) touch("Read", literal(start), { guessed: true });
    readScript(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    line.unparsed = true;
  }
  return line;
}
