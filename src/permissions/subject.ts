import type { Paths } from "./paths.ts";
import { type Line, readLine } from "./shell/line.ts";
import type { Access, Call, FileUse } from "./types.ts";

/** Tools that work on a path: what they do there, and the input field that names it. */
const FILE_TOOLS = new Map<string, [Access, string]>([
  ["Read", ["Read", "file_path"]],
  ["LSP", ["Read", "filePath"]],
  ["Glob", ["Read", "path"]],
  ["Grep", ["Read", "path"]],
  ["Edit", ["Edit", "file_path"]],
  ["MultiEdit", ["Edit", "file_path"]],
  ["Write", ["Edit", "file_path"]],
  ["NotebookEdit", ["Edit", "notebook_path"]],
]);

/** A call, with what it runs and touches. */
export interface Subject {
  call: Call;
  /** What a file tool works on. */
  file?: FileUse;
  /** What Bash runs, parsed when first asked for. */
  line?: () => Line;
}

/** Works out what a call is about, with no I/O. */
export function subjectOf(call: Call, paths: Paths): Subject {
  const { tool, input, cwd } = call;
  if (tool === "Bash") {
    let line: Line | undefined;
    return {
      call,
      line: () => line ??= readLine(String(input.command ?? ""), paths.locate(cwd ?? paths.places.project), paths),
    };
  }
  const [access, field] = FILE_TOOLS.get(tool) ?? [];
  if (!access) return { call };
  const locate = (path: unknown, from?: string) =>
    paths.locate(String(path ?? ".").replace(/^~(?=[\\/]|$)/, () => paths.places.home), from);
  const path = locate(input[field!]);
  // A glob's leading folders can lead anywhere.
  const lead = tool === "Glob" && /^[^*?[{]*[\\/]/.exec(String(input.pattern))?.[0];
  return { call, file: { access, path: lead ? locate(lead, path) : path } };
}
