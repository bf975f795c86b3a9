import assert from "node:assert/strict";
import { causes, link, md, world } from "./world.ts";

const memoryOf = async (files, settings?) => (await world(files, settings)).memory();
const texts = (files) => files.map(({ text }) => text);
const always = async (files, settings?) => texts((await memoryOf(files, settings)).always);

Deno.test("files load from the organisation down to the start folder, each once", async () => {
  const memory = await memoryOf({
    "/etc/claude-code/CLAUDE.md": "managed",
    "~/.claude/CLAUDE.md": "user",
    "~/.claude/rules/a.md": "user rule",
    "~/.claude/rules/b.md": md("paths: '*.ts'"),
    "~/work/CLAUDE.md": "parent",
    "~/work/app/CLAUDE.md": "own",
    "~/work/app/.claude/CLAUDE.md": link("../CLAUDE.md"),
    "~/work/app/.claude/rules/deep/a.md": md("globs: '*.ts'", "rule"),
    "~/work/app/CLAUDE.local.md": "local",
    "~/.claude/projects/-home-work-app/memory/MEMORY.md": "note\n".repeat(300),
  }, { cwd: "/home/work/app" });
  assert.deepEqual(memory.always.map(({ type, text }) => `${type} ${text}`), [
    "Managed managed",
    "User user",
    "User user rule",
    "Project parent",
    "Project own",
    "Project rule",
    "Local local",
    `AutoMem ${"note\n".repeat(200).trim()}`,
  ]);
  assert.equal(memory.conditional.length, 1);
});

Deno.test("AGENTS.md stands in only where there is no CLAUDE.md", async () => {
  const files = { "AGENTS.md": "agents", "~/.claude/CLAUDE.md": "user" };
  assert.deepEqual(await always(files), ["user", "agents"]);
  assert.deepEqual(await always({ ...files, "CLAUDE.local.md": "local" }), ["user", "local"]);
});

Deno.test("imports are followed in prose, not in code or comments", async () => {
  const imported = ["a", "b", "c d", "span", "fence", "comment", "mail"].map((name) => [`${name}.md`, name]);
  const text = "See @a.md. **@b.md#top** @c\\ d.md ` @span.md ` me@mail.md @nobody\n~~~\n@fence.md\n<!-- kept -->\n~~~";
  const files = { ...Object.fromEntries(imported), "CLAUDE.md": `<!--\n@comment.md\n-->\n${text}` };
  assert.deepEqual(await always(files), [text, "a", "b", "c d"]);
});

Deno.test("imports stop at cycles, after four hops, and at the size limits", async () => {
  const chain = [1, 2, 3, 4, 5].map((n) => [`${n}.md`, `@${n + 1}.md @CLAUDE.md`]);
  const deep = await memoryOf({ "CLAUDE.md": "@1.md", ...Object.fromEntries(chain) });
  assert.deepEqual([deep.always.length, deep.always[4].parent], [5, "/repo/3.md"]);
  assert.match(causes(deep), /more than 4 imports deep/);

  const big = "x".repeat(1_500_000);
  const large = await memoryOf({ "CLAUDE.md": "@huge @a @b @c @d", huge: big + big, a: big, b: big, c: big, d: big });
  assert.equal(large.always.length, 4);
  assert.match(causes(large), /larger than 2 MB.*\n@d is not imported/);
});

Deno.test("a project reaches outside only with approval, by import or by link", async () => {
  const files = { "CLAUDE.md": "@~/diary.md @way.md", "way.md": link("../home/diary.md"), "~/diary.md": "diary" };
  assert.equal((await always(files)).length, 1);
  const state = { projects: { "/repo": { hasTrustDialogAccepted: true, hasClaudeMdExternalIncludesApproved: true } } };
  assert.equal((await always({ ...files, "~/.claude.json": state })).at(-1), "diary");

  const linked = { "CLAUDE.md": link("../home/diary.md"), "~/diary.md": "diary" };
  assert.deepEqual([await always(linked, { trusted: false }), await always(linked)], [[], ["diary"]]);
});

