import { TOOLS } from "../claude/mod.ts";
import type { Paths } from "./paths.ts";
import { type Line, readLine } from "./shell/line.ts";
import type { Call, FileUse } from "./types.ts";

/** A call, with what it runs and touches. */
export interface Footprint {
  call: Call;
  /** What a file tool works on. */
  file?: FileUse;
  /** The command line that it runs, parsed when first asked for. */
  line?: () => Line;
  /** Set when the line is for a shell that we cannot read, so that `line` shows only what looks the same in POSIX. */
  otherShell?: boolean;
}

/** Works out what a call runs and touches, with no I/O. */
export function footprintOf(call: Call, paths: Paths): Footprint {
  const { tool, input, cwd } = call;
  const row = TOOLS.get(tool);
  if (row?.specifier === "command") {
    let line: Line | undefined;
    return {
      call,
      line: () => line ??= readLine(String(input.command ?? ""), paths.locate(cwd ?? paths.places.project), paths),
      otherShell: (row.shell ?? call.shell) === "other",
    };
  }
  if (!row?.file) return { call };
  const locate = (path: unknown, from?: string) =>
    paths.locate(String(path ?? ".").replace(/^~(?=[\\/]|$)/, () => paths.places.home), from);
  const path = locate(input[row.file.field]);
  // The folders at the start of a glob, as in `../other/*.ts`, say where it really searches.
  const lead = tool === "Glob" && /^[^*?[{]*[\\/]/.exec(String(input.pattern))?.[0];
  return { call, file: { access: row.file.access, path: lead ? locate(lead, path) : path } };
}
