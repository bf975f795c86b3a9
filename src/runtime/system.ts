import process from "node:process";
import { nodeFileSystem } from "./node_fs.ts";
import type { Runtime, Spawn } from "./ports.ts";

async function yamlParser(): Promise<Runtime["parseYaml"]> {
  const { Bun } = globalThis as { Bun?: { YAML?: { parse(text: string): unknown } } };
  return Bun?.YAML?.parse ?? (await import("./yaml.ts")).parseYaml;
}

/**
 * The ports of the running process, on Node, Bun or Deno.
 *
 * @example Collect the log
 * ```ts
 * import assert from "node:assert/strict";
 * import { createRuntime } from "@scope/claude-bridge";
 *
 * const lines: string[] = [];
 * const runtime = await createRuntime({ log: (level, message) => void lines.push(`${level}: ${message}`) });
 * runtime.log("warn", "Careful");
 * assert.deepEqual(lines, ["warn: Careful"]);
 * ```
 *
 * @param adapters Ports to use in place of the system's.
 */
export async function createRuntime(adapters: Partial<Runtime> = {}): Promise<Runtime> {
  const env = adapters.env ?? process.env;
  const platform = adapters.platform ?? process.platform;
  const printError = adapters.printError ?? ((text) => console.error(text));
  let spawn: Spawn | undefined;
  return {
    fs: nodeFileSystem,
    spawn: async (command) => (spawn ??= (await import("./spawn.ts")).spawn)(command),
    env,
    // Standard output may be carrying a protocol.
    log: (level, message) => level === "debug" || printError(`claude-bridge ${level}: ${message}`),
    printError,
    fetch: (input, init) => fetch(input, init),
    now: Date.now,
    parseYaml: adapters.parseYaml ?? await yamlParser(),
    platform,
    home: env[platform === "win32" ? "USERPROFILE" : "HOME"] || (await import("node:os")).homedir(),
    args: process.argv.slice(2),
    pid: process.pid,
    ...adapters,
  };
}
