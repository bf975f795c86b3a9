import { join } from "node:path";
import type { Runtime } from "../../runtime/ports.ts";
import { loadSetup } from "../../setup/load.ts";
import { ancestry } from "../../setup/paths.ts";

const PROJECT_CONFIG = [".opencode", "opencode.json", "opencode.jsonc"];

/**
 * Throws in an untrusted folder that has OpenCode config of its own, which can name plugins and servers to run.
 * `OPENCODE_DISABLE_PROJECT_CONFIG` is no way out: OpenCode 1 imports a project's plugins in spite of it.
 */
export function checkTrust(runtime: Runtime, directory: string): void {
  const { fs, home } = runtime;
  const config = ancestry(directory).filter((folder) => folder !== fs.realPath(home))
    .flatMap((folder) => PROJECT_CONFIG.map((name) => join(folder, name))).find((path) => fs.realPath(path));
  if (!config || loadSetup(runtime, directory, { sources: [] }).trusted) return;
  throw new Error(
    `${config} can make OpenCode run code, and this folder is not trusted. ` +
      "The user can trust it in Claude Code's dialog, or with `claude-bridge trust`.",
  );
}
