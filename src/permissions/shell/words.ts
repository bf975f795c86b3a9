import type { Assignment, BraceExpansionPart, CommandExpansionPart, Word as Syntax, WordPart } from "unbash";
import { BRACE_LIMITS, expandBraces } from "../../text/mod.ts";

/** Marks the places where the shell splits a variable's value into several words. */
const SPLIT = "\0";

/** One argument, as far as it can be known before the line runs. */
export interface Word {
  /** As written. */
  text: string;
  /** Without quotes, and with what is known filled in. */
  value: string;
  /** Whether `value` is certain. */
  known: boolean;
  /** Whether it is sure to stay one argument that is no option, even if its value is not known. */
  inert: boolean;
  /** Whether the shell expands it as a glob. */
  glob: boolean;
  /** Set when it stands for more words than can be written out. */
  pastLimit?: boolean;
}

/** The values that the line itself may have given to its variables, and those of `HOME` and `PWD`. */
export type Variables = (name: string) => string[] | undefined;

/** A word that holds just this text. */
export function literal(value: string): Word {
  return { text: value, value, known: true, inert: true, glob: false };
}

/** The name in `$NAME`, `${NAME}` or `${NAME[index]}`. */
function variableName(text: string): string {
  return text.replace(/^\$\{?|(\[[\w@*$]+\])?\}$/g, "");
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

/** The program that `$(which NAME)` or `$(command -v NAME)` looks up. */
function programLookedUp({ text }: CommandExpansionPart): string | undefined {
  return /^(?:\$\(|`) *(?:which|command -v|type -[pP]) +([\w.+-]+) *[)`]$/.exec(text)?.[1];
}

/**
 * Expands a word as far as possible. Braces, and a variable that may have several values, give several words.
 *
 * @param splitsVariables Whether an unquoted variable is split at its spaces, as in a command's arguments.
 */
export function expandWord(syntax: Syntax | Assignment, variables: Variables, splitsVariables = false): Word[] {
  const { text } = syntax;
  if (syntax.type === "Assignment") return [literal(text)];
  let known = true, maySplit = false, isSplit = false, glob = false, pastLimit = false;

  /** Every way to take one choice from each list, joined. */
  function combine(lists: string[][]): string[] {
    return lists.reduce((starts, choices) => {
      pastLimit ||= starts.length * choices.length > BRACE_LIMITS.count;
      return pastLimit ? [""] : starts.flatMap((start) => choices.map((choice) => start + choice));
    }, [""]);
  }

  function valuesOfWord({ parts, value }: Syntax, quoted: boolean): string[] {
    return parts ? combine(parts.map((part) => valuesOfPart(part, quoted))) : [value];
  }

  function unknown(source: string, quoted: boolean): string[] {
    known = false;
    maySplit ||= !quoted;
    return [source];
  }

  function ofBraces({ parts, text }: BraceExpansionPart): string[] {
    // The library reads a backslash as an escape only before the characters that are special to it.
    const bare = (source: string) => source.replace(/\\(.)/gs, (both, last) => /[\\{},.]/.test(last) ? both : last);
    const escaped = (value: string) => value.replace(/[\\{},.]/g, "\\$&");
    const insides = parts?.map((part) =>
      part.type === "Literal" ? [bare(part.text)] : valuesOfPart(part, false).map(escaped)
    );
    return combine(insides ?? [[bare(text.slice(1, -1))]]).flatMap((inside) => {
      const expansion = pastLimit ? undefined : expandBraces(`{${inside}}`);
      pastLimit = expansion?.kind !== "expanded";
      return expansion?.kind === "expanded" ? expansion.texts : [""];
    });
  }

  /** `${NAME:-word}` is taken to be the word unless the line has set the variable. */
  function ofVariable(part: WordPart, quoted: boolean): string[] {
    known &&= isPredictable(part.text);
    if (
      part.type === "ParameterExpansion" && part.operation?.type === "Default" && /[-=]/.test(part.operation.operator)
    ) {
      const fallback = valuesOfWord(part.operation.operand, quoted);
      return (variables(part.parameter) ?? [""]).flatMap((value) => value || fallback);
    }
    return variables(variableName(part.text)) ?? [part.text];
  }

  function valuesOfPart(part: WordPart, quoted: boolean): string[] {
    switch (part.type) {
      case "DoubleQuoted":
      case "LocaleString":
        return combine(part.parts.map((child) => valuesOfPart(child, true)));
      case "BraceExpansion":
        return ofBraces(part);
      case "SimpleExpansion":
      case "ParameterExpansion":
        return ofVariable(part, quoted).map((value) => {
          glob ||= value !== part.text && /[*?[]/.test(value);
          // The spaces in `$(a b)` are not those of its output.
          if (quoted || !splitsVariables || known || /[$`]/.test(value)) return value;
          isSplit = true;
          return value.replace(/\s+/g, SPLIT);
        });
      case "CommandExpansion": {
        const message = quoted ? quotedText(part) : undefined;
        if (message !== undefined) return [message];
        const program = programLookedUp(part);
        return unknown(program ? `${part.text}/${program}` : part.text, quoted);
      }
      case "ArithmeticExpansion":
      case "ProcessSubstitution":
        return [part.text];
      case "ExtendedGlob":
        return unknown(part.text, quoted);
      default:
        glob ||= part.type === "Glob";
        // The shell ends `$'…'` at a zero byte.
        return part.value.split("\0", 1);
    }
  }

  let values = valuesOfWord(syntax, false);
  if (pastLimit) return [{ text, value: text, known: false, inert: false, glob: false, pastLimit }];
  if (isSplit) values = values.flatMap((value) => value.split(SPLIT)).filter(Boolean);
  // A tilde counts at the start of a word, and of each word that braces give.
  if (/^[~{]/.test(text)) {
    values = values.map((value) => value.replace(/^~(?=\/|$)/, () => variables("HOME")![0]!));
    known &&= !values.some((value) => value.startsWith("~"));
  }
  return values.map((value) => ({
    text: values.length > 1 ? value : text,
    value,
    known,
    inert: known || (!maySplit && /^[^-$`~]/.test(value)),
    glob,
  }));
}
