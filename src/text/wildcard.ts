/** Whether `text` is the pieces in order, with anything between them. It never backtracks. */
export function matchesPieces(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? "";
  if (pieces.length < 2) return text === first;
  const last = pieces.at(-1)!;
  if (!text.startsWith(first) || !text.endsWith(last)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at <= text.length - last.length;
}

/** Whether the whole of `text` fits a pattern in which `*` stands for any text, and nothing else is special. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesPieces(pattern.split("*"), text);
}
