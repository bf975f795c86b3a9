import { basename, extname, relative, sep } from "node:path";
import { openFolder } from "../../catalogue/mod.ts";
import { openOffline, rulesOf } from "../../opencode/mod.ts";
import { credentialTest, type Runtime } from "../../runtime/mod.ts";
import { isInside, resolveWritten } from "../../setup/mod.ts";
import { counted } from "../../text/mod.ts";
import { GUARDS_ONLY, whyUnguarded } from "../guards.ts";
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

/** A file's text. Throws the cause when it is no text file, holds credentials, or is larger than `room` bytes. */
function textFile(runtime: Runtime, directory: string, path: string, room: number): string {
  const info = runtime.fs.realPath(path) && runtime.fs.stat(path);
  if (!info) throw new Error(`there is no such file (paths start at ${directory}).`);
  if (info.kind === "directory") throw new Error("it is a folder, so name the files in it.");
  if (info.kind !== "file") throw new Error("it is not a regular file.");
  if (credentialTest(runtime)(path)) throw new Error("it holds your credentials.");
  if (info.size > room) {
    throw new Error(`it is too large, as one call takes ${CALL_LIMITS.bytes / 2 ** 20} MiB of files.`);
  }
  const text = runtime.fs.readText(path);
  if (text.includes("\0")) throw new Error("it is binary, or text that is not saved as UTF-8.");
  return text;
}

/** Opens the door through which a Read call gets a file: the user's rules and hooks. Its `attach` throws the cause. */
function openDoor(runtime: Runtime, directory: string) {
  const folder = openFolder({ runtime, directory, registrations: [GUARDS_ONLY], taken: {} });
  let needsOpenCode = false;
  // OpenCode's own rules depend on the agent, so `checkMaterial` applies them once that is known.
  const offline = openOffline(folder, rulesOf("allow"), {
    observe(step) {
      const runs = step.kind === "hooks" ? step.runs : [];
      needsOpenCode ||= runs.some(({ hook }) => hook.handler.type !== "command" && hook.handler.type !== "http");
    },
  });
  let room: number = CALL_LIMITS.bytes;

  async function attach(path: string): Promise<Attachment> {
    const paths = [path];
    let size = 0;
    const read = await offline.readFile(path, (chosen) => {
      const text = textFile(runtime, directory, chosen, room);
      // A hook may have put another file in its place.
      paths.push(chosen);
      room -= size = runtime.fs.stat(chosen)?.size ?? 0;
      return text;
    });
    if (read.kind === "refused") throw new Error(read.reason);
    if (needsOpenCode) {
      throw new Error("a prompt, agent or mcp_tool hook guards it, and cannot run here. Ask the model to read it.");
    }
    const resources = paths.flatMap((each) => [each, runtime.fs.realPath(each) ?? each]).flatMap((each) => [
      shorten(folder.loaded.setup.places.root, each),
      ...isInside(directory, each) ? [shorten(directory, each)] : [],
    ]);
    const language = await languageOf(path);
    return { name: shorten(directory, path), resources, language, lines: splitLines(read.text), size };
  }
  return { attach, close: offline.close };
}

/** Reads files for a model, as Read calls would. Throws on the first that is refused, missing, binary or too large. */
export async function readAttachments(
  runtime: Runtime,
  directory: string,
  paths: string[],
  signal: AbortSignal,
): Promise<Attachment[]> {
  if (paths.length === 0) return [];
  if (paths.length > CALL_LIMITS.files) throw new Error(`Too many files: one call takes ${CALL_LIMITS.files}.`);
  const lost = whyUnguarded(runtime, directory);
  if (lost) throw new Error(`No file can be attached, because ${lost} Nothing was sent.`);

  const door = openDoor(runtime, directory);
  signal.addEventListener("abort", door.close);
  try {
    const files: Attachment[] = [];
    for (const path of new Set(paths.map((path) => resolveWritten(path, directory, runtime.home)))) {
      const refuse = (cause: string): never => {
        throw new Error(
          `Cannot attach "${shorten(directory, path) || "."}": ${cause.trim().replace(/\.?$/, ".")} Nothing was sent.`,
        );
      };
      signal.throwIfAborted();
      files.push(await door.attach(path).catch((error: Error) => refuse(error.message)));
      if (totalLines(files) > CALL_LIMITS.lines) {
        refuse(`it is too long, as one call takes ${counted(CALL_LIMITS.lines, "line")}.`);
      }
    }
    // A hook that cancelling has cut short has not had its say.
    signal.throwIfAborted();
    return files;
  } finally {
    signal.removeEventListener("abort", door.close);
    await door.close();
  }
}
