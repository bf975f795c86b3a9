import assert from "node:assert/strict";
import * as fc from "fast-check";
import { inlineCode, languageOf } from "../../src/companion/input/attachments.ts";
import { splitIntoChunks } from "../../src/companion/input/chunks.ts";
import { pathsToReview } from "../../src/companion/input/review_target.ts";
import { source } from "./support.ts";

Deno.test("chunks cover every line in order, overlap, and are never more than twenty", () => {
  const lengths = fc.array(fc.oneof(fc.nat(30), fc.nat(9000)), { minLength: 1, maxLength: 12 });
  const property = fc.property(lengths, (lengths) => {
    const files = lengths.map((length) => inlineCode(source(length)));
    const chunks = splitIntoChunks(files);
    assert(chunks.length <= 20 && chunks.every((chunk) => chunk.length > 0));
    for (const file of files) {
      let covered = 0;
      for (const { from, to } of chunks.flat().filter((excerpt) => excerpt.file === file)) {
        assert.equal(from, Math.max(1, covered - 19));
        covered = to;
      }
      assert.equal(covered, file.lines.length);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
  assert.equal(splitIntoChunks([inlineCode(source(100_000))]).length, 20);
});

Deno.test("a cut moves to the nearest boundary, ahead of a definition and its comment", () => {
  const firstCut = (marks) => {
    const lines = Array.from({ length: 1600 }, (_, index) => marks[index + 1] ?? "  step();");
    return splitIntoChunks([inlineCode(lines.join("\n"))])[0][0].to;
  };
  assert.equal(firstCut({}), 800);
  assert.equal(firstCut({ 700: "def far():" }), 800);
  assert.equal(firstCut({ 760: "def early():", 811: "def near():" }), 810);
  assert.equal(firstCut({ 790: "// About it", 791: "@cached", 792: "def near():" }), 789);
  assert.equal(firstCut({ 780: "}", 802: "" }), 780);
  assert.equal(firstCut({ 802: "" }), 802);
});

Deno.test("languages are known by extension or by name", async (t) => {
  const extensions =
    ("ts tsx js jsx py rs go java kt swift c h cpp cs m rb php pl lua r jl scala clj ex erl hs ml fs " +
      "dart zig nim sh ps1 sql html css scss vue svelte md json yaml yml toml xml proto graphql tf sol f90 v vhd elm " +
      "groovy cu tex").split(" ");
  const names = [...extensions.map((extension) => `a.${extension}`), "Dockerfile", "Makefile", "a.unheard-of"];
  await t.assertSnapshot(await Promise.all(names.map(async (name) => `${name} ${await languageOf(name)}`)));
});

const FILES = ["a.ts", "b.ts", "my notes.md", "src/x, y.ts", "Makefile", "app/(shop)/[id]/page.tsx", "test"];
const exists = (path) => FILES.includes(path);

Deno.test("paths are found whatever separates them, spaces and commas in names included", () => {
  const separators = fc.constantFrom(" ", ",", ", ", "\n", "\r\n");
  const property = fc.property(
    fc.shuffledSubarray(FILES, { minLength: 1 }),
    separators,
    fc.constantFrom("", '"'),
    (paths, separator, quote) => {
      assert.deepEqual(pathsToReview(paths.map((path) => quote + path + quote).join(separator), exists), paths);
    },
  );
  fc.assert(property, { seed: 1 });
});

Deno.test("code stays code, though a word in it names a file", () => {
  const snippets = [
    'import a from "a.ts"',
    "x = a.ts",
    "print(a.ts)",
    "make test",
    "cat a.ts",
    "red, green, blue",
    "word ".repeat(100_000),
    "/".repeat(400_000) + " x;",
    '"'.repeat(400_001),
    "test: Makefile\n\tdeno test a.ts",
    "// see a.ts",
    "return total / count",
    "```\nuser.name\n```",
    "SELECT a.id, b.id FROM test",
  ];
  for (const code of snippets) assert.equal(pathsToReview(code, exists), undefined, code);
});

Deno.test("a mistyped path is an error, not code", () => {
  const mistakes = {
    "src/mian.ts": "src/mian.ts",
    "a.ts, c.ts": "c.ts",
    "a.ts c.ts b.ts": "c.ts",
    "my ntoes.md": "my ntoes.md",
    "Makefle": "Makefle",
    "a.ts, Makefle": "Makefle",
    "src/*.ts": "src/*.ts",
    "C:\\src\\c.ts": "C:\\src\\c.ts",
    "app/(shop)/[id]/pgae.tsx": "app/(shop)/[id]/pgae.tsx",
  };
  for (const [input, missing] of Object.entries(mistakes)) {
    assert.throws(
      () => pathsToReview(input, exists),
      (error) => error.message.includes(`no such file: "${missing}".`),
      input,
    );
  }
});
