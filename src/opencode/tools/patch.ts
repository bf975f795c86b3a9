import type { ToolCall } from "../../bridge/mod.ts";
import { PATCH_IDS } from "../profile.ts";

// Looser than either OpenCode's parser: a header that they accept must never be missed here.
const HEADER = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/s;

interface Section {
  kind: string;
  path: string;
  hunks: string[][];
}

function sectionsOf(patch: string): Section[] {
  const sections: Section[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, kind, path = ""] = HEADER.exec(line) ?? [];
    const hunks = sections.at(-1)?.hunks;
    if (kind) sections.push({ kind, path: path.trim(), hunks: [[]] });
    else if (line.startsWith("@@")) hunks?.push([]);
    else if (!line.startsWith("***")) hunks?.at(-1)?.push(line);
  }
  return sections;
}

const side = (hunk: string[], marks: string) =>
  hunk.filter((line) => marks.includes(line[0] ?? " ")).map((line) => line.slice(1)).join("\n");

/**
 * The Edit and Write calls that a patch stands for: a Write for a new file, an Edit for each hunk, and for a deletion
 * or a move an Edit that empties the file. Calls without a true counterpart answer to both tools' matchers.
 *
 * @param locate Makes a path absolute.
 * @param read Gives a file's present text.
 */
export function callsOfPatch(
  patch: string,
  locate: (path: string) => string,
  read: (path: string) => string,
): ToolCall[] {
  const call = (tool: string, path: string, input: object, ...aliases: string[]): ToolCall => (
    { tool, input: { file_path: locate(path), ...input }, aliases: [...PATCH_IDS, tool.toLowerCase(), ...aliases] }
  );
  const edit = (path: string, old_string: string, new_string: string, ...aliases: string[]) =>
    call("Edit", path, { old_string, new_string, replace_all: false }, ...aliases);
  const removal = (path: string) => edit(path, read(locate(path)), "", "Write");

  const sections = sectionsOf(patch.trim());
  return sections.flatMap(({ kind, path, hunks }, index) => {
    const changes = hunks.filter((hunk) => hunk.length > 0);
    if (kind === "Add File") return [call("Write", path, { content: `${side(hunks.flat(), "+")}\n` })];
    if (kind === "Move to") {
      const source = read(locate(sections[index - 1]?.path ?? path));
      const content = changes.reduce((text, hunk) => {
        const [before, after] = [side(hunk, " -"), side(hunk, " +")];
        // OpenCode matches a hunk loosely. Where we cannot, the hooks must still see its new text.
        return before && text.includes(before) ? text.replace(before, () => after) : `${text}${after}\n`;
      }, source);
      return [call("Write", path, { content }, "Edit")];
    }
    const edits = changes.map((hunk) => edit(path, side(hunk, " -"), side(hunk, " +")));
    return kind === "Delete File" || sections[index + 1]?.kind === "Move to" || edits.length === 0
      ? [removal(path), ...edits]
      : edits;
  });
}
