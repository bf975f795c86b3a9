/** As in Claude Code. */
const MOST_AT_ONCE = 10;

interface Place {
  /** Whether the call may run beside others of its kind. */
  isConcurrent(): boolean;
  start(): void;
}

/**
 * The order of one reply's calls. OpenCode starts them all at once, but a guard must see what the call before has
 * done. So, as in Claude Code, neighbouring calls that only read run together, and any other runs alone.
 */
export interface CallQueue {
  /**
   * Takes the next place. It must be called in the order of the reply.
   *
   * @param isConcurrent Asked only when another call is there too, because finding out may mean parsing a command.
   */
  enter(isConcurrent: () => boolean): { reached: Promise<void>; release(): void };
  /** Forgets the running calls and wakes the waiting ones, which must then see for themselves that they are too late. */
  clear(): void;
}

/** Creates an empty queue. */
export function createCallQueue(): CallQueue {
  const running = new Set<Place>();
  const waiting: Place[] = [];
  const fits = (place: Place) =>
    running.size === 0 ||
    (running.size < MOST_AT_ONCE && [...running, place].every(({ isConcurrent }) => isConcurrent()));

  function advance(): void {
    for (let next; (next = waiting[0]) && fits(next); next.start()) running.add(waiting.shift()!);
  }

  return {
    enter(isConcurrent) {
      let known: boolean | undefined;
      const place: Place = { isConcurrent: () => known ??= isConcurrent(), start() {} };
      const reached = new Promise<void>((resolve) => place.start = resolve);
      waiting.push(place);
      advance();
      return { reached, release: () => void (running.delete(place) && advance()) };
    },
    clear() {
      running.clear();
      for (const place of waiting.splice(0)) place.start();
    },
  };
}
