import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { expand, instruction } from "./support.ts";

const fenced = (script) => `\`\`\`!\n${script}\n\`\`\``;
const script = async (template, args, skill?) => (await instruction(fenced(template), args, { skill })).slice(1, -1);

Deno.test("unquoted arguments stay several words, and plain ones stay as typed", async () => {
  assert.equal(await script("git log $ARGUMENTS", '-n 3 "a b" c;d ~/e'), "git log -n 3 'a b' 'c;d' /h/e");
  assert.equal(await script("git log $ARGUMENTS", ""), "git log ");
  assert.equal(await script("X=$ARGUMENTS a > $ARGUMENTS", "b c"), "X='b c' a > 'b c'");
  assert.equal(await script("a # $ARGUMENTS", "b\nc"), "a # ");
  assert.equal(await script("echo $(($0 + 1)) ${X:-$1}", "2 main"), "echo $((2 + 1)) ${X:-main}");
  assert.equal(await script("awk '{print $1}' \\$1 $5", "a b"), "awk '{print $1}' $1 $5");
});

Deno.test("a path with spaces stays one word", async () => {
  const plugin = { root: "/my kit", options: {} };
  assert.equal(
    await script('${CLAUDE_PLUGIN_ROOT}/a "${CLAUDE_PLUGIN_ROOT}/b"', "", { plugin }),
    `'/my kit'/a "/my kit/b"`,
  );
});

Deno.test("a value that no quoting keeps as data is refused before anything runs", async () => {
  const shell = () => assert.fail("A command ran");
  for (
    const [template, args, skill] of [
      ["echo $(($0))", "a[1]"],
      ["echo $(( $(echo $0) ))", "a[1]"],
      ["let x=$0", "a[1]"],
      ["a[$0]=1", "a[1]"],
      ["[[ $0 -eq 1 ]]", "a[1]"],
      ["echo ${X:-$0}", "}"],
      ["echo $$0", "(a)"],
      ["cat <<END\n$ARGUMENTS\nEND", "a\nEND\nb"],
      ["cat <<-'END'\nE$ARGUMENTS\nEND", "ND"],
      ["echo `echo $0`", "a`b"],
      ["echo 'a $0", "b;c"],
      ["echo $0", "a;b", { shell: "powershell" }],
    ]
  ) {
    await assert.rejects(
      expand(`!\`first\`\n${fenced(template)}`, args, { shell, skill }),
      /would be read as shell code/,
    );
  }
});

Deno.test("bash prints any value back unchanged, wherever it is filled in", async () => {
  const places = [
    "printf '<%s>' VALUE",
    "printf '<%s>' 'VALUE'",
    `printf '<%s>' "VALUE"`,
    "printf '%s' $'<VALUE>'",
    "X=VALUE; printf '<%s>' \"$X\"",
    `printf '%s' "$(printf '<%s>' VALUE)"`,
    `printf '%s' "$(printf '%s' "<VALUE>")"`,
    "cat <<END\n<VALUE>\nEND",
    "cat <<'END'\n<VALUE>\nEND",
    "cat <<END\n$(printf '<%s>' VALUE)\nEND",
    'cat <<< "<VALUE>"',
    `bash -c 'printf "<%s>" VALUE'`,
    `env sh -c "printf '<%s>' 'VALUE'"`,
    `eval "printf '<%s>' VALUE"`,
    "bash <<END\nprintf '<%s>' \"VALUE\"\nEND",
  ];
  const body = fenced(places.map((place) => place.replace("VALUE", "${user_config.v}")).join("\n"));
  const values = fc.string({ unit: fc.constantFrom(..."'\"`$\\(){};&|#*! \nné", "$(echo x)", "$HOME"), maxLength: 10 });
  await fc.assert(
    fc.asyncProperty(values, async (v) => {
      const shell = (line) => Promise.resolve(execFileSync("bash", ["-c", line], { encoding: "utf8" }));
      const printed = await instruction(body, "", { shell, skill: { plugin: { options: { v } } } });
      assert.equal(printed.replaceAll(">\n", ">"), `<${v}>`.repeat(places.length));
    }),
    { seed: 20270102, numRuns: 40 },
  );
});
