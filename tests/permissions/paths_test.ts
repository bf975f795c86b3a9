import assert from "node:assert/strict";
import { assertEffects, bash, onDisk, policyOf, read, rules, write } from "./support.ts";

Deno.test("a path starts at the root, the home folder, the rule's base or the project", () => {
  const deny = [
    "Read(//etc/x)",
    "Read(~/diary/**)",
    "Read(/top)",
    "Read(a/b)",
    ...rules(["Read(/mine)"], "/h/.claude"),
  ];
  assertEffects(policyOf({ deny }), {
    deny: ["/etc/x", "/h/diary/a/b", "~/diary/a", "/p/top", "/p/a/b/c", "/h/.claude/mine", "/p/x/../top"].map(read),
    none: ["/p/etc/x", "/top", "/p/sub/top", "/p/sub/a/b", "/p/mine", "/h/diary-old/a", "/"].map(read),
  });
});

Deno.test("a bare name matches at any depth, and so does a folder unless it allows", () => {
  assertEffects(policyOf({ deny: ["Read(./.env)", "Read(*.key)", "Read(vault/**)", "Read(gen/)", "Read(#a b)"] }), {
    deny: [".env", "a/b/.env", ".ENV", "a/b.key", "a/vault/b", "vault", "a/gen/b", "#a b"].map((p) => read(`/p/${p}`)),
    none: ["/p/a.env", "/p/.env.example", "/p/vaults/a", "/other/.env"].map(read),
  });
  assertEffects(policyOf({ allow: ["Edit(src/**)", "Edit(*.md)"] }), {
    allow: [write("/p/src/a/b"), write("/p/a/b.md"), read("/p/src/a")],
    none: ["/p/lib/src/a", "/p/SRC/a", "/other/a.md", "/p/.claude/a.md"].map(write),
  });
});

Deno.test("a negation lifts rules of its own file only", () => {
  const deny = ["Read(*.key)", "Read(!public.key)", ...rules(["Read(!secret.key)"], "/p", "other.json")];
  assertEffects(policyOf({ deny }), { deny: [read("/p/secret.key")], none: [read("/p/public.key")] });
});

Deno.test("pattern characters in the project's own path are plain text", () => {
  const project = "/a [1]/b*/#c ";
  assertEffects(policyOf({ deny: ["Read(*.key)"] }, { project }), {
    deny: [read(`${project}/x.key`), "cat x.key"],
    none: [read("/a 1/bb/#c /x.key")],
  });
});

Deno.test("Read covers searches and edits, Edit covers every editing tool, and Write(path) nothing", () => {
  assertEffects(policyOf({ deny: ["Read(vault/**)", "Edit(/dist/**)", "Write(free)"] }), {
    deny: [
      { tool: "Grep", input: { pattern: "a", path: "vault" } },
      { tool: "Glob", input: { pattern: "vault/**/*.txt" } },
      { tool: "NotebookEdit", input: { notebook_path: "/p/dist/a" } },
      write("/p/vault/a"),
      write("/p/dist/a"),
    ],
    none: [{ tool: "Grep", input: { pattern: "vault" } }, read("/p/dist/a"), write("/p/free")],
  });
});

Deno.test("path denies stop the shell commands that are known to touch the file", () => {
  assertEffects(policyOf({ deny: ["Read(.env)", "Read(~/.ssh/**)", "Edit(/dist/**)"] }), {
    deny: [
      ...["cat .env", "head -n 1 -- .env", "grep -e a .env", "grep a b .env", "sed 1p .env", "source .env"],
      ...["x < .env", "cp .env a", "mv .env a", "git show HEAD:.env", "dd if=.env", "sudo cat '.e'nv", "cat .{a,env}"],
      ...["F=.env; cat $F", "ls ~/.ssh", 'cat "$HOME/.ssh/key"', "cd; cat .ssh/key", "echo $(< .env)"],
      ...["echo > dist/a", "touch dist/a", "rm -rf dist", "sed -i.bak 1d dist/a", "x | tee dist/a", "cp a dist/"],
      ...["cd dist && touch a", "cd lib; touch dist/a", "(cd lib); touch dist/a", "cd lib || touch dist/a"],
      ...["true || cd lib && touch dist/a", "cp -r lib/dist .", "find dist -delete", bash("touch a", "/p/dist")],
    ],
    none: [
      ...[
        "echo .env",
        "grep .env .gitignore",
        "grep -r a . --exclude .env",
        "cp .env.example .env",
        "cat '~/.ssh/key'",
      ],
      ...["cat dist/a", "cp dist/a b", "sed 1d dist/a", "cd lib && touch dist/a", "(cd dist); touch a"],
    ],
  });
});

