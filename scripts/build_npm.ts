// Builds the self-contained npm package, with types.
// Usage: deno task build [FOLDER]
import { execFileSync } from "node:child_process";
import { cpSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILT, CALLED_FROM, removeFolder, ROOT, temporaryFolder } from "./harness/mod.ts";
import { assemble } from "./package/assemble.js";

/** Takes the declarations out of Deno's own tarball. */
function writeTypes(folder: string): void {
  const work = temporaryFolder("types");
  try {
    const flags = ["--allow-dirty", "--no-source-maps", "--output", join(work, "pack.tgz")];
    execFileSync(Deno.execPath(), ["pack", ...flags], { cwd: ROOT, stdio: "pipe" });
    execFileSync("tar", ["-xzf", "pack.tgz"], { cwd: work });
    const filter = (path: string) => path.endsWith(".d.ts") || statSync(path).isDirectory();
    cpSync(join(work, "package"), folder, { recursive: true, filter });
  } finally {
    removeFolder(work);
  }
}

const out = resolve(CALLED_FROM, Deno.args[0] ?? BUILT);
await assemble(out, writeTypes);
console.log(`Built ${out}`);
