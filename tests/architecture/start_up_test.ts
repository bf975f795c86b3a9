import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

Deno.test("Start-up loads neither the Markdown parser nor js-yaml", async () => {
  const { metafile: { inputs } } = await build({
    absWorkingDir: fileURLToPath(new URL("../..", import.meta.url)),
    entryPoints: ["./mod.ts"],
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    metafile: true,
    write: false,
  });
  // Each file that start-up imports, with the way to it.
  const ways = new Map([["mod.ts", "mod.ts"]]);
  for (const [file, way] of ways) {
    for (const { kind, path } of inputs[file]?.imports ?? []) {
      if (kind === "import-statement" && !ways.has(path)) ways.set(path, `${way} > ${path}`);
    }
  }
  assert.ok(ways.has("src/setup/load.ts"));
  assert.deepEqual([ways.get("markdown-it"), ways.get("js-yaml")], [undefined, undefined]);
});
