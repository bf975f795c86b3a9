import { dirname, join } from "node:path";
import { kindAt, type Reader, readText, report, TEXT_LIMIT } from "../files.ts";
import { parseDocument } from "../front_matter.ts";
import { isHarmlessLink, isInside, resolveWritten } from "../paths.ts";
import { realOr } from "../places.ts";
import type { MemoryFile, Setup } from "../types.ts";
import { locate, markdownFiles, type Search } from "../walk.ts";
import { globsOf } from "./globs.ts";
import { scanMarkdown } from "./scan.ts";

const IMPORT_HOPS = 4;
/** The most text that the imports of one reading may add up to. */
const IMPORTS_LIMIT = 2 * TEXT_LIMIT;
const APPROVE_IMPORTS = "Approve external imports when Claude Code asks, in this project.";

/** One pass over memory files. */
export interface Reading extends Reader {
  /** The setup that they belong to. */
  setup: Setup;
  /** The files that have been read, with links resolved. */
  seen: Set<string>;
  /** Characters imported so far. */
  imported: number;
  /** Whether `claudeMdExcludes` leaves a file out. */
  excludes(file: string): boolean;
  /** Whether the user's rules let a model read a file. */
  mayRead(path: string): boolean;
}

type Type = MemoryFile["type"];

function isProjects(type: Type): boolean {
  return type === "Project" || type === "Local";
}

/** Whether any of these paths of a file is one that the user's rules refuse, which is then reported. */
export function isRefused(reading: Reading, file: string, paths: string[]): boolean {
  if ([...new Set(paths)].every((path) => reading.mayRead(path))) return false;
  const cause = "It is left out, because a Read rule denies it.";
  report(reading, "info", { kind: "memory", file }, cause, "Narrow that rule if the model should have it.");
  return true;
}

/** A search in which the links of an untrusted folder may not bring in the user's other files. */
export function memorySearch(reading: Reading, type: Type): Search {
  const { runtime, setup: { trusted, places, settings } } = reading;
  const mayFollow = (file: string, real: string) => {
    if (!isProjects(type) || isHarmlessLink(places, file, real)) return true;
    const refuse = (cause: string, remedy: string) =>
      report(reading, "warning", { kind: "memory", file }, cause, remedy) ?? false;
    // As in Claude Code, the repository's trust does not cover the rules of the folders above it.
    if (!isInside(places.root, file) && file.includes(join(".claude", "rules")) && !settings.externalImports) {
      return refuse("It links to a place outside the project.", APPROVE_IMPORTS);
    }
    if (trusted || dirname(file) === realOr(runtime, places.home)) return true;
    return refuse("It links to a place outside the repository, which is not trusted.", "Run claude-bridge trust.");
  };
  return { reader: reading, kind: "memory", mayFollow };
}

function readImport(reading: Reading, parent: MemoryFile, written: string, hops: number): MemoryFile[] {
  const { runtime, setup: { places, settings } } = reading;
  const file = resolveWritten(written, dirname(runtime.fs.realPath(parent.file) ?? parent.file), places.home);
  reading.visited?.push(file);
  // Most words that start with @ are names of people or packages.
  const real = kindAt(runtime, file) === "file" && runtime.fs.realPath(file);
  if (!real || reading.seen.has(real)) return [];
  const skip = (why: string, remedy: string) =>
    report(reading, "warning", { kind: "memory", file: parent.file }, `@${written} is not imported: ${why}.`, remedy) ??
      [];
  if (hops > IMPORT_HOPS) return skip(`it is more than ${IMPORT_HOPS} imports deep`, "Import it from higher up.");
  if (reading.imported > IMPORTS_LIMIT) return skip("the imports before it are too large", "Import less.");
  if (isProjects(parent.type) && !settings.externalImports && !isInside(places.root, real)) {
    return skip("it lies outside the project", APPROVE_IMPORTS);
  }
  return readMemoryFile(reading, file, parent.type, { parent: parent.file, globs: parent.globs }, hops);
}

