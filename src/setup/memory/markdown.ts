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

/** Drops the HTML comments that start a line and finds the imports, leaving code alone. */
export function scanMarkdown(source: string): Scanned {
  if (!source.includes("@") && !source.includes("<!--")) return { text: source, imports: [] };
  const kept: string[] = [];
  const imports: string[][] = [];
  const lines = source.split("\n");
  const lastClosing = lines.findLastIndex((line) => line.includes("-->"));
  let fence: string | undefined;
  let inComment = false;

  for (const [number, whole] of lines.entries()) {
    let line = whole;
    if (inComment || !fence && number <= lastClosing && /^ {0,3}<!--/.test(line)) {
      const end = line.indexOf("-->");
      inComment = end < 0;
      line = inComment ? "" : line.slice(end + "-->".length).trim();
      if (!line) continue;
    }
    const mark = /^\s*(`{3,}(?=[^`]|$)|~{3,})/.exec(line)?.[1];
    if (fence) fence = mark?.startsWith(fence) && line.trim() === mark ? undefined : fence;
    else if (mark && !line.trimStart().slice(mark.length).includes("`")) fence = mark;
    else if (line.includes("@")) imports.push(importsOf(line));
    kept.push(line);
  }
  return { text: kept.join("\n").trim(), imports: imports.flat() };
}
