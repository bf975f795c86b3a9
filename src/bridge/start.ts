/**
 * What a host needs from `bridge/` while it starts. The rest, in `mod.ts`, is loaded at the first prompt.
 *
 * @module
 */
export type { News } from "./host.ts";
export { PROVIDED_TOOLS } from "./tools/provided.ts";
