/**
 * What a setup comes to on one OpenCode, as plain data and as text. It runs none of the user's code.
 *
 * `items.ts` lists what was found, and asks `hooks.ts`, `matchers.ts`, `shell.ts` and `programs.ts` what would go wrong.
 * `text.ts` fits the result on a screen. `doctor` and `/claude-bridge` both show it.
 *
 * @module
 */
export { describeDiagnostic, inactiveGuards } from "./guards.ts";
export { statusReport } from "./status.ts";
export { finding, isFaulty, itemOf } from "./item.ts";
export { createReport } from "./report.ts";
export { reportText } from "./text.ts";
export type { Examined, Finding, Item, Report, Status } from "./types.ts";
export { hookTitle, hookTrigger, printable, shortener, type Style } from "./words.ts";
