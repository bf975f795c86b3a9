import type { Assignment, CommandExpansionPart, Word as Syntax, WordPart } from "unbash";

const MAX_ALTERNATIVES = 256;

/** One argument, as far as it can be known before the line runs. */
export interface Word {
  /** As written. */
  text: string;
  /** Without quotes, and with what is known filled in. */
  value: string;
  /** Whether `value` is certain. */
  known: boolean;
  /** Whether it is at least certain to be one argument and no option. */
  inert: boolean;
  /** Whether the shell expands it as a glob. */
  glob: boolean;
}

/** The values that the line itself may have given to its variables, and those of `HOME` and `PWD`. */
export type Variables = (name: string) => string[] | undefined;

/** A word that holds just this text. */
export function literal(value: string): Word {
  return { text: value, value, known: true, inert: true, glob: false };
}

/** The name in `$NAME` or `${NAME}`. */
function variableName(text: string): string {
  return text.replace(/^\$\{?|\}$/g, "");
}

/** Whether an expansion does the same whatever the environment and earlier commands hold. */
export function isPredictable(text: string): boolean {
  return /^(\$(HOME|PWD|\?|\{(HOME|PWD)\})|\$?\(\([\d\s+*/%()<>=!-]*\)\))$/.test(text);
}

/** The text of `$(cat <<'END' ... END)`, the usual way to pass a long message. */
function quotedText({ script }: CommandExpansionPart): string | undefined {
  const command = script?.commands.length === 1 ? script.commands[0]!.command : undefined;
  if (command?.type !== "Command" || command.name?.text !== "cat" || command.suffix.length !== 1) return undefined;
  const [input] = command.suffix;
  return input?.type === "HereDoc" && input.delimiter?.quoted ? input.body.text.trimEnd() : undefined;
}

/** Expands a word as far as possible. Braces and loop variables give several. */
export function expandWord(syntax: Syntax | Assignment, variables: Variables): Word[] {
  const { text } = syntax;
  if (syntax.type === "Assignment") return [literal(text)];
  let values = [""];
  let known = true, splits = false, glob = false;

  function append(choices: string[]): void {
    if (values.length * choices.length > MAX_ALTERNATIVES) return unknown("*", false);
    values = values.flatMap((value) => choices.map((choice) => value + choice));
  }

  function unknown(source: string, quoted: boolean): void {
    known = false;
    splits ||= !quoted;
    append([source]);
  }

  function add(part: WordPart, quoted: boolean): void {
    switch (part.type) {
      case "DoubleQuoted":
      case "LocaleString":
        return part.parts.forEach((child) => add(child, true));
      case "BraceExpansion": {
        const inside = part.text.slice(1, -1);
        if (!inside.includes(",") || /[{$`'"\\~]/.test(inside)) return unknown(part.text, false);
        glob ||= /[*?[]/.test(inside);
        return append(inside.split(","));
      }
      case "SimpleExpansion":
      case "ParameterExpansion": {
        const choices = variables(variableName(part.text));
        known &&= isPredictable(part.text);
        glob ||= !!choices?.some((choice) => /[*?[]/.test(choice));
        return append(choices ?? [part.text]);
      }
      case "CommandExpansion": {
        const message = quoted ? quotedText(part) : undefined;
        return message === undefined ? unknown(part.text, quoted) : append([message]);
      }
      case "ArithmeticExpansion":
      case "ProcessSubstitution":
        return append([part.text]);
      case "ExtendedGlob":
        return unknown(part.text, quoted);
      default:
        glob ||= part.type === "Glob";
        return append([part.value]);
    }
  }

  if (syntax.parts) syntax.parts.forEach((part) => add(part, false));
  else values = [syntax.value];
  if (text.startsWith("~")) {
    if (/^~(\/|$)/.test(text)) values = values.map((value) => variables("HOME")![0] + value.slice(1));
    else known = false;
  }
  return values.map((value) => ({
    text: values.length > 1 ? value : text,
    value,
    known,
    inert: known || (!splits && /^[^-$`~]/.test(value)),
    glob,
  }));
}
