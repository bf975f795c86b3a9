/**
 * What runs or reads in the body of a command or skill. The expander acts on it and `trust` lists it, so both find it
 * here.
 *
 * @module
 */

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

/** A mention, or a span of code, which holds none. */
const MENTION = /`[^`\n]+`|(?<=^|\s)@(?:"(?<quoted>[^"\n]+)"|(?<bare>\S+))/g;

/** The prose of a body, with a space in place of each embedded command. */
export function proseOfPieces(pieces: Piece[]): string {
  return pieces.map((piece) => "text" in piece ? piece.text : " ").join("");
}

/** What follows each `@` that starts a word outside a span of code. */
export function mentionsIn(prose: string): string[] {
  return [...prose.matchAll(MENTION)].flatMap(({ groups }) => groups!.quoted ?? groups!.bare ?? []);
}
