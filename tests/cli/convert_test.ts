import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFile } from "../../scripts/harness/mod.ts";
import { group, user } from "./support.ts";

const PLUGIN = ".opencode/plugins/project-hooks.ts";
const FILES = {
  ".claude/settings.json": {
    hooks: {
      PreToolUse: [group("Edit|Write", '"$CLAUDE_PROJECT_DIR"/guard.sh')],
      SessionEnd: [group("", "echo `date`\nthrow() { :; }")],
    },
  },
  ".claude/settings.local.json": { hooks: { Stop: [group("", "echo private")] } },
  "~/.claude/settings.json": { hooks: { Stop: [group("", "echo private")] } },
  "guard.sh": "#!/bin/sh\n",
};

Deno.test("Convert needs no trust, and writes a thin plugin and a README with nothing private in them", async (t) => {
  const { session, read, path } = user(FILES, { trusted: false });
  await t.assertSnapshot(await session("convert", "convert", "doctor"));
  await t.assertSnapshot(read(PLUGIN));
  await t.assertSnapshot(read(".opencode/plugins/README.md"));
  assert.equal(read("guard.sh"), FILES["guard.sh"]);
  assert.deepEqual(readdirSync(path(".opencode/plugins")).sort(), ["README.md", "project-hooks.ts"]);
});

Deno.test("An edited file is overwritten only with --force, and other line ends are no edit", async (t) => {
  const { session, cli, read, write } = user(FILES);
  await cli("convert");
  const written = read(PLUGIN);
  write(PLUGIN, written.replaceAll("\n", "\r\n"));
  assert.equal((await cli("convert")).code, 0);
  write(PLUGIN, `${written}// Mine\n`);
  await t.assertSnapshot(await session("convert"));
  assert.match(read(PLUGIN), /Mine/);
  assert.equal((await cli("convert --force")).code, 0);
  assert.equal(read(PLUGIN), written);
});

Deno.test("In a clone of another name, new hooks and a new engine replace the old", async () => {
  const { cli, project, write, build } = user(FILES);
  await cli("convert");
  write(".claude/settings.json", { hooks: { Stop: [group("", "echo new")] } });
  renameSync(join(build, "plugin/chunk-1.js"), join(build, "plugin/chunk-2.js"));
  writeFile(join(build, "index.js"), "// New");
  const directory = `${project}-clone`;
  renameSync(project, directory);
  assert.equal((await cli("convert", { directory })).code, 0);
  assert.deepEqual(readdirSync(join(directory, ".opencode/plugins")).sort(), ["README.md", "project-hooks.ts"]);
  assert.deepEqual(readdirSync(join(directory, ".opencode/claude-bridge/plugin")), ["chunk-2.js"]);
});

Deno.test("The team's own plugin folder and README are respected, and uninstall keeps the engine", async () => {
  const { cli, read, path } = user({ ...FILES, ".opencode/plugin/README.md": "Ours" });
  for (const line of ["convert", "install --project", "uninstall --project"]) assert.equal((await cli(line)).code, 0);
  assert.equal(read(".opencode/plugin/README.md"), "Ours");
  for (const file of ["plugin/project-hooks.ts", "plugin/project-hooks.README.md", "claude-bridge/index.js"]) {
    assert.ok(existsSync(path(`.opencode/${file}`)), file);
  }
});

Deno.test("What would not work for a teammate is named, and nothing is written through a link", async (t) => {
  const hooks = { Stop: [group("", "./gone.sh", "{{project}}/guard.sh")] };
  const tied = user({ ...FILES, ".claude/settings.json": { hooks }, ".gitignore": ".claude" });
  const linked = user(FILES);
  symlinkSync(linked.out, linked.path(".opencode"));
  const users = [tied, linked, user(), user({ ".claude/settings.json": '{"hooks": {"Stop": [],}}' })];
  await t.assertSnapshot((await Promise.all(users.map(({ session }) => session("convert")))).join("\n\n"));
  assert.deepEqual(readdirSync(linked.out), []);
  assert.ok(!Deno.readTextFileSync(tied.path(PLUGIN)).includes(tied.project));
});