Deno.test("a glob in a shell line is matched against the disk", () => {
  onDisk({ "p/.env": "", "p/a/b.key": "", "p/open": "" }, (disk) => {
    assertEffects(policyOf({ deny: ["Read(.env)", "Read(b.key)"] }, disk), {
      deny: ["cat .en*", "cat .[a-e]nv", "cat */?.key", "for f in a/*; do cat $f; done"],
      none: ["cat *", "cat '.en*'", "cat missing/*"],
    });
  });
});

Deno.test("a glob with too many matches to check is asked about", () => {
  const fs = { realPath: (path) => path, list: () => Array.from({ length: 200 }, (_, name) => ({ name: `${name}` })) };
  assertEffects(policyOf({ deny: ["Read(.env)"] }, { fs }), { none: ["cat *"], ask: ["cat */*"] });
});

Deno.test("a deny needs either end of a link, even for a file that is yet to be written", () => {
  const files = {
    "p/vault/deep/a": "",
    "p/alias": "->vault/deep/a",
    "p/door": "->vault/deep",
    "p/dangling": "->vault/new",
    "p/.env": "->../h/real",
    "p/hop": "->.env",
    "p/loop": "->loop",
    "h/real": "",
    "h/dotfiles/ssh/key": "",
    "h/.ssh": "->dotfiles/ssh",
  };
  onDisk(files, (disk) => {
    const policy = policyOf({ deny: ["Read(/vault/**)", "Read(.env)", "Read(~/.ssh/**)"] }, disk);
    const hidden = ["alias", "door/new/file", "door/../b", "dangling", ".env", "hop", "../h/dotfiles/ssh/key"];
    assertEffects(policy, { deny: hidden.flatMap((path) => [write(path), `cat ${path}`]), none: [read("loop")] });
    assert.deepEqual([...hidden, "open"].filter((path) => !policy.hides(path)), ["open"]);
  });
});

Deno.test("an allow needs both ends of a link", () => {
  onDisk({ "p/src/out": "->../../h", "p/docs": "->../h", "p/git": "->.git", "h/a": "" }, (disk) => {
    const policy = policyOf({ allow: ["Edit(src/**)", "Edit(docs/**)", "Bash(touch *)"] }, disk);
    assertEffects(policy, {
      allow: [write("src/new"), "touch src/new"],
      none: [write("src/out/new"), write("docs/a"), "touch src/out/new", "touch src/out/../b", "touch git/config"],
    });
    assert.deepEqual(["src/new", "src/out/a"].map((path) => policy.isWorkingPath(path)), [true, false]);
    assert.ok(policy.isWorkingPath("src/out/a", { readable: [disk.home] }));
  });
});

Deno.test("rules hold in a project that is reached through a link", () => {
  onDisk({ "real/a": "", "p": "->real" }, (disk) => {
    assertEffects(policyOf({ deny: ["Read(.env)"], allow: ["Edit(src/**)"] }, disk), {
      deny: [read(`${disk.root}/real/.env`)],
      allow: [write(`${disk.project}/src/a`), write(`${disk.root}/real/src/a`)],
    });
  });
});

Deno.test("Windows paths match with either separator, in any case, and in Git Bash's form", () => {
  const settings = {
    deny: ["Read(.env)", "Read(//d/keys/**)", "Read(E:\\x\\*.pem)", "Read(~/a)"],
    allow: ["Edit(src/**)"],
  };
  const policy = policyOf(settings, { platform: "win32", project: "C:\\Work", home: "C:\\Users\\me" });
  assertEffects(policy, {
    deny: [...["c:/work/a/.env", "D:\\Keys\\a", "e:\\x\\a.pem", "C:\\Users\\me\\a"].map(read), "cat /d/keys/a"],
    allow: [write("c:\\work\\SRC\\a")],
    none: [read("D:\\Work\\.env")],
  });
  assert.deepEqual(["c:/WORK/a", "D:\\Work\\a"].map((path) => policy.isWorkingPath(path)), [true, false]);
});

Deno.test("letter case tells working folders apart on Linux but not on macOS", () => {
  assert.deepEqual(["linux", "darwin"].map((platform) => policyOf({}, { platform }).isWorkingPath("/P/a")), [
    false,
    true,
  ]);
});
