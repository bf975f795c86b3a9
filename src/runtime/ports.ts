/** Environment variables by name. */
export type Env = Readonly<Record<string, string | undefined>>;

/** What a path leads to, with links followed. */
export interface FileInfo {
  /** `other` is a device, socket or pipe, which must never be read. */
  kind: "file" | "directory" | "other";
  /** Length in bytes. */
  size: number;
  /** Time of the last change, in milliseconds since the epoch. */
  modified: number;
  /** Whether any execute bit is set. */
  executable: boolean;
}

/** One entry of a folder, with links not followed. */
export interface FolderEntry {
  /** The entry's own name. */
  name: string;
  /** What the entry is. */
  kind: FileInfo["kind"] | "link";
}

/** How to write a file. */
export interface WriteOptions {
  /** Permission bits. An existing file keeps its own; a new one is private to the user. */
  mode?: number;
}

/** The file system. It is synchronous because start-up reads many small files, which is quickest that way. */
export interface FileSystem {
  /** Describes a path, or gives `undefined` when nothing is there. Throws on a link loop or a refusal. */
  stat(path: string): FileInfo | undefined;
  /** Reads a file as UTF-8, without its byte-order mark. Throws on failure, with code `EFBIG` past `limit` bytes. */
  readText(path: string, limit?: number): string;
  /** Lists a folder. Throws on failure. */
  list(path: string): FolderEntry[];
  /** Resolves every link in a path, or gives `undefined` when that leads nowhere. */
  realPath(path: string): string | undefined;
  /** Gives a link's own target, or `undefined` when the path is no link. */
  readLink(path: string): string | undefined;
  /** Replaces a file atomically, through a link if it is one, and creates missing folders. */
  writeText(path: string, text: string, options?: WriteOptions): void;
  /** Appends to a private file, and creates missing folders. */
  appendText(path: string, text: string): void;
  /** Creates a private folder and its parents. Returns false when it was already there. */
  makeFolder(path: string): boolean;
  /** Moves a file or folder. */
  rename(from: string, to: string): void;
  /** Removes a file or a whole folder, if it is there. */
  remove(path: string): void;
  /** Reports changes to one file, which need not exist yet. Returns the function that stops watching. */
  watch(path: string, changed: (event: "add" | "change" | "unlink") => void): () => void;
}

/** A program to start. */
export interface Command {
  /** The program and its arguments. No shell is involved. */
  argv: readonly string[];
  /** The working folder. */
  cwd: string;
  /** The whole environment. */
  env: Env;
  /** Text for standard input, which is then closed. Without it, standard input stays open. */
  stdin?: string;
  /** Ends the program after this many milliseconds. */
  timeout?: number;
  /** Ends the program when aborted. */
  signal?: AbortSignal;
  /** Hears standard output as it arrives. */
  onOutput?: (text: string) => void;
}

/** How a program ended. */
export interface Outcome {
  /** `failed` means that it never started; `stderr` then says why. */
  ending: "exited" | "timeout" | "aborted" | "failed";
  /** The exit code, or `null` when there is none. */
  code: number | null;
  /** Standard output, cut at the adapter's limit. */
  stdout: string;
  /** Standard error, cut at the adapter's limit. */
  stderr: string;
  /** Whether standard output went past that limit. */
  truncated?: boolean;
  /** Whether a child that the program left behind still held its output open. */
  lingered: boolean;
}

/** Runs a program in its own process group, which a timeout or an abort ends whole. Never rejects. */
export type Spawn = (command: Command) => Promise<Outcome>;

/** How much a log message matters. */
export type LogLevel = "debug" | "info" | "warn" | "error";

/** Records a message. Callers keep secrets out of it. */
export type Log = (level: LogLevel, message: string) => void;

/** Everything the bridge needs from the outside world. */
export interface Runtime {
  /** Files and folders. */
  fs: FileSystem;
  /** Child processes. */
  spawn: Spawn;
  /** The process's environment. */
  env: Env;
  /** The log. */
  log: Log;
  /** Writes a line to standard error, which is the only screen of a headless run. */
  printError(text: string): void;
  /** HTTP. */
  fetch: typeof fetch;
  /** The time, in milliseconds since the epoch. */
  now(): number;
  /** Parses one YAML document. Throws when it is not valid. */
  parseYaml(text: string): unknown;
  /** The operating system, by Node's names: `linux`, `darwin`, `win32`. */
  platform: string;
  /** The user's home folder. */
  home: string;
  /** This process's arguments, after the program. */
  args: readonly string[];
  /** The id of this process. */
  pid: number;
}