/**
 * Reads a file, followed by those that it imports. One that is missing, excluded or read before gives nothing.
 *
 * @param from For a rule, `"rule"`. For an import, its parent and the parent's globs.
 */
export function readMemoryFile(
  reading: Reading,
  file: string,
  type: Type,
  from?: "rule" | Pick<MemoryFile, "parent" | "globs">,
  hops = 0,
): MemoryFile[] {
  const real = locate(memorySearch(reading, type), file)?.real;
  if (!real || reading.seen.has(real)) return [];
  const subject = { kind: "memory", file } as const;
  if (type !== "Managed" && (reading.excludes(file) || reading.excludes(real))) {
    return report(reading, "info", subject, "It is left out by claudeMdExcludes.", "Remove that pattern.") ?? [];
  }
  // As in Claude Code, a rule that keeps the model out of `~/.claude` does not cost the user their own instructions.
  if (isRefused(reading, file, hops || isProjects(type) ? [file, real] : file === real ? [] : [real])) return [];
  const source = readText(reading, subject);
  if (source === undefined) return [];
  if (hops) reading.imported += source.length;

  const { fields, body } = parseDocument(reading.runtime, source);
  // Text between two horizontal rules is no front matter.
  const { text, imports } = scanMarkdown(Object.keys(fields).length ? body : source);
  const globs = from === "rule" ? globsOf(fields.paths) : from?.globs ?? [];
  const own: MemoryFile = { file, type, text, parent: from === "rule" ? undefined : from?.parent };
  if (globs.some((glob) => glob !== "**")) own.globs = globs;
  // A rule with `paths` may never apply, so it gets a copy of `seen`, and other files can still import what it does.
  const waits = own.globs && from === "rule";
  const within = waits ? { ...reading, seen: new Set(imports.length ? reading.seen : []) } : reading;
  within.seen.add(real);
  const imported = [...new Set(imports)].flatMap((written) => readImport(within, own, written, hops + 1));
  reading.imported = within.imported;
  return text ? [own, ...imported] : imported;
}

/** Reads the rules in and below a folder. */
export function readRules(reading: Reading, folder: string, type: Type): MemoryFile[] {
  const search = memorySearch(reading, type);
  return markdownFiles(search, locate(search, folder)).flatMap(({ path }) =>
    readMemoryFile(reading, path, type, "rule")
  );
}

/** A folder's `.claude`, unless that is the user's own, which is read apart. */
function dotClaude({ runtime, setup, visited }: Reading, folder: string): string | undefined {
  const real = runtime.fs.realPath(join(folder, ".claude"));
  if (!real) visited?.push(join(folder, ".claude", "CLAUDE.md"), join(folder, ".claude", "rules"));
  return real && real !== runtime.fs.realPath(setup.places.config) ? join(folder, ".claude") : undefined;
}

/** Whether a folder has instructions for Claude Code, beside which `AGENTS.md` is not read. */
export function hasClaudeFile(reading: Reading, folder: string): boolean {
  const inner = dotClaude(reading, folder);
  return [join(folder, "CLAUDE.md"), join(folder, "CLAUDE.local.md"), inner && join(inner, "CLAUDE.md")]
    .some((file) => file && kindAt(reading.runtime, file));
}

/** Reads the instructions of one folder of the project, with `AGENTS.md` when that stands in for `CLAUDE.md`. */
export function readFolder(reading: Reading, folder: string, agentsFile: boolean): MemoryFile[] {
  const read = (name: string, type: Type = "Project") => readMemoryFile(reading, join(folder, name), type);
  const inner = dotClaude(reading, folder);
  return [
    ...read("CLAUDE.md"),
    ...inner ? read(join(".claude", "CLAUDE.md")) : [],
    ...agentsFile ? read("AGENTS.md") : [],
    ...inner ? readRules(reading, join(inner, "rules"), "Project") : [],
    ...read("CLAUDE.local.md", "Local"),
  ];
}
