/**
 * The ports through which everything else does its I/O, and their adapters for Node, Bun and Deno.
 *
 * @module
 */
export { changesSince, type ChangeTest } from "./changes.ts";
export { credentialTest, secretsOnDisk } from "./credentials.ts";
export { nodeFileSystem } from "./node_fs.ts";
export { packageFolder } from "./package.ts";
export type * from "./ports.ts";
export { fileAt, findProgram, firstProgram, foldersOnPath, pathsOf, spellings, variableName } from "./programs.ts";
export { collectSecrets, type Secrets, secretsIn } from "./secrets.ts";
export { readSmallText } from "./small_text.ts";
export * from "./start.ts";
export { systemTerminal, type Terminal } from "./terminal.ts";
