import fs from "node:fs";
import { dirname } from "node:path";
import process from "node:process";
import type { FileInfo, FileSystem } from "./ports.ts";

const POLL_MS = 500;
const decoder = new TextDecoder();
let scratch = new Uint8Array(0);

function kindOf(entry: { isFile(): boolean; isDirectory(): boolean }): FileInfo["kind"] {
  return entry.isFile() ? "file" : entry.isDirectory() ? "directory" : "other";
}

function orNothing<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

/** Start-up reads thousands of small files, and one shared buffer saves asking for each one's size. */
function readBounded(path: string, limit: number): Uint8Array {
  if (scratch.length <= limit) scratch = new Uint8Array(limit + 1);
  const file = fs.openSync(path, "r");
  try {
    for (let size = 0; size <= limit;) {
      const count = fs.readSync(file, scratch, size, limit + 1 - size, null);
      if (!count) return scratch.subarray(0, size);
      size += count;
    }
    throw Object.assign(new Error(`"${path}" is larger than ${limit} bytes`), { code: "EFBIG" });
  } finally {
    fs.closeSync(file);
  }
}

/** The file system port on `node:fs`, which Node, Bun and Deno all provide. */
export const nodeFileSystem: FileSystem = {
  stat(path) {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return stats &&
      { kind: kindOf(stats), size: stats.size, modified: stats.mtimeMs, executable: !!(stats.mode & 0o111) };
  },
  readText: (path, limit) => decoder.decode(limit ? readBounded(path, limit) : fs.readFileSync(path)),
  list: (path) =>
    fs.readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, kind: entry.isSymbolicLink() ? "link" : kindOf(entry) })),
  realPath: (path) => orNothing(() => fs.realpathSync.native(path)),
  readLink: (path) => orNothing(() => fs.readlinkSync(path)),
  writeText(path, text, options) {
    const target = nodeFileSystem.realPath(path) ?? path;
    const mode = options?.mode ?? fs.statSync(target, { throwIfNoEntry: false })?.mode ?? 0o600;
    const draft = `${target}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
    nodeFileSystem.makeFolder(dirname(target));
    try {
      fs.writeFileSync(draft, text, { mode });
      fs.renameSync(draft, target);
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw error;
    }
  },
  appendText(path, text) {
    if (!fs.existsSync(path)) nodeFileSystem.makeFolder(dirname(path));
    fs.appendFileSync(path, text, { mode: 0o600 });
  },
  makeFolder: (path) => fs.mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined,
  rename: (from, to) => fs.renameSync(from, to),
  remove: (path) => fs.rmSync(path, { recursive: true, force: true }),
  watch(path, changed) {
    // Polling follows links, atomic replacements and folders that appear later; change events do not.
    const look = () => {
      const stats = orNothing(() => fs.statSync(path, { throwIfNoEntry: false }));
      return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs}`;
    };
    let last = look();
    const timer = setInterval(() => {
      const before = last;
      last = look();
      if (last !== before) changed(!before ? "add" : last ? "change" : "unlink");
    }, POLL_MS);
    timer.unref();
    return () => clearInterval(timer);
  },
};
