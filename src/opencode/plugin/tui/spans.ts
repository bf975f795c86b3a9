// deno-lint-ignore-file no-control-regex
import { type Color, createAnsiSequenceParser, namedColors } from "ansi-sequence-parser";

/** An index into the terminal's palette, or red, green and blue. */
type Colour = number | [number, number, number];

/** A piece of a row, in one style. Its text holds nothing that could steer a terminal. */
export interface Span {
  text: string;
  /** The theme's colour to use when it has no `foreground`. */
  tone: "muted" | "warning";
  foreground?: Colour;
  background?: Colour;
  /** By OpenTUI's names, such as `BOLD`. */
  styles?: string[];
}

/** A command string (a title, a link, the clipboard), a control sequence, or any other escape. */
const ESCAPE = /\x1b(?:[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\[([0-?]*)[ -/]*([@-~])?|[ -/]*[0-~]?)/g;
/** Every other control character but the line feed, and the marks that reorder text. */
const CONTROL = /[\0-\t\v-\x1a\x1c-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** A text with no escape code but those for colours and styles, in the one spelling that the parser knows. */
function withOnlyColours(text: string): string {
  const spelled = (codes: string) =>
    codes.replace(/\b([34]8:2):\d*(?=(:\d+){3})/g, "$1").split(";")
      .map((code) => /^[34]8:/.test(code) ? code.replaceAll(":", ";") : code || "0").join(";");
  return text
    .replace(ESCAPE, (_, codes, end) => end === "m" && /^[\d;:]*$/.test(codes) ? `\x1b[${spelled(codes)}m` : "")
    .replace(CONTROL, (mark) => mark === "\t" ? " " : "");
}

function colourOf(colour: Color | null): Colour | undefined {
  if (!colour) return undefined;
  const value = colour.type === "rgb"
    ? colour.rgb
    : colour.type === "table"
    ? colour.index
    : namedColors.indexOf(colour.name);
  return [value].flat().every((part) => part >= 0 && part <= 255) ? value : undefined;
}

/** A command's output as rows. As in Claude Code, each is trimmed, and empty ones are dropped. */
export function rowsOfOutput(output: string): Span[][] {
  // One parser for all lines, because a colour lasts until it is reset.
  const parser = createAnsiSequenceParser();
  return withOnlyColours(output).split("\n").map((line) =>
    parser.parse(line.trim()).map(({ value, foreground, background, decorations }): Span => ({
      text: value,
      tone: "muted",
      foreground: colourOf(foreground),
      background: colourOf(background),
      styles: [...decorations].map((name) => name === "reverse" ? "INVERSE" : name.toUpperCase()),
    }))
  ).filter((spans) => spans.length > 0);
}

/** Splits a text after as many whole characters as fit. */
function splitAt(text: string, columns: number, widthOf: (text: string) => number): [string, string] {
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    if ((columns -= widthOf(segment)) < 0) return [text.slice(0, index), text.slice(index)];
  }
  return [text, ""];
}

/** A row that takes at most this many columns. A longer one ends with `…`. */
export function cutRow(spans: Span[], columns: number, widthOf: (text: string) => number): Span[] {
  if (widthOf(spans.map(({ text }) => text).join("")) <= columns) return spans;
  const kept: Span[] = [];
  for (const span of spans) {
    const [text, rest] = splitAt(span.text, columns - 1, widthOf);
    if (rest) return [...kept, { ...span, text: `${text}…` }];
    kept.push(span);
    columns -= widthOf(text);
  }
  return kept;
}

/** A text as lines of at most this many columns, broken at spaces where it has any. No other character is lost. */
export function wrapLine(text: string, columns: number, widthOf: (text: string) => number): string[] {
  const lines: string[] = [];
  for (let rest = text; rest;) {
    // A stretch that is certain to fill the line, so that a long text is not walked again for each one.
    const [fitting] = splitAt(rest.slice(0, columns * 8), columns, widthOf);
    const space = fitting.length < rest.length ? fitting.lastIndexOf(" ") + 1 : 0;
    const length = space > fitting.length / 2 ? space : fitting.length || 1;
    lines.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return lines;
}
