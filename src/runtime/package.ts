import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { nodeFileSystem } from "./node_fs.ts";

/**
 * The folder of this package: the checkout when run from source, the built folder when bundled.
 * Both OpenCodes load it as a plugin by its `file://` URL.
 *
 * @throws When the code does not run from such a folder, as when Deno loads it from a registry.
 */
export function packageFolder(): string {
  let path = import.meta.url.startsWith("file:") ? fileURLToPath(import.meta.url) : ".";
  while (dirname(path) !== path) {
    path = dirname(path);
    if (nodeFileSystem.stat(join(path, "package.json"))) return path;
  }
  throw new Error(`No package folder holds "${import.meta.url}"`);
}
