import { basename, extname, relative, sep } from "node:path";
import { createPolicy } from "../../permissions/mod.ts";
import { credentialTest } from "../../runtime/credentials.ts";
import type { Runtime } from "../../runtime/ports.ts";
import { loadSetup } from "../../setup/load.ts";
import { isInside, resolveWritten } from "../../setup/paths.ts";
import { lostGuards } from "../guards.ts";
import { counted } from "../../text/mod.ts";
import { CALL_LIMITS } from "./limits.ts";

/** Text that goes to a model with a question. */
export interface Attachment {
  /** Its path from the project's folder, or its whole path when it lies outside. */
  name: string;
  /** Its paths for OpenCode's rules. Those start at the repository root in version 1, and at the project in 2. */
  resources: string[];
  /** Its language, where that is known. */
  language?: string;
  /** Its lines, without their ends. */
  lines: string[];
  /** Its length. */
  size: number;
}

type Language = { name: string; aceMode?: string; extensions?: readonly string[]; filenames?: readonly string[] };

/** Extensions for which the ranking below picks badly. */
const SHARED: Record<string, string> = { ".fs": "F#", ".h": "C or C++", ".m": "Objective-C or MATLAB" };

/** Names a file's language from GitHub Linguist's data, or gives `undefined` when it has none. */
export async function languageOf(path: string): Promise<string | undefined> {
  const languages: Language[] = Object.values(await import("linguist-languages"));
  const named = languages.find(({ filenames }) => filenames?.includes(basename(path)));
  if (named) return named.name;

  // Obscure languages claim common extensions too. The likely one has an editor mode of its own, or lists it first.
  const extension = extname(path).toLowerCase();
  const likelihood = ({ name, aceMode, extensions }: Language) =>
    (aceMode === name.toLowerCase() ? 4 : 0) + (extensions?.[0] === extension ? 2 : 0) + (aceMode === "text" ? 0 : 1);
  const claimants = languages.filter(({ extensions }) => extensions?.includes(extension));
  return SHARED[extension] ?? claimants.sort((a, b) => likelihood(b) - likelihood(a))[0]?.name;
}

function shorten(folder: string, path: string): string {
  return (isInside(folder, path) ? relative(folder, path) : path).replaceAll(sep, "/");
}

function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/, CALL_LIMITS.lines + 2);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** The number of lines in some attachments. */
export function totalLines(files: Attachment[]): number {
  return files.reduce((sum, { lines }) => sum + lines.length, 0);
}

/** Code that came in the call itself, with or without a Markdown fence. */
export function inlineCode(text: string): Attachment {
  const lines = splitLines(text);
  if (lines.length > CALL_LIMITS.lines) {
    throw new Error(`The code is over the limit of ${counted(CALL_LIMITS.lines, "line")}.`);
  }
  const fenced = lines.length > 2 && lines[0]?.startsWith("```") && lines.at(-1) === "```";
  return { name: "snippet", resources: [], lines: fenced ? lines.slice(1, -1) : lines, size: text.length };
}

/** Reads files for a model. Throws on the first that is denied, missing, binary or beyond the limits. */
export async function readAttachments(runtime: Runtime, directory: string, paths: string[]): Promise<Attachment[]> {
  if (paths.length === 0) return [];
  if (paths.length > CALL_LIMITS.files) throw new Error(`Too many files: one call takes ${CALL_LIMITS.files}.`);
  const lost = lostGuards(runtime, directory);
  if (lost) throw new Error(`No file can be attached, because ${lost} Nothing was sent.`);
  const { fs } = runtime;
  const isCredential = credentialTest(runtime);
  const { permissions, places } = loadSetup(runtime, directory, { sources: [] });
  const policy = createPolicy(runtime, { ...permissions, defaultMode: undefined }, places);

  const files: Attachment[] = [];
  let bytes = 0;
  for (const path of new Set(paths.map((path) => resolveWritten(path, directory, runtime.home)))) {
    const name = shorten(directory, path) || ".";
    const refusal = (cause: string) => new Error(`Cannot attach "${name}": ${cause}. Nothing was sent.`);
    const real = fs.realPath(path);
    if (isCredential(path)) throw refusal("it holds your credentials");
    if (policy.hides(path)) throw refusal("a Read rule in your Claude Code settings denies it");
    if (policy.decide({ tool: "Read", input: { file_path: path } }).effect === "ask") {
      throw refusal("a Read rule in your Claude Code settings asks for approval, which cannot be given here");
    }
    const info = real === undefined ? undefined : fs.stat(real);
    if (!real || !info) throw refusal(`there is no such file (paths start at ${directory})`);
    if (info.kind !== "file") {
      throw refusal(info.kind === "directory" ? "it is a folder, so name the files in it" : "it is not a regular file");
    }
    if ((bytes += info.size) > CALL_LIMITS.bytes) {
      throw refusal(`it is too large, as one call takes ${CALL_LIMITS.bytes / 2 ** 20} MiB of files`);
    }
    const text = fs.readText(real);
    if (text.includes("\0")) throw refusal("it is binary, or text that is not saved as UTF-8");
    const resources = [path, real].flatMap((each) => [
      shorten(places.root, each),
      ...isInside(directory, each) ? [shorten(directory, each)] : [],
    ]);
    files.push({ name, resources, language: await languageOf(path), lines: splitLines(text), size: info.size });
    if (totalLines(files) > CALL_LIMITS.lines) {
      throw refusal(`it is too long, as one call takes ${counted(CALL_LIMITS.lines, "line")}`);
    }
  }
  return files;
}
