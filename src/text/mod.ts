/**
 * Work on text that knows nothing of Claude Code or OpenCode: wildcards, braces, Markdown and wording.
 *
 * @module
 */
export { BRACE_LIMITS, expandBraces } from "./braces.ts";
export { markdownBlocks } from "./markdown.ts";
export { boundedRegExp } from "./regexp.ts";
export * from "./start.ts";
export { matchesPieces } from "./wildcard.ts";
export { counted } from "./wording.ts";
