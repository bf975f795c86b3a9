import type { FileInfo, Runtime } from "../runtime/mod.ts";
import { jsonFault } from "./json_fault.ts";
import type { Diagnostic, ItemKind } from "./types.ts";
import { type Fields, fieldsOf, isFields } from "./values.ts";

const MEGABYTE = 1024 * 1024;
/** The most that is read of a Markdown file. */
export const TEXT_LIMIT = 2 * MEGABYTE;
/** Claude Code's state file grows with its history. */
const JSON_LIMIT = 64 * MEGABYTE;
/** Far below the depth at which writing a value out again overflows the stack. */
const DEPTH_LIMIT = 200;

/** What reading needs: the ports, and the list that takes its problems. */
export interface Reader {
  /** The ports. */
  runtime: Runtime;
  /** The problems found so far. */
  diagnostics: Diagnostic[];
  /** Takes the paths that were searched or read, where a caller wants to notice their changes. */
  visited?: string[];
}

/** What a diagnostic is about. */
export type ProblemSite = Pick<Diagnostic, "kind" | "file" | "name" | "line" | "dueTo" | "unguarded">;

/** Records a problem. It gives `undefined`, so that a reader can give up with `return report(...)`. */
export function report(
  { diagnostics }: Reader,
  severity: Diagnostic["severity"],
  subject: ProblemSite,
  cause: string,
  remedy: string,
): undefined {
  diagnostics.push({ severity, ...subject, cause, remedy });
}

/** Records a failure of the file system. A path that merely leads through a file is no failure. */
export function reportUnreadable(reader: Reader, subject: ProblemSite, error: unknown): undefined {
  const { code = "unknown error" } = error as { code?: string };
  if (code === "ENOTDIR") return;
  if (code === "ELOOP") {
    return report(reader, "error", subject, "It is a link that leads to itself.", "Repair the link.");
  }
  report(reader, "error", subject, `It cannot be read (${code}).`, "Check its permissions.");
}

/** What is at a path, with links followed. A path that cannot be reached holds nothing. */
export function kindAt({ fs }: Runtime, path: string): FileInfo["kind"] | undefined {
  try {
    return fs.stat(path)?.kind;
  } catch {
    return undefined;
  }
}

function refuseLarge(reader: Reader, subject: ProblemSite, limit: number): undefined {
  report(reader, "error", subject, `It is larger than ${limit / MEGABYTE} MB.`, "Shorten or split it.");
}

/** A file's text with Unix line ends. Gives `undefined` for a missing file, and for a bad one, which it reports. */
export function readText(reader: Reader, subject: ProblemSite, limit = TEXT_LIMIT): string | undefined {
  try {
    const info = reader.runtime.fs.stat(subject.file);
    if (!info) return undefined;
    if (info.kind !== "file") return report(reader, "error", subject, "It is not an ordinary file.", "Replace it.");
    return info.size > limit ? refuseLarge(reader, subject, limit) : readOrdinary(reader, subject);
  } catch (error) {
    return reportUnreadable(reader, subject, error);
  }
}

/** Like {@linkcode readText} in fewer steps, for a path that is known to be an ordinary file. */
export function readOrdinary(reader: Reader, subject: ProblemSite, limit?: number): string | undefined {
  try {
    const text = reader.runtime.fs.readText(subject.file, limit);
    if (!text.slice(0, 512).includes("\0")) return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
    const utf16 = /^\uFFFD{0,2}\0?(?:[^\0]\0){2}/.test(text);
    report(
      reader,
      "error",
      subject,
      utf16 ? "It is saved as UTF-16." : "It is a binary file.",
      "Save it as UTF-8 text.",
    );
  } catch (error) {
    if (limit && fieldsOf(error).code === "EFBIG") refuseLarge(reader, subject, limit);
    else reportUnreadable(reader, subject, error);
  }
}

/** The text of a JSON file, under the same contract as {@linkcode readText}. */
export function readJsonText(reader: Reader, subject: ProblemSite): string | undefined {
  return readText(reader, subject, JSON_LIMIT);
}

function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || !value) return false;
  return !levels || Object.values(value).some((inner) => nestsDeeperThan(levels - 1, inner));
}

/** Parses a JSON object. A fault is reported by line, and never quoted, since the text may hold secrets. */
export function parseJson(reader: Reader, subject: ProblemSite, text: string, consequence = ""): Fields | undefined {
  try {
    const value: unknown = text.trim() ? JSON.parse(text) : {};
    if (isFields(value) && nestsDeeperThan(DEPTH_LIMIT, value)) {
      return report(reader, "error", subject, `It nests more than ${DEPTH_LIMIT} deep.${consequence}`, "Flatten it.");
    }
    if (isFields(value)) return value;
    report(reader, "error", subject, `It is not a JSON object.${consequence}`, "Put its entries between { and }.");
  } catch {
    const { line, fault } = jsonFault(text);
    report(
      reader,
      "error",
      { ...subject, line },
      `It is not valid JSON: ${fault}.${consequence}`,
      "Correct that line.",
    );
  }
}

/** The object in a JSON file, under the same contract as {@linkcode readText}. */
export function readJson(reader: Reader, kind: ItemKind, file: string, unguarded?: true): Fields | undefined {
  const subject = unguarded ? { kind, file, unguarded } : { kind, file };
  const text = readJsonText(reader, subject);
  return text === undefined ? undefined : parseJson(reader, subject, text);
}
