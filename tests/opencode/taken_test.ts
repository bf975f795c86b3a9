import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { createRuntime } from "../../mod.ts";
import { OPENCODES, openStage, startServer } from "../../scripts/harness/mod.ts";
import { surveyOpenCode } from "../../src/opencode/install/mod.ts";
import { OPENCODE_1, OPENCODE_2, PROFILES } from "../../src/opencode/profile.ts";
import { takenNames } from "../../src/opencode/taken.ts";
import { eventually, project } from "../project.ts";

const named = (name) => `---\nname: my-${name}\ndescription: Does it\n---\nText`;
const SDK = { dependencies: { "@opencode-ai/plugin": "*" } };

/** One item of each kind in a config folder, which looks as if OpenCode had installed its SDK there. */
const itemsIn = ([place, folder]) => [
  [`${folder}/skills/my-${place}/SKILL.md`, named(`${place}-declared`)],
  [`${folder}/agent/my-${place}.md`, named(`${place}-declared`)],
  [`${folder}/commands/my-${place}.md`, named(`${place}-declared`)],
  [`${folder}/opencode.jsonc`, { command: { [`my-${place}-json`]: { template: "Text" } } }],
  [`${folder}/package.json`, SDK],
  [`${folder}/package-lock.json`, { lockfileVersion: 3, packages: { "": SDK } }],
  [`${folder}/node_modules/.keep`, ""],
];

const FOLDERS = {
  start: "sub/.opencode",
  root: ".opencode",
  above: "../.opencode",
  home: "~/.opencode",
  user: "~/.config/opencode",
};

const FILES = {
  ...Object.fromEntries(Object.entries(FOLDERS).flatMap(itemsIn)),
  "opencode.json": { skills: { paths: ["more", "~/more"] }, mode: { "my-json-mode": { prompt: "Text" } } },
  "more/my-from-root/SKILL.md": named("from-root"),
  "sub/more/my-from-start/SKILL.md": named("from-start"),
  "~/more/my-from-home/SKILL.md": named("from-home"),
  "~/elsewhere/SKILL.md": named("linked"),
  ".opencode/skills/group/my-deep/SKILL.md": named("deep-declared"),
  ".opencode/skills/my-root/my-inner/SKILL.md": named("inner"),
  ".opencode/skills/my-loose.md": named("loose-declared"),
  ".opencode/skills/my-nameless/SKILL.md": "---\ndescription: Does it\n---\nText",
  ".opencode/skills/my-empty/notes.txt": "",
  ".opencode/agent/my-group/nested.md": "---\ndescription: Does it\n---\nText",
  ".opencode/modes/my-mode.md": "---\ndescription: Does it\n---\nText",
};

for (const host of OPENCODES) {
  Deno.test(`The taken names are those that ${host} lists when it starts in a subfolder`, async () => {
    const setup = "ln -s ~/elsewhere .opencode/skills/my-linked";
    await using stage = await openStage({ files: FILES, cwd: "sub", setup }, host, { plugins: [] });
    const [profile, prefix] = host === "opencode" ? [OPENCODE_1, ""] : [OPENCODE_2, "/api"];
    const { taken } = surveyOpenCode(await createRuntime({ env: stage.env }), stage.cwd, profile);
    await using server = await startServer(stage);
    for (const kind of ["agent", "command", "skill"]) {
      let listed;
      // OpenCode 2 is unavailable while it opens a folder.
      await eventually(async () => listed = await server.api(`${prefix}/${kind}`).catch(() => undefined));
      const names = listed.filter(({ source }) => source !== "skill").map(({ id, name }) => id ?? name);
      assert.deepEqual([...taken[`${kind}s`]].sort(), names.filter((name) => name.startsWith("my-")).sort());
    }
  });
}

Deno.test("A skill that Claude Code has through a link, in either direction, takes no name", async () => {
  using place = await project({
    ".claude/skills/my-a/SKILL.md": named("a"),
    "~/.config/opencode/skills/my-b/SKILL.md": named("b"),
    ".opencode/skills/my-c/SKILL.md": named("c"),
  });
  const links = { ".opencode/skill": ".claude/skills", "~/.claude/skills/my-b": "~/.config/opencode/skills/my-b" };
  for (const [link, target] of Object.entries(links)) {
    place.write(join(dirname(link), ".keep"), "");
    Deno.symlinkSync(place.at(target), place.at(link));
  }
  for (const profile of PROFILES) {
    assert.deepEqual([...takenNames(place.runtime, place.directory, profile, []).skills], ["my-c"]);
  }
});
