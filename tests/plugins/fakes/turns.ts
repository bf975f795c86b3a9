// What the two fakes' agent loops have in common.

let counter = 0;

/** A new id that sorts after the earlier ones, as OpenCode's do. */
export function newId(prefix) {
  const time = BigInt.asUintN(48, BigInt(Date.now()) * 4096n + BigInt(counter++ % 2048));
  return `${prefix}_${time.toString(16).padStart(12, "0")}${String(counter).padStart(14, "0")}`;
}

/** The usage of every reply. */
export const TOKENS = { input: 10, output: 5, reasoning: 0, cache: { read: 0, write: 0 } };

/** The system prompt of an agent that has none of its own, and the part that follows any agent's. */
export const systemPrompt = (own, { directory }) =>
  `${own ?? "You are OpenCode."}\n<env>\n  Working directory: ${directory}\n</env>`;

/** Waits for some work, but gives up when the turn is interrupted. The work itself goes on, as a plugin's hook does. */
export function unlessInterrupted(signal, work) {
  return new Promise((resolve, reject) => {
    const interrupt = () => reject(new Error("Tool execution aborted"));
    if (signal.aborted) interrupt();
    signal.addEventListener("abort", interrupt);
    Promise.resolve(work).then(resolve, reject).finally(() => signal.removeEventListener("abort", interrupt));
  });
}
