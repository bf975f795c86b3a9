/**
 * Tests a user's regular expression in bounded time.
 *
 * JavaScript engines backtrack. On a pattern such as `(\w+)+x`, V8 runs for years, and Bun gives up and wrongly reports
 * no match. The linear-time libraries lack lookahead, which matchers do use. So a pattern that could backtrack is run
 * here instead: each part works out once, for each position in the text, all the positions at which it can end.
 *
 * @module
 */

/** A set of positions in the text, one bit each. */
type Positions = bigint;
/** Where a part of the pattern can end, when it starts at one position. */
type Part = (start: number) => Positions;

const MOST_GROUPS = 200;
const TOKEN =
  /\((?:\?(?:<?[=!]|<[^>]*>|[a-z-]*:))?|\[(?:\\.|[^\]\\])*\]|\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|k<[^>]*>|\d+|.)|(?:[*+?]|\{\d+,?\d*\})\??|./gs;
const QUANTIFIER = /^(?:[*+?]|\{(\d+)(,?)(\d*)\})/;
const BACK_REFERENCE = /^\\(?:[1-9]|k<)/;

const only = (position: number): Positions => 1n << BigInt(position);

function advance(part: Part, starts: Positions): Positions {
  let ends = 0n;
  for (let start = 0; starts; start++, starts >>= 1n) if (starts & 1n) ends |= part(start);
  return ends;
}

function remembered(part: Part): Part {
  const known: Positions[] = [];
  return (start) => known[start] ??= part(start);
}

function boundsOf([sign, least, comma, most]: RegExpExecArray): [number, number] {
  if (least) return [Number(least), comma ? Number(most || Infinity) : Number(least)];
  return [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
}

function repeated(part: Part, [least, most]: [number, number], text: string): Part {
  return remembered((start) => {
    let ends = only(start);
    // More rounds than the text has positions can only add empty matches.
    for (let round = 0; round < Math.min(least, text.length + 1); round++) ends = advance(part, ends);
    for (let round = least, fresh = ends; fresh && round < most; round++) ends |= fresh = advance(part, fresh) & ~ends;
    return ends;
  });
}

function matchesWithoutBacktracking(tokens: readonly string[], text: string): boolean {
  const everywhere = only(text.length + 1) - 1n;
  let next = 0;

  function atom(token: string, flags: string): Part {
    if (token.startsWith("(")) return group(token, flags);
    // It stands for any text, so that a guard in doubt runs.
    if (BACK_REFERENCE.test(token)) return (start) => everywhere & -only(start);
    const single = new RegExp(token, `y${flags}`);
    return remembered((start) => {
      single.lastIndex = start;
      return single.test(text) ? only(single.lastIndex) : 0n;
    });
  }

  function group(opening: string, flags: string): Part {
    const inner = alternatives(/^\(\?[ms]*i/.test(opening) ? "i" : /^\(\?\w*-\w*i/.test(opening) ? "" : flags);
    const [lookaround, behind, sign] = /^\(\?(<?)([=!])/.exec(opening) ?? [];
    if (!lookaround) return inner;
    return remembered((start) => {
      const found = behind ? advance(inner, everywhere) & only(start) : inner(start);
      return !!found === (sign === "=") ? only(start) : 0n;
    });
  }

  function alternatives(flags: string): Part {
    const branches: Part[][] = [[]];
    for (let token = tokens[next++]; token !== undefined && token !== ")"; token = tokens[next++]) {
      const parts = branches.at(-1)!;
      const quantifier = QUANTIFIER.exec(token);
      if (token === "|") branches.push([]);
      else parts.push(quantifier ? repeated(parts.pop()!, boundsOf(quantifier), text) : atom(token, flags));
    }
    return remembered((start) =>
      branches.reduce((all, parts) => all | parts.reduce((ends, part) => advance(part, ends), only(start)), 0n)
    );
  }

  return advance(alternatives(""), everywhere) !== 0n;
}

/** Compiles a regular expression for short texts, such as names, on which it can never hang. Throws if it is invalid. */
export function boundedRegExp(source: string): Pick<RegExp, "test"> {
  const native = new RegExp(source);
  const tokens = source.match(TOKEN) ?? [];
  const groups = tokens.filter((token) => token.startsWith("(")).length;
  if (groups > MOST_GROUPS) throw new SyntaxError(`The pattern has more than ${MOST_GROUPS} groups`);
  const repeats = tokens.flatMap((token, index) => QUANTIFIER.test(token) ? tokens[index - 1]! : []);
  if (groups <= 2 && repeats.length <= 2 && !repeats.includes(")")) return native;
  const results = new Map<string, boolean>();
  return {
    test(text) {
      if (!results.has(text)) results.set(text, matchesWithoutBacktracking(tokens, text));
      return results.get(text)!;
    },
  };
}
