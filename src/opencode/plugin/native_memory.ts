import { basename } from "node:path";
import type { Bridge } from "../../bridge/mod.ts";
import { type Folder, folderOptions } from "../../catalogue/mod.ts";
import { readSmallText } from "../../runtime/mod.ts";

/** How both OpenCodes introduce an instruction file that they have loaded by themselves. */
const HEADING = /^Instructions from: (.+)\n/gm;

/** The instruction files that OpenCode has put into a text. */
export const nativeFilesIn = (text: string): string[] => Array.from(text.matchAll(HEADING), (match) => match[1]!);

/**
 * A text without the instruction files that OpenCode should not have loaded: those under a Read deny, and its own
 * copies of CLAUDE.md files, which ignore imports, comments and exclusions.
 */
export function withoutNativeCopies({ folder, bridge }: { folder: Folder; bridge: Bridge }, text: string): string {
  let rest = text;
  for (const [title, file] of text.matchAll(HEADING)) {
    const isOurs = basename(file!) === "CLAUDE.md" && folderOptions(folder).memory !== false;
    const content = (isOurs || bridge.hidesInstructions(file!)) && readSmallText(folder.runtime.fs, file!);
    if (content) rest = rest.replace(`${title}${content}`, "").replace(`${title}\uFEFF${content}`, "");
  }
  return rest === text ? text : rest.replace(/\s*<system-reminder>\s*<\/system-reminder>/, "");
}

/** Whether a text is one of the messages in which OpenCode 2 brings in instruction files. */
export const holdsOnlyInstructions = (text: string): boolean =>
  /^(New instructions apply from:\n)?Instructions from: /.test(text);

/** Such a message without the files under a Read deny. They may have changed since it was stored. */
export function withoutDeniedFiles(bridge: Bridge, text: string): string {
  return text.split(/^(?=Instructions from: )/m).map((section) => {
    const [file] = nativeFilesIn(section);
    return file && bridge.hidesInstructions(file) ? `A permission rule keeps ${file} out.\n\n` : section;
  }).join("");
}
