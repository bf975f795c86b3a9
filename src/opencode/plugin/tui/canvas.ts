import type { Span } from "./spans.ts";

/** What we use of Solid and OpenTUI. */
interface Libraries {
  createSignal<T>(value: T): [() => T, (value: T) => void];
  createEffect(effect: () => void): void;
  createElement(tag: string): { content?: unknown };
  insert(parent: unknown, children: () => unknown[]): void;
  setProp(element: unknown, name: string, value: unknown): void;
  useTerminalDimensions(): () => { width: number; height: number };
  StyledText: new (chunks: object[]) => unknown;
  RGBA: { fromIndex(index: number): unknown; fromInts(red: number, green: number, blue: number): unknown };
  TextAttributes: Record<string, number>;
}

/** The rows at the bottom of the screen, which both versions draw with the same libraries. */
export interface Canvas {
  /**
   * The element for a slot.
   *
   * @param watch Runs now, and again whenever the terminal's size or any of the UI's state that it read has changed.
   * @param theme Gives the theme's colour for each tone.
   */
  render(watch: (size: { columns: number; rows: number }) => void, theme: () => Record<Span["tone"], unknown>): never;
  draw(rows: Span[][]): void;
  widthOf(text: string): number;
}

/** Borrows the host's own libraries, since a second Solid would never redraw. Their usual names fail from a tarball. */
export async function loadCanvas(): Promise<Canvas> {
  const modules = ["solid-js", "@opentui/solid", "@opentui/core"]
    .map((name) => import(`opentui:runtime-module:${encodeURIComponent(name)}`));
  const [solid, elements, core] = await Promise.all(modules) as [Libraries, Libraries, Libraries];
  const { createElement, insert, setProp, useTerminalDimensions } = elements;
  const { StyledText, RGBA, TextAttributes } = core;
  const [rows, draw] = solid.createSignal<Span[][]>([]);

  const colourOf = (colour: Span["foreground"]) =>
    Array.isArray(colour) ? RGBA.fromInts(...colour) : colour === undefined ? undefined : RGBA.fromIndex(colour);
  const chunkOf = (
    { text, tone, foreground, background, styles = [] }: Span,
    tones: Record<Span["tone"], unknown>,
  ) => ({
    __isChunk: true,
    text,
    fg: colourOf(foreground) ?? tones[tone],
    bg: colourOf(background),
    attributes: styles.reduce((all, style) => all | (TextAttributes[style] ?? 0), 0),
  });

  return {
    render(watch, theme) {
      const size = useTerminalDimensions();
      solid.createEffect(() => watch({ columns: size().width, rows: size().height }));
      const box = createElement("box");
      setProp(box, "flexShrink", 0);
      insert(box, () =>
        rows().map((spans) => {
          const text = createElement("text");
          text.content = new StyledText(spans.map((span) => chunkOf(span, theme())));
          setProp(text, "wrapMode", "none");
          return text;
        }));
      return box as never;
    },
    draw,
    widthOf: (globalThis as unknown as { Bun: { stringWidth(text: string): number } }).Bun.stringWidth,
  };
}
