import { markdownBlocks } from "../../text/mod.ts";

/** A memory file's text as the model gets it, and the paths that it imports. */
export interface Scanned {
  /** The text without its block comments. */
  text: string;
  /** Each `@path` outside code and comments, as written. */
  imports: string[];
}

function importsOf(line: string): string[] {
  const prose = line.replace(/(?<!`)(`{1,3})[^`]+\1/g, "`").split("<!--")[0]!;
  return [...prose.matchAll(/(?:^|\s)[*_]{0,2}@([\w.~/](?:\\ |[^\s#])*)/g)]
    .map(([, path]) => path!.replaceAll("\\ ", " ").replace(/[*.,;:!?)]{1,4}$/, ""));
}

/** A block of HTML without the comments that it starts with. One that is never closed is kept. */
function withoutComments(html: string): string {
  let rest = html;
  while (/^ {0,3}<!--/.test(rest) && rest.includes("-->")) rest = rest.slice(rest.indexOf("-->") + 3).trimStart();
  return rest;
}

/** Drops the HTML comments that start a line and finds the imports. As in Claude Code, code and HTML hold none. */
export function scanMarkdown(source: string): Scanned {
  if (!source.includes("@") && !source.includes("<!--")) return { text: source.trim(), imports: [] };
  const blocks = markdownBlocks(source, { html: true }).map(({ kind, text }) => {
    const kept = kind === "html" ? withoutComments(text) : text;
    return { kept, isProse: kind === "prose" || kept !== text };
  });
  return {
    text: blocks.map(({ kept }) => kept).join("").trim(),
    imports: blocks.flatMap(({ kept, isProse }) => isProse ? kept.split("\n") : [])
      .filter((line) => line.includes("@")).flatMap(importsOf),
  };
}
