import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Runtime } from "../../runtime/ports.ts";
import { storePath } from "./files.ts";

const RENEW_MS = 1000;
/** A ticket that was not renewed for this long belongs to a process that was killed. */
const STALE_MS = 10_000;

/**
 * Does some work while no other call, in this process or another, holds the same name.
 *
 * A contender puts down a ticket and then looks for others. Of two at once, at least one sees the other and steps back.
 */
export async function withLock<T>(
  runtime: Runtime,
  name: string,
  signal: AbortSignal,
  work: () => T | Promise<T>,
): Promise<T> {
  const { fs } = runtime;
  const folder = storePath(runtime, "locks");
  // Names that differ in letter case are one file on macOS and Windows.
  const prefix = `${name.toLowerCase()}.`;
  const ticket = join(folder, prefix + crypto.randomUUID());
  const renew = () => fs.appendText(ticket, ".");
  const isHeld = (other: string) => {
    const info = fs.stat(other);
    if (info && runtime.now() - info.modified < STALE_MS) return true;
    fs.remove(other);
    return false;
  };

  while (true) {
    signal.throwIfAborted();
    renew();
    const tickets = fs.list(folder).filter((entry) => entry.name.startsWith(prefix));
    if (!tickets.map((entry) => join(folder, entry.name)).some((other) => other !== ticket && isHeld(other))) break;
    fs.remove(ticket);
    await sleep(10 + Math.random() * 60);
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
