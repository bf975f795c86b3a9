/**
 * The `claude-bridge` command, which runs when this module is imported.
 *
 * `run.ts` reads the arguments against the table in `usage.ts`, and loads one file of `commands/`. `opencode/` holds what
 * the commands know of the user's OpenCode: its version, its config files, and the copy of the bridge that it loads.
 *
 * @module
 */
import process from "node:process";
import { createRuntime, packageFolder, systemTerminal } from "../runtime/mod.ts";
import { run } from "./run.ts";

const runtime = await createRuntime();
process.exitCode = await run({ runtime, terminal: systemTerminal(), directory: process.cwd(), packageFolder });
