/**
 * The MCP server through which Claude Code consults OpenCode's models. The plugin loads none of it.
 *
 * `tools/` defines the tools. `input/` reads and cuts up what is attached, `consult/` words the prompts and runs the
 * turns, and `store/` holds the session and config files. `guards.ts` says whether files may be shown to a model at all.
 *
 * @module
 */
export { serveCompanion } from "./serve.ts";
export { storePath } from "./store/files.ts";
