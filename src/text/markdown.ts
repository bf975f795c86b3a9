/**
 * The blocks of a Markdown text. The parser is large, so nothing that start-up loads may import this.
 *
 * @module
 */
import MarkdownIt from "markdown-it";

/** A run of whole lines. */
export interface MarkdownBlock {
  /** `code` is indented code. Whatever is none of the others is `prose`. */
  kind: "fence" | "code" | "html" | "prose";
  /** Its lines as written, with their line ends. */
  text: string;
}

const KINDS: Record<string, MarkdownBlock["kind"]> = { fence: "fence", code_block: "code", html_block: "html" };
let parser: InstanceType<typeof MarkdownIt> | undefined;

/**
 * Cuts a text with Unix line ends into blocks that add up to it again.
 *
 * @param options Without `html`, tags are prose, so a fence between two tags is still found.
 */
export function markdownBlocks(source: string, options: { html: boolean }): MarkdownBlock[] {
  parser ??= new MarkdownIt("commonmark");
  const tokens: ReturnType<typeof parser.parse> = [];
  parser.set(options).block.parse(source, parser, {}, tokens);

  const lines = source.split(/(?<=\n)/);
  const blocks: MarkdownBlock[] = [];
  let at = 0;
  const take = (kind: MarkdownBlock["kind"], end: number) => {
    if (end > at) blocks.push({ kind, text: lines.slice(at, end).join("") });
    at = end;
  };
  for (const { type, map } of tokens) {
    const kind = KINDS[type];
    if (!kind || !map) continue;
    take("prose", map[0]);
    take(kind, map[1]);
  }
  take("prose", lines.length);
  return blocks;
}
