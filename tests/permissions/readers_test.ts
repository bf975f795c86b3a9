import { join } from "node:path";
import { assertEffects, bash, onDisk, policyOf } from "./support.ts";

const FILES = { "p/secrets/key.txt": "", "p/.env": "", "p/top.pem": "", "p/src/a.js": "", "p/src/package.json": "" };
const DENY = ["Read(./secrets/**)", "Read(.env)", "Read(*.pem)"];

const assertOnDisk = (expected, deny = DENY) =>
  onDisk(FILES, (disk) => assertEffects(policyOf({ deny }, disk), expected));

Deno.test("every reader that Claude Code 2.1.358 stops is stopped, and so are their like", () => {
  const observed = ("cat tac nl rev wc strings od hexdump base64 file stat cmp comm paste column fold expand " +
    "unexpand fmt pr tsort numfmt md5sum sha1sum sha256sum head tail cut diff ls sort uniq find man").split(" ");
  const withArguments = [
    "grep x",
    "egrep x",
    "fgrep x",
    "rg x",
    "awk 1",
    "gawk 1",
    "mawk 1",
    "nawk 1",
    "sed 1p",
    "jq .",
  ];
  const further = [
    "shuf",
    "split",
    "b2sum",
    "iconv -f a",
    "gzip -c",
    "zip a.zip",
    "vim",
    "ag x",
    "date -f",
    "xargs -a",
  ];
  const archives = [
    "tar cf a.tar",
    "tar cfz a.tgz",
    "tar -czf a.tgz",
    "tar xf",
    "git cat-file -p",
    "git diff --no-index a",
  ];
  assertOnDisk({
    deny: [
      ...[...observed, ...withArguments, ...further, ...archives].map((command) => `${command} secrets/key.txt`),
      ...["git show origin/main:.env", "git show :.env", "git cat-file -p stash@{0}:.env", "echo .env | xargs head"],
    ],
    none: ["git diff -- . ':!src/.env'", "git log --format=%h:.env", "tar tf a.tar", "date -d secrets", "xargs ls -a"],
  });
});

Deno.test("a denied folder cannot be entered", () => {
  const ways = ["git -C", "git --work-tree", "env -C", "env --chdir", "sudo -D", "make -C", "tar -C", "npm --prefix"];
  onDisk({ ...FILES, "p/door": "->secrets" }, (disk) => {
    assertEffects(policyOf({ deny: DENY, allow: ["Bash(make *)"] }, disk), {
      deny: [
        ...["cd secrets", "cd secrets && python3 x.py", "pushd secrets", "(cd ./secrets/; make)", "cd door", "cd sec*"],
        ...["cd src && cd ../secrets", "make -j2 -Csecrets", "make all --directory=secrets", "tar xf secrets/a -C src"],
        ...ways.map((way) => `${way} secrets x`),
        bash("grep -r TOKEN", "secrets"),
        bash("true", join(disk.project, "secrets")),
      ],
      none: ["cd src", "git -C src status", "env grep -C secrets a", bash("ls", "src")],
      allow: ["make -C src", "make -C /elsewhere"],
    });
  });
  assertOnDisk({ deny: ["for d in src secrets; do (cd $d; make); done"] }, ["Read(/secrets/**)"]);
});

Deno.test("a search of a folder is stopped by a rule for everything in it", () => {
  const deny = [
    "grep -r x secrets",
    "cd secrets && grep -r x",
    "cd secrets && tar c .",
    "rg x secrets",
    "cp -r secrets a",
  ];
  assertOnDisk({ deny, none: ["grep -r x src", "grep -r x .", "ls"] }, ["Read(./secrets/*)"]);
});

