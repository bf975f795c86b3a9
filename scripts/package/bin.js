#!/usr/bin/env node
// @ts-check
// The bin of an install from git, which holds only sources. Node 20 cannot run those, and a `prepare` script would make
// both OpenCodes refuse the git URL. So the first run builds the package, and this folder is plain JavaScript.
import { accessSync, constants, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = resolve(fileURLToPath(import.meta.url), "../../..");

/** The build stays with the sources. Where another user owns those, it lasts for this run. */
function writableFolder() {
  try {
    accessSync(root, constants.W_OK);
    return root;
  } catch {
    const folder = mkdtempSync(join(tmpdir(), "claude-bridge-"));
    process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }
}

let built = join(root, "npm");
if (!existsSync(built)) {
  built = join(writableFolder(), "npm");
  const { assemble } = await import("./assemble.js");
  await assemble(built);
}
await import(pathToFileURL(join(built, "cli.js")).href);
