import { LIMITS } from "./limits.ts";

/** The most words that are tried together as one path with spaces. */
const LONGEST_NAME = 12;
/** No list of paths within the limits is longer. */
const LONGEST_LIST = LIMITS.files * 260;

/** Characters that are common in code and rare in paths. */
const CODE = /[;{}=<>|`$"'!?]|\w\(|^[#*]|(^|\s)(\/\/|\/\*|[-+*/%&:]+(\s|$))/;
const ENDS_AS_FILE = /\.[A-Za-z]\w{0,11}$/;

const unquote = (text: string) => text.replace(/^(["'])(.*)\1$/, "$2");

function looksLikePath(text: string): boolean {
  return !CODE.test(text) && (ENDS_AS_FILE.test(text) || /[\\/]/.test(text) && !/\s/.test(text));
}

/** Splits one line into files, and the runs of words between them that name none. The longest name wins. */
function splitLine(line: string, exists: (path: string) => boolean): { found: string[]; missing: string[] } {
  const words = [...line.matchAll(/"[^"]+"|'[^']+'|[^\s,]+/g)];
  const span = (from: number, to: number) =>
    unquote(line.slice(words[from]?.index, (words[to]?.index ?? 0) + (words[to]?.[0].length ?? 0)));
  const found: string[] = [];
  const missing: string[] = [];
  let unknownSince: number | undefined;
  for (let from = 0; from < words.length; from++) {
    let to = Math.min(words.length, from + LONGEST_NAME) - 1;
    while (to >= from && !exists(span(from, to))) to--;
    if (to >= from) {
      found.push(span(from, to));
      [from, unknownSince] = [to, undefined];
    } else {
      if (unknownSince !== undefined) missing.pop();
      missing.push(span(unknownSince ??= from, from));
    }
  }
  return { found, missing };
}

/**
 * Tells a list of paths from code, and gives the paths, or `undefined` for code.
 *
 * It is a list when all of it names files. Throws when it reads like a list but part of it names none.
 */
export function pathsIn(input: string, exists: (path: string) => boolean): string[] | undefined {
  if (input.length > LONGEST_LIST) return undefined;
  const text = input.trim();
  const lines = text.split(/\r?\n/).map((line) => line.trim()).filter(Boolean);
  const paths: string[] = [];
  const mistyped: string[] = [];
  for (const line of lines) {
    const { found, missing } = splitLine(line, exists);
    // A word alone is nothing to review, so it must be a path.
    const listed = /^[\w.-]+$/.test(text) || line.split(",").map((entry) => unquote(entry.trim())).filter(Boolean)
      .every((entry) => exists(entry) || looksLikePath(entry) || missing.every(looksLikePath));
    if (!listed) return undefined;
    paths.push(...found);
    mistyped.push(...missing);
  }
  if (mistyped.length === 0) return paths.length > 0 ? paths : undefined;
  throw new Error(
    `There is no such file: ${mistyped.map((path) => `"${path}"`).join(", ")}. Nothing was reviewed. ` +
      "If this is code rather than a path, put it in a ``` fence.",
  );
}
