// @ts-check
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { bundle } from "./bundle.js";
import { notices } from "./notices.js";

const ROOT = resolve(fileURLToPath(import.meta.url), "../../..");
const NOTICES = "THIRD_PARTY_NOTICES.md";

/**
 * The package's `main`: `index.js` with one more export. An OpenCode too old to read `exports` calls every export as a
 * plugin, in the order of their names, until one fails. This one comes first, so the session can say that it is too old.
 */
const OUTDATED_ENTRY = `import plugin from "./index.js";
export * from "./index.js";
export const $first = (input) => plugin.server(input);
export default plugin;
`;

/** @type {import("./bundle.js").Part[]} */
const PARTS = [
  { entry: "mod.ts", name: "index", chunks: "plugin" },
  { entry: "src/opencode/plugin/tui/mod.ts", name: "tui" },
  { entry: "src/cli/main.ts", name: "cli", chunks: "cli" },
];

/**
 * Builds the self-contained package. It is written beside `out` and then swapped in, so `out` is never half built.
 *
 * @param {string} out An absolute path that is free, empty or an earlier build.
 * @param {(folder: string) => void} [writeTypes] Adds `mod.d.ts` and what it imports to a folder.
 * @returns {Promise<void>}
 */
export async function assemble(out, writeTypes) {
  if (
    existsSync(out) && readdirSync(out).length && ![NOTICES, "index.js"].every((file) => existsSync(join(out, file)))
  ) {
    throw new Error(`Folder "${out}" holds something other than a build: name an empty or a new one`);
  }
  const work = `${out}.${process.pid}`;
  const draft = join(work, "new");
  try {
    const bundles = await Promise.all(PARTS.map((part) => bundle(part, ROOT, draft)));
    for (const { path, text } of bundles.flatMap(({ files }) => files)) {
      mkdirSync(dirname(path), { recursive: true });
      const isBin = path === join(draft, "cli.js");
      writeFileSync(path, isBin ? text.replace(/^(#!.*\n)?/, "#!/usr/bin/env node\n") : text, {
        mode: isBin ? 0o755 : 0o644,
      });
    }
    writeFileSync(join(draft, "outdated.js"), OUTDATED_ENTRY);
    writeFileSync(join(draft, NOTICES), notices(bundles.flatMap(({ inputs }) => inputs), ROOT));
    writeFileSync(join(draft, "package.json"), JSON.stringify(manifest(Boolean(writeTypes)), null, 2) + "\n");
    for (const name of ["LICENSE", "README.md", "docs"]) {
      cpSync(join(ROOT, name), join(draft, name), { recursive: true });
    }
    writeTypes?.(join(draft, "types"));
    if (existsSync(out)) renameSync(out, join(work, "old"));
    renameSync(draft, out);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** @param {boolean} typed */
function manifest(typed) {
  const { name, version, description, license, engines } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const types = typed ? { types: "./types/mod.d.ts" } : {};
  const plugin = { ...types, default: "./index.js" };
  return {
    name,
    version,
    description,
    license,
    engines,
    type: "module",
    main: "./outdated.js",
    ...types,
    exports: { ".": plugin, "./server": plugin, "./tui": "./tui.js", "./package.json": "./package.json" },
    bin: { "claude-bridge": "cli.js" },
  };
}
