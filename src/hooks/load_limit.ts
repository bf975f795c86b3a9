/**
 * Keeps hooks within what the machine can take: only so many run at once, and one that the system has no room for is
 * tried again.
 *
 * @module
 */
import pLimit from "p-limit";
import type { HandlerOutput } from "./types.ts";

/** Far more than one event has. Each hook holds three or four file descriptors, and macOS starts a process with 256. */
const MOST_AT_ONCE = 32;
const RETRY_DELAYS_MS = [25, 75, 200, 400, 800];
const MOST_TRIES = 30;

/** Hooks in one lane never wait for those in another, so a long background job delays neither a guard nor the exit. */
const LANES = {
  awaited: pLimit(MOST_AT_ONCE),
  background: pLimit(MOST_AT_ONCE),
  exit: pLimit(MOST_AT_ONCE),
};

/** How the system, a runtime or an interpreter words a lack of processes, file descriptors or memory. */
export const OUT_OF_RESOURCES =
  /\b(EMFILE|ENFILE|EAGAIN|ENOMEM|FailedToOpenSocket)\b|too many open files|resource temporarily unavailable|cannot allocate memory|shared object file: Error 2[34]\b/i;

/**
 * Waits for a place in a lane, and gives the function that frees it. When the signal aborts, the wait ends at once, so
 * the caller must heed the signal too.
 */
export function takePlace(lane: keyof typeof LANES, signal: AbortSignal | undefined): Promise<() => void> {
  let free: () => void;
  const freed = new Promise<void>((resolve) => free = resolve);
  return new Promise((resolve) => {
    const enter = () => {
      signal?.removeEventListener("abort", enter);
      resolve(free);
      return freed;
    };
    if (signal?.aborted) return enter();
    signal?.addEventListener("abort", enter);
    LANES[lane](enter);
  });
}

/** How many handlers have had the resources that they needed, and have ended. */
let served = 0;

/**
 * Runs a handler, and again while it is starved of resources. It gives up after a second or two in which no other hook
 * has ended, as each one that ends makes room.
 */
export async function retryingIfStarved(
  attempt: () => Promise<HandlerOutput>,
  mayRepeat: () => boolean = () => true,
): Promise<HandlerOutput> {
  let output = await attempt();
  for (let tries = 1, fruitless = 0; output.starved && mayRepeat() && tries < MOST_TRIES; tries++) {
    const [delay, servedBefore] = [RETRY_DELAYS_MS[fruitless], served];
    if (delay === undefined) break;
    await new Promise((resolve) => setTimeout(resolve, delay));
    fruitless = served > servedBefore ? 0 : fruitless + 1;
    output = await attempt();
  }
  if (!output.starved) served++;
  return output;
}
