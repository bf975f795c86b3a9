/**
 * The MCP server through which Claude Code consults OpenCode's models. The plugin loads none of it.
 *
 * `tools/` defines the tools. `input/` reads and cuts up what is attached, `consult/` words the prompts and runs the
 * turns, `opencode/` keeps one server of either version warm behind one interface, and `store/` holds the session and
 * config files.
 *
 * @module
 */
export { serveCompanion } from "./serve.ts";
