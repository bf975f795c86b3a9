/**
 * The part of `setup/` that OpenCode's start-up needs. `mod.ts` has this and the rest, which is loaded later.
 *
 * @module
 */
export { kindAt, readText } from "./files.ts";
export { parseDocument } from "./front_matter.ts";
export { loadSetup } from "./load.ts";
export { ancestry, isInside, resolveWritten } from "./paths.ts";
export { findPlaces } from "./places.ts";
export type { Skill } from "./types/items.ts";
export type { Places, Running, Setup, SetupOptions } from "./types/setup.ts";
export { type Fields, fieldsOf, isString, listOf, stringsOf } from "./values.ts";
export { fillVariables } from "./variables.ts";
export { type Found, locate, markdownFiles, type Search } from "./walk.ts";
