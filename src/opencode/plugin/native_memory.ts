import { basename } from "node:path";
import { type Folder, folderOptions } from "../../catalogue/mod.ts";
import { readSmallText } from "../../runtime/mod.ts";

/** How both OpenCodes introduce an instruction file that they have loaded by themselves. */
const HEADING = /^Instructions from: (.+)\n/gm;

/** The instruction files that OpenCode has put into a text. */
export const nativeFilesIn = (text: string): string[] => Array.from(text.matchAll(HEADING), (match) => match[1]!);

/** A text without OpenCode 1's own copies of CLAUDE.md files, which ignore imports, comments and exclusions. */
export function withoutNativeCopies(folder: Folder, text: string): string {
  if (folderOptions(folder).memory === false) return text;
  let rest = text;
  for (const [title, file] of text.matchAll(HEADING)) {
    const content = basename(file!) === "CLAUDE.md" && readSmallText(folder.runtime.fs, file!);
    if (content) rest = rest.replace(`${title}${content}`, "").replace(`${title}\uFEFF${content}`, "");
  }
  return rest === text ? text : rest.replace(/\s*<system-reminder>\s*<\/system-reminder>/, "");
}