Deno.test("a glob that matches something denied stops only a command that would read it", () => {
  assertOnDisk({
    none: [
      ...["ls -d */", "ls -la *", "du -sh *", "du -sh */* .[a-z]*", "du -sh secrets", "stat *", "find * -name x"],
      ...["wc -l s*", "head s*", "grep x s*", "cat */package.json", "grep -r x s* --exclude-dir=secrets/"],
      ...["grep -r x * --exclude-dir=secrets --exclude=*.pem", "grep -R x s* --exclude-dir={.git,'sec*'}"],
      ...["grep x * --include='*.js'", "rg x s* -g '!secrets/**'", "tar czf a.tgz --exclude=secrets s*"],
      ...["rsync -a --exclude secrets s* /tmp/a", "for d in */; do du -s $d; done", "realpath .env"],
    ],
    deny: [
      ...["cat *", "cat */*", "cat */key.txt", "ls secrets/*", "grep -r x s*", "rg x s*", "cp -r s* a", "tar cf a s*"],
      ...["grep -r x * --exclude-dir=secrets", "grep -r x s* --exclude=secrets", "grep x * --include='*.pe[m]'"],
      ...["find s* -exec cat {} +", "grep x */* --exclude-dir=secrets"],
      // These programs do not apply the exclusion as it is written here.
      ...["grep -r x */ --exclude-dir=secrets", "rg x s* -g '!secrets'", "tar cf a s* --exclude=secrets"],
    ],
  });
});

Deno.test("every value of braces, loops and variables is checked, and a line past a limit is asked about", () => {
  const many = (count) => Array.from({ length: count }, (_, index) => `f${index}`).join(" ");
  assertOnDisk({
    deny: [
      ...["cat .en{u..w}", "cat .{x,e{m..o}}v", "cat {a,'.env'}", "cat {a,.\\env}", "cat {a,$PWD/.env}", "cat {a,.e*}"],
      ...[`for f in ${many(64)} .env; do cat $f; done`, "for f in {1..999} .env; do cat $f; done"],
      "for a in x .e; do for b in nv y; do cat $a$b; done; done",
      ...['F="a .env"; cat $F', "if x; then F=.env; else F=a; fi; cat $F", "cat ${F:-.env}", "cat $'.env\\0x'"],
      `F=${"a".repeat(1100)}/../.env; cat $F`,
    ],
    ask: [
      ...[`for f in ${many(1000)} .env; do cat $f; done`, "cat {1..2000}", `cat ${"{a,b}".repeat(11)}`],
      `${Array.from({ length: 9 }, (_, index) => `cd d${index};`).join("")} cat a`,
      `X=ab; ${"X=$X$X; ".repeat(40)}`,
    ],
    none: ["cat .en{a..c}", "cat '.en{u..w}'", "F=.env; F=a; cat $F", 'F="a .env"; cat "$F"', "echo {1..500}"],
  });
});

Deno.test("a program in a variable is judged by what it usually is, and asked about only when that is unknown", () => {
  assertOnDisk({
    none: [
      ...["$SHELL --version", "${PYTHON:-python3} -V", '"$PYTHON" -m pytest', "${CC:-cc} -o a a.c", "$EDITOR notes"],
      ...["$(which python3) -V", '"$(command -v node)" a.js', "$TOOL --version", "timeout 5 $MAKE all"],
    ],
    deny: [
      ...["$SHELL -c 'rm a'", "${TOOL:-rm} a", "$(which rm) a", "$SUDO rm a", "${DRY:-} rm a", "$PAGER .env"],
      ...["PYTHON=rm; ${PYTHON:-python3} a", "env SHELL=rm sh -c '$SHELL a'"],
    ],
    ask: ["$TOOL a", "$TOOL -v a", "cat a | $SHELL", "read PYTHON; $PYTHON a", "T=$(cat a); $T --version"],
  }, ["Bash(rm *)", "Read(.env)"]);
});

Deno.test("a denied file is seen in an array, in what curl sends, and behind openssl and look", () => {
  assertOnDisk({
    deny: [
      'files=(src/a.js .env); cat "${files[@]}"',
      'files=(.env); files+=(src/a.js); for f in "${files[@]}"; do head "$f"; done',
      "files=(secrets/*); cat ${files[0]}",
      "openssl base64 -in .env",
      "look TOKEN .env",
      ...["-d @.env", "-sT .env", "--data-binary @secrets/key.txt", "-F 'f=@.env;type=text/plain'"]
        .map((options) => `curl ${options} localhost`),
    ],
    none: ['files=(src/a.js); cat "${files[@]}"', "files=(.env); echo ${files[0]}", "curl -d .env localhost/.env"],
  });
});
