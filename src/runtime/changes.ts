import type { Runtime } from "./ports.ts";

/** A file's time of change can lag behind the clock by this much. */
const CLOCK_LAG_MS = 20;

/** Says whether any of these paths has changed since it was last asked. */
export type ChangeTest = (paths: Iterable<string>) => boolean;

/**
 * Follows files and folders by their modification times. Start-up does not record those, so a path that is met for the
 * first time counts as changed when it is newer than the last look.
 *
 * @param lastLook When the paths were read.
 */
export function changesSince({ fs, now }: Runtime, lastLook: number): ChangeTest {
  const known = new Map<string, number | undefined>();
  const modified = (path: string) => {
    try {
      return fs.stat(path)?.modified;
    } catch {
      return undefined;
    }
  };
  return (paths) => {
    const since = lastLook - CLOCK_LAG_MS;
    lastLook = now();
    let changed = false;
    for (const path of paths) {
      const time = modified(path);
      if (known.has(path) ? known.get(path) !== time : time !== undefined && time >= since) changed = true;
      known.set(path, time);
    }
    return changed;
  };
}
