import assert from "node:assert/strict";
import { join } from "node:path";
import { createPolicy } from "../../src/permissions/mod.ts";
import { assertEffects, bash, emptyDisk, onDisk, policyOf, read, rules, write } from "./support.ts";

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

const OUTSIDE = { "p/a": "", "p/link": "->../h/b", "h/b": "", "h/skill/c": "", "extra/d": "" };

Deno.test("blocked reads keep the file tools inside, and ask about lines that may leave, whatever is allowed", () => {
  onDisk(OUTSIDE, (disk) => {
    const policy = policyOf({
      blockReadsOutsideWorkingDirectories: true,
      allow: ["Read", "Read(~/**)", "Write", "Bash"],
      additionalDirectories: [join(disk.root, "extra")],
    }, disk);
    const grants = { readable: [join(disk.home, "skill")] };
    assertEffects(policy, {
      deny: [read("~/b"), read("link"), { tool: "Grep", input: { path: ".." } }, {
        tool: "Glob",
        input: { pattern: "../h/*" },
      }],
      ask: [
        ...["cat ~/b", "ls ..", "cd ~", "wc < link", "cp ~/b c", "git -C ~ status", "du ~", "cat ../h/*", "cat $X"],
        ...["cat $(echo a)", "ls | xargs grep a", "python3 -c 'print(1)'", "echo 'a", bash("ls", disk.home)],
        { ...bash("dir"), shell: "other" },
        { tool: "upload", input: { file: "~/b" }, foreign: true },
      ],
      allow: [read("a"), read("../extra/d"), read("~/skill/c"), write("~/new"), "cat a", "touch ~/t", "/usr/bin/make"],
      none: [{ tool: "request", input: { path: "/api/users" }, foreign: true }],
    }, grants);
    assert.equal(policy.decide(bash("cat ~/b")).byMode, undefined);
    const paths = ["a", "link", "../h/b", "../h/skill/c", "../extra/d"];
    assert.deepEqual(paths.filter((path) => policy.hides(path, grants)), ["link", "../h/b"]);
  });
});

Deno.test("blocked writes keep the editing tools inside, but not the shell", () => {
  onDisk(OUTSIDE, (disk) => {
    const policy = policyOf({ blockWritesOutsideWorkingDirectories: true, allow: ["Read", "Write", "Bash"] }, disk);
    assertEffects(policy, {
      deny: [write("~/new"), write("link"), write("~/skill/c"), {
        tool: "NotebookEdit",
        input: { notebook_path: "~/n" },
      }],
      allow: [write("new"), read("~/b"), "touch ~/t", "echo a > ~/t"],
    }, { readable: [join(disk.home, "skill")] });
  });
});

Deno.test("another shell or a foreign tool that names a file of guards is asked about", () => {
  const permissions = { allow: rules(["Bash"]), ask: [], deny: [], additionalDirectories: [] };
  const places = { project: "/p", home: "/h" };
  const policy = createPolicy({ fs: emptyDisk, platform: "linux" }, permissions, places, ["/p/.claude/settings.json"]);
  const other = (line) => ({ ...bash(line), shell: "other" });
  assertEffects(policy, {
    ask: [
      other("Set-Content .claude\\settings.json '{}'"),
      other("del opencode.json"),
      { tool: "draw", input: { out: [".claude/settings.json"] }, foreign: true },
    ],
    allow: [other("Get-Content package.json")],
  });
});
