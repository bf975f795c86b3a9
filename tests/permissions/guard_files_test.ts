import { join } from "node:path";
import { createPolicy } from "../../src/permissions/mod.ts";
import { assertEffects, bash, onDisk, write } from "./support.ts";

Deno.test("a change to a file that holds guards is asked about, by its name, a glob or its folder", () => {
  const files = { "p/.claude/settings.json": "{}", "p/.claude/notes.md": "", "p/package.json": "{}" };
  onDisk(files, ({ fs, project, home }) => {
    const permissions = { allow: [], ask: [], deny: [], additionalDirectories: [] };
    const guardFiles = [join(project, ".claude/settings.json")];
    assertEffects(createPolicy({ fs, platform: "linux" }, permissions, { project, home }, guardFiles), {
      ask: [
        write(".claude/settings.json"),
        "echo {} > opencode.json",
        "rm .claude/*.json",
        "sed -i s/deny/x/ .claude/sett*",
        "cd .claude && rm *",
        bash("rm -r .", join(project, ".claude")),
        "rm -rf .claude/",
        "mv .claude off",
        "git rm -r .cl*",
      ],
      none: [
        write("package.json"),
        "cat .claude/*.json",
        "mkdir -p .claude",
        "cp notes.md .claude",
        "rm .claude/*.md",
        "rm -rf *",
        "rm -r sub/.claude",
        "find . -name '*.pyc' -delete",
      ],
    });
  });
});
