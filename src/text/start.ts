/**
 * The part of `text/` that OpenCode's start-up needs. `mod.ts` has this and the rest, which is loaded later.
 *
 * @module
 */
export { mentionsIn, proseOfPieces, splitPieces } from "./body_markup.ts";
export { shortHash } from "./hash.ts";
export { slipFor } from "./slips.ts";
export { matchesWildcard } from "./wildcard.ts";
export { printable } from "./wording.ts";
