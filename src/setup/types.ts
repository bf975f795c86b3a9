/**
 * The shape of a loaded setup, which is all that the rest of the bridge knows of Claude Code's files.
 *
 * @module
 */
export type * from "./types/guards.ts";
export type * from "./types/items.ts";
export type * from "./types/memory.ts";
export type * from "./types/origin.ts";
export type * from "./types/setup.ts";
