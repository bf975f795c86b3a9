/** How the pieces of a pattern are read. */
export interface WildcardOptions {
  /** Whether `?` stands for any one character, as it does in OpenCode's rules and in file names. */
  questionMark?: boolean;
}

/** Whether `text` is the pieces in order, with anything between them. It never backtracks. */
export function matchesPieces(pieces: readonly string[], text: string, options: WildcardOptions = {}): boolean {
  const standsAt = (piece: string, at: number) =>
    options.questionMark && piece.includes("?")
      ? piece.split("").every((character, index) => character === "?" || character === text[at + index])
      : text.startsWith(piece, at);

  const first = pieces[0] ?? "";
  if (pieces.length < 2) return text.length === first.length && standsAt(first, 0);
  const last = pieces.at(-1)!;
  const end = text.length - last.length;
  let at = first.length;
  if (at > end || !standsAt(first, 0) || !standsAt(last, end)) return false;
  for (const piece of pieces.slice(1, -1)) {
    while (at < end && !standsAt(piece, at)) at++;
    at += piece.length;
  }
  return at <= end;
}

/** Whether the whole of `text` fits a pattern in which `*` stands for any text. */
export function matchesWildcard(pattern: string, text: string, options?: WildcardOptions): boolean {
  return matchesPieces(pattern.split("*"), text, options);
}
