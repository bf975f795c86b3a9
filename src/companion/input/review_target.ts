import { CALL_LIMITS } from "./limits.ts";

/** The most words that are tried together as one path with spaces. */
const LONGEST_NAME = 12;
/** More words than any list within the limits has, so the rest need not be looked at. */
const MOST_WORDS = (CALL_LIMITS.files + 1) * LONGEST_NAME;

const WORD = /"[^"\n]{1,1000}"|'[^'\n]{1,1000}'|[^\s,]+/g;
/** What is common in code and rare in paths. */
const CODE = /[;{}=<>|`$"'!?]|\w\(|^(#|\/\/|\/\*)|(^|\s)[-+*/%&:]{1,3}(\s|$)/;
/** A last word with an extension or a separator. */
const PATH_ENDING = /\.[A-Za-z]\w{0,11}$|[\\/][^\s\\/]*$/;

/**
 * Tells a list of paths from code, and gives the paths, or `undefined` for code.
 *
 * It is a list when all of it names files. Throws when it reads like a list but part of it names none.
 */
export function pathsToReview(input: string, exists: (path: string) => boolean): string[] | undefined {
  const words: { start: number; end: number }[] = [];
  for (const { index, 0: word } of input.matchAll(WORD)) {
    if (words.push({ start: index, end: index + word.length }) === MOST_WORDS) break;
  }
  const span = (from: number, to: number) =>
    input.slice(words[from]?.start, words[to]?.end).replace(/^(["'])(.*)\1$/, "$2");
  const endsEntry = (at: number) =>
    !words[at] || !words[at + 1] || /[,\n]/.test(input.slice(words[at].end, words[at + 1]?.start));
  const isFile = (from: number, to: number) => exists(span(from, to));

  const found: string[] = [];
  const missing: string[] = [];
  let bareWords = 0;
  for (let from = 0; from < words.length && found.length + missing.length <= CALL_LIMITS.files;) {
    const ends = words.slice(from, from + LONGEST_NAME).map((_, offset) => from + offset);
    const fileEnd = ends.findLast((to) => isFile(from, to));
    const to = fileEnd ??
      ends.find((to) => endsEntry(to) || isFile(to + 1, to + 1) || PATH_ENDING.test(span(from, to)));
    if (to === undefined) return undefined;
    const name = span(from, to);
    if (fileEnd === undefined && CODE.test(name)) return undefined;
    if (fileEnd === undefined && !PATH_ENDING.test(name)) {
      // A word that stands alone may be a mistyped `Makefile`. Among other words it is code.
      if (from !== to || !endsEntry(from - 1) || !endsEntry(to)) return undefined;
      bareWords++;
    }
    (fileEnd === undefined ? missing : found).push(name);
    from = to + 1;
  }

  if (missing.length === 0) return found.length > 0 ? found : undefined;
  if (bareWords > 1 && bareWords === found.length + missing.length) return undefined;
  throw new Error(
    `There is no such file: ${missing.map((path) => `"${path}"`).join(", ")}. Nothing was reviewed. ` +
      "If this is code rather than a path, put it in a ``` fence.",
  );
}
