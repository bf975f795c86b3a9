/**
 * The part of `runtime/` that OpenCode's start-up needs. `mod.ts` has this and the rest, which is loaded later.
 *
 * @module
 */
export { fileLog } from "./file_log.ts";
export { xdgFolder } from "./folders.ts";
export { withLock } from "./lock.ts";
export type { FileSystem, Log, Runtime } from "./ports.ts";
export { withoutSecrets } from "./secrets.ts";
export { gitBash, shellCommand } from "./shell.ts";
export { createRuntime } from "./system.ts";
export { LONGEST_TIMER_MS, settlesWithin } from "./timers.ts";