Deno.test("rules with paths and subfolder files wait for a touched file", async () => {
  const memory = await memoryOf({
    ".claude/rules/api.md": md("paths: src/**/*.{ts,tsx}, *.sql", "api @../../more.md"),
    "more.md": "more",
    "web/CLAUDE.md": "web",
    "web/ui/CLAUDE.md": "ui",
    "web/.claude/rules/css.md": md("paths: ['ui/*.css']", "css"),
    "/alias": link("repo"),
  });
  const api = ["api @../../more.md", "more"];
  assert.deepEqual(memory.always, []);
  assert.deepEqual(texts(memory.forFile("/repo/src/a/b.tsx")), api);
  assert.deepEqual(texts(memory.forFile("/alias/db/new.sql")), api);
  assert.deepEqual(texts(memory.forFile("web/ui/a.css")), ["web", "ui", "css"]);
  for (const path of ["/repo/src/a.js", "/other/a.sql", "/repo"]) assert.deepEqual(memory.forFile(path), []);
});

Deno.test("claudeMdExcludes leaves out all but the organisation's files", async () => {
  const files = {
    "~/.claude/settings.json": { claudeMdExcludes: ["**/CLAUDE.md", "/repo/.claude/rules/old/**"] },
    "/etc/claude-code/CLAUDE.md": "managed",
    "CLAUDE.md": "own",
    ".claude/rules/old/a.md": "old",
    ".claude/rules/new.md": "new",
  };
  assert.deepEqual(await always(files), ["managed", "new"]);
});

Deno.test("auto memory can be moved or switched off", async () => {
  const files = (settings) => ({ "~/.claude/settings.json": settings, "~/notes/MEMORY.md": "note" });
  assert.deepEqual(await always(files({ autoMemoryDirectory: "~/notes" })), ["note"]);
  assert.deepEqual(await always(files({ autoMemoryDirectory: "~/notes", autoMemoryEnabled: false })), []);
});

Deno.test("the output style is a file's, a built-in one, or the one that a plugin forces", async () => {
  const styled = (outputStyle, more = {}) =>
    memoryOf({
      "~/.claude/settings.json": { outputStyle },
      "~/.claude/output-styles/terse.md": "user",
      ".claude/output-styles/other.md": md("name: terse", "project"),
      ...more,
    });
  assert.equal((await styled("terse")).style.text, "project");
  assert.match((await styled("Learning")).style.text, /TODO\(human\)/);
  assert.equal((await styled("default")).style, undefined);
  assert.match(causes(await styled("gone")), /no output style named "gone"/);
  const { style } = await styled("terse", {
    "~/.claude/skills/kit/.claude-plugin/plugin.json": { name: "kit" },
    "~/.claude/skills/kit/output-styles/loud.md": md("force-for-plugin: true", "forced"),
  });
  assert.deepEqual([style.name, style.text], ["kit:loud", "forced"]);
});

Deno.test("Code in a quote, in a list or indented, and a block of HTML, import nothing", async () => {
  const text =
    "    @a.md\n\n> ```\n> @a.md\n> ```\n\n- ```\n  @a.md\n  ```\n\n<div>\n@a.md\n</div>\n\n1. x\n\n    @b.md";
  const { memory } = await world({ "CLAUDE.md": text, "a.md": "A", "b.md": "B" });
  assert.deepEqual(memory().always.map(({ file }) => file), ["/repo/CLAUDE.md", "/repo/b.md"]);
});

Deno.test("a pattern that is past the limits is named, and the others still match", async () => {
  const endless = "{a,b}".repeat(10);
  const memory = await memoryOf({
    "~/.claude/rules/a.md": `---\npaths: ["${endless}", "*.ts"]\n---\nrule`,
    "~/.claude/settings.json": { claudeMdExcludes: ["x".repeat(2000)] },
  });
  assert.deepEqual(memory.diagnostics.map(({ cause }) => /The pattern (.{5}).* matches nothing/.exec(cause)?.[1]), [
    "/xxxx",
    "{a,b}",
  ]);
  assert.deepEqual(texts(memory.forFile("a.ts")), ["rule"]);
});
