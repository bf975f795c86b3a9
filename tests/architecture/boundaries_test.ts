import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

const ROOT = new URL("../../src/", import.meta.url);

/** Each folder imports only from those before it. */
const LAYERS = [
  "runtime",
  "text",
  "claude",
  "setup",
  "permissions",
  "prompts",
  "transcript",
  "hooks",
  "catalogue",
  "report",
  "bridge",
  "opencode",
  "companion",
  "cli",
];
const BRIDGE_LAYERS = ["session", "models", "events", "door", "reload", "context", "tools", "screen", "moments"];
/** Entries beside `mod.ts` and `start.ts`, for heavy parts that few callers need. */
const SIDE_ENTRIES = ["runtime/stdio.ts", "runtime/loopback.ts", "opencode/offline.ts"];

const sources = new Map(
  readdirSync(ROOT, { recursive: true }).map((file) => file.replaceAll("\\", "/")).filter((file) =>
    file.endsWith(".ts")
  )
    .map((file) => [file, readFileSync(new URL(file, ROOT), "utf8").replace(/^\s*(\/\*\*|\*|\/\/).*$/gm, "")]),
);

/** Every import of one source file by another. An `erased` one brings only types. */
const imports = [...sources].flatMap(([from, text]) =>
  [...text.matchAll(/^(?:import|export) (type )?[^;]*?from "(\.[^"]+\.ts)";|\bimport\("(\.[^"]+\.ts)"\)/gm)]
    .map(([, erased, path, lazy]) => ({ from, to: posix.join(posix.dirname(from), path ?? lazy), erased, lazy }))
);

const folderOf = (file, depth = 0) => file.split("/")[depth];
const described = (found) => found.map(({ from, to }) => `${from} -> ${to}`);

Deno.test("Every folder has its place, and imports only from those before it", () => {
  assert.deepEqual(new Set([...sources.keys()].map((file) => folderOf(file))), new Set(LAYERS));
  assert.ok(imports.length > sources.size);
  const rank = (file) => LAYERS.indexOf(folderOf(file));
  assert.deepEqual(described(imports.filter(({ from, to }) => rank(to) > rank(from))), []);
});

Deno.test("A folder is entered only through its entries", () => {
  const isEntry = (file) => /^(\w+|opencode\/\w+)\/(mod|start)\.ts$/.test(file) || SIDE_ENTRIES.includes(file);
  assert.deepEqual(described(imports.filter(({ from, to }) => folderOf(from) !== folderOf(to) && !isEntry(to))), []);
});

Deno.test("The bridge's folders import each other in one direction", () => {
  const isInside = (file) => /^bridge\/\w+\//.test(file);
  const rank = (file) => BRIDGE_LAYERS.indexOf(folderOf(file, 1));
  assert.deepEqual([...sources.keys()].filter((file) => isInside(file) && rank(file) < 0), []);
  const inner = imports.filter(({ from, to }) => isInside(from) && isInside(to));
  assert.deepEqual(described(inner.filter(({ from, to }) => rank(to) > rank(from))), []);
});

Deno.test("The two versions' plugins import nothing from each other", () => {
  const versionOf = (file) => /^opencode\/plugin\/(v\d)\//.exec(file)?.[1];
  const crosses = ({ from, to }) => versionOf(from) && versionOf(to) && versionOf(from) !== versionOf(to);
  assert.deepEqual(described(imports.filter(crosses)), []);
});

Deno.test("No file needs itself in order to load", () => {
  const needs = Map.groupBy(imports.filter(({ erased, lazy }) => !erased && !lazy), ({ from }) => from);
  const cleared = new Set();
  function visit(file, way) {
    assert.ok(!way.includes(file), [...way, file].join(" -> "));
    if (cleared.has(file)) return;
    for (const { to } of needs.get(file) ?? []) visit(to, [...way, file]);
    cleared.add(file);
  }
  for (const file of sources.keys()) visit(file, []);
});

Deno.test("Only runtime/ and the command line's entry reach the system, the log or the clock", () => {
  const system = /"node:(fs|child_process|os|https?|net|process)\b|\b(Date\.now|console\.|Deno\.)|new Date\(\)/;
  const reaching = [...sources].filter(([file, text]) => folderOf(file) !== "runtime" && system.test(text));
  assert.deepEqual(reaching.map(([file]) => file), ["cli/main.ts"]);
});

Deno.test("No two files export the same name", () => {
  const declared = [...sources].flatMap(([file, text]) =>
    [...text.matchAll(/^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm)]
      .map(([, name]) => ({ name, file }))
  );
  const clashes = [...Map.groupBy(declared, ({ name }) => name).values()]
    .filter((same) => new Set(same.map(({ file }) => file)).size > 1);
  assert.deepEqual(clashes, []);
});
