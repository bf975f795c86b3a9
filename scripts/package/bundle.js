// @ts-check
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

/**
 * @typedef {object} Part A bundle that shares no file with the others.
 * @property {string} entry Its source, from the root.
 * @property {string} name Its file in the package, without `.js`.
 * @property {string} [chunks] The folder for the rest of it. Without one, it is a single file.
 */

/**
 * Bundles one part. Start-up is its entry file and one chunk, and dynamic imports stay lazy.
 *
 * @param {Part} part
 * @param {string} root The folder of the sources.
 * @param {string} out The package's folder.
 * @returns {Promise<{ files: { path: string, text: string }[], inputs: string[] }>} What to write, and what went in.
 */
export async function bundle({ entry, name, chunks }, root, out) {
  /** @satisfies {import("esbuild").BuildOptions} */
  const options = {
    absWorkingDir: root,
    entryPoints: { [name]: `./${entry}` },
    outdir: out,
    chunkNames: `${chunks}/[name]-[hash]`,
    bundle: true,
    splitting: Boolean(chunks),
    minify: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    legalComments: "none",
    logLevel: "error",
    metafile: true,
    write: false,
  };
  const { inputs } = (await build(options)).metafile;
  const { outputFiles, metafile } = await build({ ...options, plugins: [oneStartUpChunk(inputs, entry, root)] });
  const used = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  return {
    files: outputFiles.map(({ path, text }) => ({ path, text: markForBun(text) })),
    inputs: used.map((path) => resolve(root, path)),
  };
}

/**
 * esbuild makes a chunk for each set of lazy modules that share some code, which scatters start-up over many files.
 * Here every lazy module also imports what the entry imports, all loaded by then anyway, so that there is one such set.
 *
 * @param {import("esbuild").Metafile["inputs"]} inputs
 * @param {string} entry
 * @param {string} root
 * @returns {import("esbuild").Plugin}
 */
function oneStartUpChunk(inputs, entry, root) {
  /** @type {(importers: string[], kind: string) => string[]} */
  const importsOf = (importers, kind) =>
    importers.flatMap((importer) => inputs[importer]?.imports ?? [])
      .filter((found) => found.kind === kind && inputs[found.path]?.format === "esm")
      .map((found) => found.path);
  const startUp = new Set([entry]);
  for (const path of startUp) importsOf([path], "import-statement").forEach((found) => startUp.add(found));
  const lazy = importsOf(Object.keys(inputs), "dynamic-import").filter((path) => !startUp.has(path));
  const targets = new Set(lazy.map((path) => resolve(root, path)));
  const extra = importsOf([entry], "import-statement").map((path) =>
    `\nimport ${JSON.stringify(resolve(root, path))};`
  );
  return {
    name: "one-start-up-chunk",
    setup(build) {
      build.onLoad({ filter: /\.m?[jt]s$/ }, ({ path }) => {
        if (targets.has(path)) return { contents: readFileSync(path, "utf8") + extra.join(""), loader: "default" };
      });
    },
  };
}

/**
 * Bun does not transpile a file that starts with this mark, but then reads it as Latin-1.
 *
 * @param {string} text
 */
function markForBun(text) {
  return text.startsWith("#!") || /\P{ASCII}/u.test(text) ? text : `// @bun\n${text}`;
}
