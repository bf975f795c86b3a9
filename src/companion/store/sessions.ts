import { z } from "zod";
import { type Runtime, withLock } from "../../runtime/mod.ts";
import { BUILT_IN_DEFAULTS, type Consultant } from "./defaults.ts";
import { readStored, storeLock, storePath, writeStored } from "./files.ts";

/** One side of an exchange, without framing or attachments. */
export interface SavedMessage {
  /** `user` or `assistant`. */
  role: string;
  /** The text. */
  content: string;
  /** Local time, without a zone. */
  timestamp: string;
}

/** A session file. The last three fields are additions to opencode-bridge's format. */
export interface SavedSession extends Consultant {
  /** The file's name. */
  id: string;
  /** OpenCode's own session, from the first answer on. */
  opencode_session_id: string | null;
  /** Local time, without a zone. */
  created: string;
  /** The transcript. */
  messages: SavedMessage[];
  /** The project in which it was last used. */
  directory?: string;
  /** Whether OpenCode's session has had the expert framing. */
  framed?: boolean;
  /** How many of the last messages OpenCode's session lacks. */
  unsent?: number;
}

/** What to save in a session, and what to give the caller. */
type Change<T> = { changes: Partial<SavedSession>; added?: SavedMessage[]; result: T };

const ID = /^[\w-]{1,128}$/;

const SESSION: z.ZodType<SavedSession> = z.looseObject({
  id: z.string(),
  model: z.string(),
  agent: z.string().default(BUILT_IN_DEFAULTS.agent),
  variant: z.string().nullable().default(BUILT_IN_DEFAULTS.variant).transform((variant) => variant ?? ""),
  opencode_session_id: z.string().regex(/^[\w-]*$/).nullable().default(null),
  created: z.string().default(""),
  messages: z.array(z.looseObject({ role: z.string(), content: z.string(), timestamp: z.string().default("") }))
    .default([]),
  directory: z.string().optional(),
  framed: z.boolean().optional(),
  unsent: z.int().nonnegative().optional(),
});

function fileOf(runtime: Runtime, id: string): string {
  if (ID.test(id)) return storePath(runtime, "sessions", `${id}.json`);
  throw new Error(`The session id ${JSON.stringify(id)} is not valid: use 1 to 128 letters, digits, "_" and "-".`);
}

/** The time as session files hold it: local, to the microsecond, without a zone. */
export function timestamp({ now }: Runtime): string {
  const time = new Date(now());
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().replace("Z", "000");
}

/** A name that ends in the time: `<prefix>-YYYYMMDD-HHMMSS`. */
export function timedName(runtime: Runtime, prefix: string): string {
  return `${prefix}-${timestamp(runtime).slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}`;
}

/** The id of every session file, whether or not it can be read. */
export function sessionIds(runtime: Runtime): string[] {
  const folder = storePath(runtime, "sessions");
  const names = runtime.fs.stat(folder) ? runtime.fs.list(folder).map(({ name }) => name) : [];
  return names.filter((name) => name.endsWith(".json")).map((name) => name.slice(0, -".json".length)).sort();
}

/** Whether a session has a file. Throws on an id that is not valid. */
export function hasSession(runtime: Runtime, id: string): boolean {
  return runtime.fs.stat(fileOf(runtime, id)) !== undefined;
}

/** Reads a session. Throws when it is missing or corrupt. */
export function readSession(runtime: Runtime, id: string): SavedSession {
  const session = readStored(runtime, fileOf(runtime, id), SESSION);
  if (!session) throw new Error(`There is no session "${id}". opencode_sessions lists them.`);
  // A copied file still holds the id of its original, which saving must not overwrite.
  return { ...session, id };
}

/** Creates a session, unless the id is taken. Gives whether it did. */
export function createSavedSession(
  runtime: Runtime,
  fields: Consultant & { id: string; directory: string },
  signal: AbortSignal,
): Promise<boolean> {
  const { id, directory, ...settings } = fields;
  if (hasSession(runtime, id)) return Promise.resolve(false);
  return withLock(runtime, storeLock(runtime, id), signal, () => {
    if (hasSession(runtime, id)) return false;
    const session = {
      id,
      ...settings,
      opencode_session_id: null,
      created: timestamp(runtime),
      messages: [],
      directory,
    };
    writeStored(runtime, fileOf(runtime, id), session);
    return true;
  });
}

/** Has a session to itself while `change` works on it, and saves it if that succeeds. */
export function changeSession<T>(
  runtime: Runtime,
  id: string,
  signal: AbortSignal,
  change: (session: SavedSession) => Change<T> | Promise<Change<T>>,
): Promise<T> {
  const file = fileOf(runtime, id);
  return withLock(runtime, storeLock(runtime, id), signal, async () => {
    const before = readSession(runtime, id);
    const { changes, added = [], result } = await change(before);
    // A process that was suspended may have lost its lock, so messages are added to the file as it is now.
    const latest = hasSession(runtime, id) ? readSession(runtime, id) : before;
    writeStored(runtime, file, { ...latest, ...changes, messages: [...latest.messages, ...added] });
    return result;
  });
}

/** Moves a session out of the list, and gives it with the file that now holds its transcript. */
export function archiveSession(
  runtime: Runtime,
  id: string,
  signal: AbortSignal,
): Promise<{ session: SavedSession; archive: string }> {
  const file = fileOf(runtime, id);
  return withLock(runtime, storeLock(runtime, id), signal, () => {
    const session = readSession(runtime, id);
    const archive = storePath(runtime, "ended", `${id}.${crypto.randomUUID().slice(0, 8)}.json`);
    writeStored(runtime, archive, session);
    runtime.fs.remove(file);
    return { session, archive };
  });
}
