import { dirname, join, relative, resolve, sep } from "node:path";
import type { Runtime } from "../runtime/mod.ts";
import { kindAt, type Reader, readText, report } from "./files.ts";
import { globMatcher } from "./memory/globs.ts";
import {
  hasClaudeFile,
  isRefused,
  memorySearch,
  readFolder,
  type Reading,
  readMemoryFile,
  readRules,
} from "./memory/reading.ts";
import { chooseStyle } from "./memory/styles.ts";
import { ancestry, isInside } from "./paths.ts";
import { realOr } from "./places.ts";
import type { Memory, MemoryFile, Setup } from "./types.ts";
import { locate } from "./walk.ts";

const INDEX_LINES = 200;
const INDEX_CHARACTERS = 25_000;

/** The start of the index of what Claude Code has noted about this project. */
function autoMemory(reading: Reading): MemoryFile[] {
  const { places, settings } = reading.setup;
  if (!settings.autoMemory) return [];
  const usual = join(places.config, "projects", places.checkout.replace(/[^A-Za-z0-9]/g, "-"), "memory");
  const file = join(settings.autoMemoryFolder ?? usual, "MEMORY.md");
  const real = locate(memorySearch(reading, "AutoMem"), file)?.real;
  if (!real || file !== real && isRefused(reading, file, [real])) return [];
  const whole = readText(reading, { kind: "memory", file });
  const text = whole?.trim().slice(0, INDEX_CHARACTERS).split("\n", INDEX_LINES).join("\n");
  return text ? [{ file, type: "AutoMem", text }] : [];
}

/** A test of absolute paths against `claudeMdExcludes`. */
function excluder(reader: Reader, { settings, places }: Setup): (file: string) => boolean {
  const fromTop = (path: string) => path.replaceAll("\\", "/").replace(/^([A-Za-z]:)?\/*/, "");
  const matches = globMatcher(
    settings.claudeMdExcludes.map((glob) => `/${fromTop(glob.replace(/^~(?=\/)/, () => places.home))}`),
    (cause, remedy) =>
      report(reader, "warning", { kind: "memory", file: places.project }, `claudeMdExcludes: ${cause}`, remedy),
  );
  return (file) => matches(fromTop(file));
}

/**
 * Reads the instructions of a setup: CLAUDE.md files, their imports, rules, auto memory and the output style.
 *
 * @param mayRead Whether a model may read a path. It is asked about the project's files, every import, and wherever a
 * link leads.
 */
export function loadMemory(runtime: Runtime, setup: Setup, mayRead: Reading["mayRead"] = () => true): Memory {
  const { project, root, checkout, config, managed } = setup.places;
  const visited: string[] = [];
  const reader: Reader = { runtime, diagnostics: [], visited };
  const reading: Reading = {
    ...reader,
    setup,
    mayRead,
    seen: new Set(),
    imported: 0,
    excludes: excluder(reader, setup),
  };
  // A worktree inside its main checkout has its own copy of that checkout's files.
  const folders = ancestry(project).reverse().filter((folder) => isInside(root, folder) || !isInside(checkout, folder));
  const agentsFile = !folders.some((folder) => hasClaudeFile(reading, folder));

  /** Rules with `paths`, each with the test of a touched file. */
  const waiting: { file: MemoryFile; applies(path: string): boolean }[] = [];
  const sortOut = (files: MemoryFile[], base: string) =>
    files.filter((file) => {
      if (!file.globs) return true;
      const matches = globMatcher(file.globs, (cause, remedy) => {
        // An import has its rule's patterns.
        if (!file.parent) report(reading, "warning", { kind: "memory", file: file.file }, cause, remedy);
      });
      waiting.push({ file, applies: (path) => isInside(base, path) && matches(relative(base, path)) });
    });
  const { claudeMd, disableMemoryFiles } = setup.settings;
  const always = disableMemoryFiles ? [] : [
    ...sortOut([
      ...readMemoryFile(reading, join(managed, "CLAUDE.md"), "Managed"),
      ...claudeMd?.text.trim() ? [{ ...claudeMd, type: "Managed" as const }] : [],
      ...readRules(reading, join(managed, ".claude", "rules"), "Managed"),
      ...readMemoryFile(reading, join(config, "CLAUDE.md"), "User"),
      ...readRules(reading, join(config, "rules"), "User"),
    ], project),
    ...folders.flatMap((folder) => sortOut(readFolder(reading, folder, agentsFile), folder)),
    ...autoMemory(reading),
  ];

  // Each subfolder is read once. It gets its own copy of `seen`: when two subfolders import one file, both must bring
  // it, since the model may touch only one of them.
  const subfolders = new Map<string, MemoryFile[]>();
  const filesOf = (folder: string) => {
    if (!subfolders.has(folder)) {
      const own = { ...reading, seen: new Set(reading.seen) };
      subfolders.set(folder, sortOut(readFolder(own, folder, agentsFile && !hasClaudeFile(own, folder)), folder));
    }
    return subfolders.get(folder)!;
  };

  return {
    always,
    conditional: waiting.map(({ file }) => file),
    style: chooseStyle(reading),
    get paths(): string[] {
      return [...new Set(visited)];
    },
    diagnostics: reading.diagnostics,
    forFile(touched) {
      if (disableMemoryFiles) return [];
      const written = resolve(project, touched);
      // The project's own path has its links resolved; a host's may not.
      const existing = ancestry(written).find((path) => kindAt(runtime, path)) ?? written;
      const path = isInside(project, written) ? written : join(realOr(runtime, existing), relative(existing, written));
      const below = ancestry(dirname(path)).filter((folder) => folder.startsWith(project + sep)).reverse();
      const files = [
        ...below.flatMap(filesOf),
        ...waiting.filter((rule) => rule.applies(path)).map(({ file }) => file),
      ];
      const seen = new Set(reading.seen);
      return files.filter(({ file }) => !seen.has(realOr(runtime, file)) && seen.add(realOr(runtime, file)));
    },
  };
}
