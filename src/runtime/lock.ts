import { basename, dirname, join } from "node:path";
import type { Runtime } from "./ports.ts";

const RENEW_MS = 1000;
/** A ticket that was not renewed for this long belongs to a process that was killed. */
const STALE_MS = 10_000;

/**
 * Does some work while no other call, in this process or another, holds the same lock.
 *
 * A contender puts down a ticket and then looks for others. Of two at once, at least one sees the other and steps back.
 *
 * @param lock The path that names the lock. Its tickets are files beside it.
 */
export async function withLock<T>(
  runtime: Runtime,
  lock: string,
  signal: AbortSignal | undefined,
  work: () => T | Promise<T>,
): Promise<T> {
  const { fs } = runtime;
  const folder = dirname(lock);
  // Names that differ in letter case are one file on macOS and Windows.
  const prefix = `${basename(lock).toLowerCase()}.`;
  const ticket = join(folder, prefix + crypto.randomUUID());
  const renew = () => fs.appendText(ticket, ".");
  const isHeld = (other: string) => {
    const info = fs.stat(other);
    // A ticket that has just been taken back is left alone, as its owner may be putting it down again.
    if (!info) return false;
    if (runtime.now() - info.modified < STALE_MS) return true;
    fs.remove(other);
    return false;
  };

  while (true) {
    signal?.throwIfAborted();
    renew();
    const tickets = fs.list(folder).filter((entry) => entry.name.startsWith(prefix));
    if (!tickets.map((entry) => join(folder, entry.name)).some((other) => other !== ticket && isHeld(other))) break;
    fs.remove(ticket);
    await new Promise((resume) => setTimeout(resume, 10 + Math.random() * 60));
  }

  const timer = setInterval(() => {
    try {
      renew();
    } catch (error) {
      runtime.log("warn", `Cannot renew ${ticket}: ${(error as Error).message}`);
    }
  }, RENEW_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    fs.remove(ticket);
  }
}
