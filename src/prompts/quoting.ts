import { type Command, forEachChild, parse, type SyntaxNode, type Word } from "unbash";
import { literal, unwrap, type Word as Argument } from "../permissions/mod.ts";
import type { Value } from "./placeholders.ts";

/** Writes a value so that it is data at one place in a script, or gives `undefined` when that cannot be done. */
export type Quote = (value: Value) => string | undefined;

/** Matches the stand-ins for values. They are made of characters that mean nothing to a shell. */
export const MARKER = /\uE000\d+\uE001/g;

/** The stand-in for the value with this number. */
export function marker(index: number): string {
  return `\uE000${index}\uE001`;
}

const PLAIN = /^[\w./:@+-]+$/;

const only = (pattern: RegExp): Quote => ({ text }) => pattern.test(text) ? text : undefined;
const inSingle = (text: string) => text.replaceAll("'", `'"'"'`);
const asWord = (text: string) => PLAIN.test(text) ? text : `'${inSingle(text)}'`;

/** For a place whose quoting we do not know. */
export const plainOnly: Quote = only(/^[\p{L}\p{N}_./:@+ -]*$/u);
const wholeNumber = only(/^-?\d+$/);
const severalWords: Quote = ({ words }) => words.map(asWord).join(" ");
const oneWord: Quote = ({ text, words }) => asWord(words.length === 1 ? words[0]! : text);

/** The nodes that change the quoting of what they hold. */
const QUOTES: Partial<Record<SyntaxNode["type"], Quote>> = {
  Command: severalWords,
  For: severalWords,
  Select: severalWords,
  ArrayValue: severalWords,
  Assignment: oneWord,
  Redirect: oneWord,
  HereString: oneWord,
  Case: oneWord,
  TestCommand: oneWord,
  SingleQuoted: ({ text }) => inSingle(text),
  DoubleQuoted: ({ text }) => text.replace(/[\\$`"]/g, "\\$&"),
  LocaleString: plainOnly,
  AnsiCQuoted: ({ text }) => text.replace(/[\\']/g, "\\$&"),
};

/** The nodes in which quotes do not keep a value from being evaluated, whatever else they hold. */
function strictQuote(node: SyntaxNode): Quote | undefined {
  if (node.type === "TestBinary") return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) ? wholeNumber : undefined;
  if (node.type === "TestUnary") return node.operator === "-v" ? plainOnly : undefined;
  if ((node.type === "Assignment" && node.index) || (node.type === "Command" && node.name?.value === "let")) {
    return plainOnly;
  }
  if (/^Arithmetic(?!For)|^Slice$/.test(node.type)) return wholeNumber;
  if (/^(Parameter|Simple|Brace)Expansion$|Glob$|^HereDocDelimiter$/.test(node.type)) return plainOnly;
}

/** Applies `inner`, then `outer` to its result. */
function within(outer: Quote, inner: Quote): Quote {
  return (value) => {
    const text = inner(value);
    return text === undefined ? undefined : outer({ text, words: [text] });
  };
}

/** The source that a command hands to another shell, as `sh -c` and `eval` do. */
function scriptsOf(node: Command): string[] {
  const scripts = (words: Argument[]): string[] => {
    const { commands = [], script, readsInput } = unwrap(words);
    const inputs = node.redirects.map((item) => item.type === "HereDoc" ? item.body.text : item.target?.value ?? "");
    return readsInput ? inputs : script ? [script] : commands.flatMap(scripts);
  };
  const words = [node.name, ...node.args].filter((word): word is Word => word?.type === "Word");
  return scripts(words.map(({ value }) => literal(value)));
}

/** How to quote each marker of a script, and the words that end its heredocs. Markers in comments are absent. */
export function findQuoting(script: string): { quotes: Map<string, Quote>; delimiters: string[] } {
  const quotes = new Map<string, Quote>();
  const delimiters: string[] = [];
  // A quote means something else after a backslash or a dollar sign, and anything in a script that does not parse.
  const broken = new Set<string>(script.match(new RegExp(`(?<=[\\\\$])${MARKER.source}`, "g")));
  const wrap = (text: string, change: (quote: Quote, key: string) => Quote) =>
    text.match(MARKER)?.forEach((key) => quotes.has(key) && quotes.set(key, change(quotes.get(key)!, key)));

  function visit(node: SyntaxNode, outer: Quote, strict?: Quote): void {
    let quote = QUOTES[node.type] ?? outer;
    if (node.type === "HereDoc") {
      if (node.delimiter) delimiters.push(node.delimiter.value);
      quote = ({ text }) => node.delimiter?.quoted ? text : text.replace(/[\\$`]/g, "\\$&");
    }
    const limit = node.type === "Script" ? strict && plainOnly : strict ?? strictQuote(node);
    // Each marker in this node gets this node's quoting, until the child that holds it sets its own. In a substitution,
    // a marker that no child holds is in a comment, and gets none.
    const own = "text" in node ? node.text : node.type === "ArithmeticWord" ? node.value : "";
    for (const key of own.match(MARKER) ?? []) {
      if ("script" in node) quotes.delete(key);
      else quotes.set(key, limit ?? quote);
    }
    forEachChild(node, (child) => visit(child, quote, limit));

    if (node.type === "CommandExpansion" && node.text.startsWith("`")) {
      wrap(node.text, (inner) => within(only(/^[^\\`]*$/), inner));
    } else if (node.type === "Command") {
      for (const source of scriptsOf(node).filter((text) => text.match(MARKER) && text.length < script.length)) {
        const nested = findQuoting(source);
        delimiters.push(...nested.delimiters);
        wrap(source, (quote, key) => within(quote, nested.quotes.get(key) ?? plainOnly));
      }
    } else if (node.type === "Script" && node.errors?.length) {
      script.match(MARKER)?.forEach((key) => broken.add(key));
    }
  }

  visit(parse(script), plainOnly);
  for (const key of broken) quotes.set(key, within(quotes.get(key) ?? plainOnly, only(PLAIN)));
  return { quotes, delimiters };
}
