import { sep } from "node:path";
import type { FolderEntry } from "../runtime/mod.ts";
import { kindAt, type Reader, report, reportUnreadable } from "./files.ts";
import type { ItemKind } from "./types.ts";

/** A file or a folder that a search has come to. */
export interface Found {
  /** The path by which it was reached. */
  path: string;
  /** Its path with links resolved. */
  real: string;
  /** What it is, with links followed. */
  kind?: FolderEntry["kind"];
  /** The names on the way from where the search began, its own last. */
  names: string[];
}

/** One search through folders. */
export interface Search {
  /** Takes its problems. */
  reader: Reader;
  /** What it looks for. */
  kind: ItemKind;
  /** Whether a path may be followed to where its links lead. */
  mayFollow(path: string, real: string): boolean;
}

/** Where a search begins, or `undefined` when nothing is there. */
export function locate(search: Search, path: string, names: string[] = []): Found | undefined {
  const { reader, kind: sought } = search;
  reader.visited?.push(path);
  try {
    const kind = reader.runtime.fs.stat(path)?.kind;
    const real = kind && reader.runtime.fs.realPath(path);
    return real && search.mayFollow(path, real) ? { path, real, kind, names } : undefined;
  } catch (error) {
    return reportUnreadable(reader, { kind: sought, file: path }, error);
  }
}

/** The entries of a folder by name, so that every system gives one order. */
export function entriesOf(reader: Reader, kind: ItemKind, folder: string): FolderEntry[] {
  try {
    return reader.runtime.fs.list(folder).sort((a, b) => a.name < b.name ? -1 : 1);
  } catch (error) {
    return reportUnreadable(reader, { kind, file: folder }, error) ?? [];
  }
}

/** The entries of a folder that need not exist. */
export function entriesIfAny(reader: Reader, kind: ItemKind, folder: string): FolderEntry[] {
  return kindAt(reader.runtime, folder) === "directory" ? entriesOf(reader, kind, folder) : [];
}

/** Steps from a folder to one of its entries. Only a link costs a call to the file system. */
export function enter(search: Search, folder: Found, { name, kind }: FolderEntry): Found | undefined {
  const path = folder.path + sep + name;
  const names = folder.names.concat(name);
  if (kind === "directory") search.reader.visited?.push(path);
  if (kind !== "link") return { path, real: folder.real + sep + name, kind, names };
  if (search.reader.runtime.fs.realPath(path)) return locate(search, path, names);
  search.reader.visited?.push(path);
  const subject = { kind: search.kind, file: path };
  return report(search.reader, "error", subject, "It is a link that leads nowhere.", "Repair or remove the link.");
}

/** Whether a name is that of a Markdown file. */
export function isMarkdown(name: string): boolean {
  return name.slice(-3).toLowerCase() === ".md";
}

/** The Markdown files in and below a folder. Links are followed, and no folder is entered twice. */
export function markdownFiles(search: Search, top: Found | undefined): Found[] {
  const files: Found[] = [];
  const entered = new Set<string>();
  const visit = (folder: Found) => {
    if (entered.has(folder.real)) return;
    entered.add(folder.real);
    for (const entry of entriesOf(search.reader, search.kind, folder.path)) {
      const found = entry.name === ".git" ? undefined : enter(search, folder, entry);
      if (found?.kind === "directory") visit(found);
      else if (found && isMarkdown(entry.name)) files.push(found);
    }
  };
  if (top?.kind === "directory") visit(top);
  return files;
}
