const WORD = /(?:\\["'\\\s]|"(?:\\.|[^"\\])*"|'[^']*'|\S)+/gs;
const QUOTING = /\\(["'\\\s])|"((?:\\.|[^"\\])*)"|'([^']*)'/gs;

/** Splits typed text into arguments. Quotes group words; a lone quote and the backslashes of a path are kept. */
export function splitArguments(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) =>
    word.replace(QUOTING, (_, escaped, double, single) => escaped ?? single ?? double)
  );
}
