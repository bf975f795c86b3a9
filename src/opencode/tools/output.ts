import { isAbsolute, join } from "node:path";
import type { ContentBlock, FoundFile, ResultDetail } from "../../bridge/mod.ts";
import type { Folder } from "../../catalogue/mod.ts";
import { xdgFolder } from "../../runtime/mod.ts";
import { isInside } from "../../setup/mod.ts";

// Both OpenCodes word their tools' results nearly alike. This file is the only one that reads that wording.

/** How each version says, above or below a shell's output, that it has saved the whole in a file. */
const CUT_NOTE =
  /^\.\.\.output truncated\.\.\.\n\nFull output saved to: .*\n\n|\n\n\[showing lines [\d-]+ of \d+; full output saved to .*\]$/;
const SAVED_FILE = /[Ff]ull output saved to:? ([^\n\]]+)/g;

/** Glob prints an absolute path a line. Grep prints `path:` above that file's indented matches. */
function searchDetail(text: string): ResultDetail {
  const files: FoundFile[] = [];
  for (const line of text.split("\n")) {
    const [, number, matched = ""] = /^ {2}Line (\d+): (.*)$/s.exec(line) ?? [];
    if (number) files.at(-1)?.lines.push({ number: Number(number), text: matched.replace(/\r$/, "") });
    else if (isAbsolute(line)) files.push({ path: line.replace(/:$/, ""), lines: [] });
  }
  return { kind: "search", files, truncated: /^\(Results .*truncated/m.test(text) };
}

/** A file is shown as a heading, numbered lines, and a note of how much is left. A folder has no numbered lines. */
function linesDetail(text: string): ResultDetail | undefined {
  const heading = /^(<path>.*<\/path>\n<type>file<\/type>\n<content>|Read file .*)(\n|$)/.exec(text)?.[0];
  if (!heading) return undefined;
  const rows = text.slice(heading.length).split("\n");
  const startLine = parseInt(rows[0]!) || 1;
  const prefixOf = (index: number) => `${startLine + index}: `;
  const end = rows.findIndex((row, index) => !row.startsWith(prefixOf(index)));
  const lines = rows.splice(0, end < 0 ? Infinity : end)
    .map((row, index) => row.slice(prefixOf(index).length).replace(/\r$/, ""));
  return { kind: "lines", lines, startLine, after: rows.filter((row) => row !== "</content>").join("\n") };
}

/** What the text of a Read, Glob or Grep result holds. */
export function fileDetail(id: string, text: string, media: ContentBlock[]): ResultDetail | undefined {
  if (id === "glob" || id === "grep") return searchDetail(text);
  if (id !== "read") return undefined;
  return media.length > 0 ? { kind: "blocks", blocks: media } : linesDetail(text);
}

/** A shell's output as the model reads it, without what OpenCode says around it. */
export function shellDetail(text: string, code: number | null): ResultDetail {
  const bare = text.replace(/\n\n<shell_metadata>\n[^<]*<\/shell_metadata>$/, "").replace(CUT_NOTE, "");
  return { kind: "shell", output: bare === "(no output)" ? "" : bare, code };
}

/** An image or a document as a block in Claude's form. */
export function mediaBlock(mime: string, data: string): ContentBlock {
  const source = { type: "base64", media_type: mime, data: data.replace(/^data:[^,]*,/, "") } as const;
  return { type: mime.startsWith("image/") ? "image" : "document", source };
}

/** The type and the data of a block that a hook has given back, in Claude's form or in MCP's. */
export function mediaOf(block: ContentBlock): { mime: string; data: string }[] {
  const { source, mimeType: mime = source?.media_type, data = source?.data } = block as
    & ContentBlock
    & { mimeType?: string; data?: string };
  return mime && data ? [{ mime, data }] : [];
}

/** The folders in which OpenCode saves long results. */
export function outputFoldersOf({ runtime }: Folder): string[] {
  return ["tool-output", "shell"].map((name) => join(xdgFolder(runtime, "data", "opencode"), name));
}

/** Removes the file in which OpenCode has saved a long result whole, where what a hook took out could still be read. */
export function removeSavedOutput(folder: Folder, text: string): void {
  const { runtime } = folder;
  for (const [, file = ""] of text.matchAll(SAVED_FILE)) {
    // The text is a command's output, which can name any file.
    const isSavedOutput = outputFoldersOf(folder).some((each) => isInside(each, file));
    if (isSavedOutput && runtime.fs.stat(file)?.kind === "file") runtime.fs.remove(file);
  }
}
