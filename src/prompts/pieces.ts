/** A stretch of a body: prose, or a command whose output takes its place. */
export type Piece = { text: string } | { shell: string };

/** A fenced command, an inline one, or a span of ordinary code, inside which nothing runs. */
const MARKUP = /```!(?<fenced>.*?)```|(?<=^|\s)!`(?<inline>[^`]+)`|(?<![`!])`[^`\n]+`(?!``!)/gs;

/** Cuts a body into prose and embedded shell. */
export function splitPieces(body: string): Piece[] {
  const pieces: Piece[] = [];
  let at = 0;
  for (const { 0: match, index, groups } of body.matchAll(MARKUP)) {
    const shell = (groups!.fenced ?? groups!.inline)?.trim();
    if (!shell) continue;
    pieces.push({ text: body.slice(at, index) }, { shell });
    at = index + match.length;
  }
  return [...pieces, { text: body.slice(at) }];
}
