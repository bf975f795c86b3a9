import assert from "node:assert/strict";
import { expand, instruction } from "./support.ts";

const plugin = { root: "/my kit", data: "/data", options: { region: "eu $0", token: "SECRET" } };

Deno.test("a skill gives its folder, its text, the arguments that nothing took, and its files", async (t) => {
  const skill = { kind: "skill", file: "/s/api/SKILL.md" };
  const text = await expand("\r\nSee @a.md\r\nin ${CLAUDE_SKILL_DIR}: !`date`\r\n", " do it ", {
    skill,
    files: { "/p/a.md": "A\n" },
  });
  await t.assertSnapshot(text);
});

Deno.test("positions count from zero, and are filled where Claude Code fills them", async () => {
  const filled = {
    "$0 $1 $2 $ARGUMENTS[1] $ARGUMENTS[01]": "a b c d b c b c",
    '"$0" $0.txt x$0 $0, $0$2 $$0 USD$0 $0,00': '"a" a.txt xa a, ad $a USDa a,00',
    "awk '{s+=$0}' '{print $0}'": "awk '{s+=a}' '{print a}'",
    "$ARGUMENTS|$ARGUMENTSx": 'a "b c" d|a "b c" dx',
    "\\$0 \\$ARGUMENTS \\$9 \\\\$0": "$0 $ARGUMENTS $9 \\\\a",
  };
  for (const [body, want] of Object.entries(filled)) assert.equal(await instruction(body, 'a "b c" d'), want);
});

Deno.test("prices, shell syntax and absent positions are left alone", async () => {
  const body =
    "$1.50 $1,000 $1k $1_x $01 US$1 ${1} ${ARGUMENTS} $7 $ARGUMENTS[7] $HOME \\$HOME \\\\\\$1 ${constructor} " +
    "awk '{print $1}' awk -F: '{ print $1, $0 }' ${CLAUDE_SKILL_DIR} ${CLAUDE_PLUGIN_ROOT}";
  assert.equal(
    await expand(body, "a b"),
    `<command-instruction>\n${body}\n</command-instruction>\n\n<user-request>\na b\n</user-request>`,
  );
});

Deno.test("a declared name takes its position, or nothing", async () => {
  const skill = { argumentNames: ["file", "file-kind", "owner"] };
  assert.equal(
    await instruction("<$file> <$file-kind> <$owner> $files $file[0] \\$file", "a b", { skill }),
    "<a> <b> <> $files $file[0] $file",
  );
  assert.doesNotMatch(await expand("$owner", "a", { skill }), /user-request/);
});

Deno.test("quotes group arguments, while a lone quote and a Windows path survive", async () => {
  const split = (args) => instruction("<$0><$1><$2><$3>", args);
  assert.equal(await split(`C:\\dir\\x "" a"b c"d 'e f'`), "<C:\\dir\\x><><ab cd><e f>");
  assert.equal(await split(`don't a\\ b #3 *.ts`), "<don't><a b><#3><*.ts>");
});

Deno.test("variables are filled once, and typed text reaches folders but no plugin option", async () => {
  const body = "${CLAUDE_SESSION_ID} ${CLAUDE_PLUGIN_ROOT} ${CLAUDE_PLUGIN_DATA} ${user_config.region} $ARGUMENTS";
  assert.equal(
    await instruction(body, "$& $1 $$ ${CLAUDE_PROJECT_DIR} ${user_config.token}", { skill: { plugin } }),
    "S1 /my kit /data eu $0 $& $1 $$ /p ${user_config.token}",
  );
});

Deno.test("shell runs inline and fenced, but not when glued, quoted as code, typed or printed", async () => {
  assert.equal(await instruction("!`a` x !`b`\n```!\nc\nd\n```\n```sh\ne\n```"), "[a] x [b]\n[c\nd]\n```sh\ne\n```");
  for (const body of ["KEY=!`a`", "`!`a``", "` !`a` `", "Done!`a`"]) assert.equal(await instruction(body), body);
  assert.equal(await instruction("$ARGUMENTS", "!`a` ```!\nb\n```"), "!`a` ```!\nb\n```");
  assert.equal(await instruction("x $0`a`", "!"), "x !`a`");
  const printed = "!`b` $0 @a";
  const text = await expand("!`a` $0", "x", { shell: () => Promise.resolve(`${printed}\n`), files: { "/p/a": "A" } });
  assert.equal(text, `<command-instruction>\n${printed} x\n</command-instruction>`);
});

Deno.test("a failing command aborts before the next one runs", async () => {
  const ran = [];
  const shell = (line) => (ran.push(line), Promise.reject(new Error("Refused")));
  await assert.rejects(expand("!`a` !`b`", "", { shell }), /Refused/);
  assert.deepEqual(ran, ["a"]);
});

Deno.test("a mention attaches its file once, unless it is code or a mail address", async () => {
  const files = Object.fromEntries(["/p/a", "/p/b c", "/h/d", "/my kit/e"].map((path) => [path, "1\n2\n3\n4"]));
  const attached = async (body, args = "") =>
    [...(await expand(body, args, { files, skill: { plugin } })).matchAll(/<file path="(.*?)"/g)].map((match) =>
      match[1]
    );
  assert.deepEqual(await attached('@a, @./a. @"b c" @~/d @missing @${CLAUDE_PLUGIN_ROOT}/e'), Object.keys(files));
  assert.deepEqual(await attached("me@a `x @a` (@a)\n````\n```\n@a\n````\n~~~\n@a\n~~~\n@~/d"), ["/h/d"]);
  assert.deepEqual(await attached("@$0", '"b c" @a'), ["/p/b c", "/p/a"]);
  assert.deepEqual(await attached("@$ARGUMENTS", "a quickly"), ["/p/a"]);
  assert.match(await expand("@a#L2-3", "", { files }), /<file path="\/p\/a" lines="2-3">\n2\n3\n<\/file>$/);
});
