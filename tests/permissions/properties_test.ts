import assert from "node:assert/strict";
import * as fc from "fast-check";
import { globMatcher, globsOf } from "../../src/setup/memory/globs.ts";
import { expandBraces } from "../../src/text/braces.ts";
import { matchesWildcard } from "../../src/text/wildcard.ts";
import { bash, policyOf, read } from "./support.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 20270102, numRuns: 500 });
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });

const prefixes = fc.constantFrom(
  "",
  "X=1 ",
  "timeout -k 1 5 ",
  "nohup nice -n 1 ",
  "command ",
  "env A=b ",
  "sudo -u a ",
);
const compounds = fc.array(
  fc.constantFrom(
    (line) => `true && ${line}`,
    (line) => `${line} || true`,
    (line) => `echo a; ${line}`,
    (line) => `echo a\n${line}`,
    (line) => `echo a | { ${line}; }`,
    (line) => `${line} & wait`,
    (line) => `( ${line} )`,
    (line) => `{ ${line}; } 2>&1`,
    (line) => `echo $( ${line} )`,
    (line) => `echo "a $( ${line} )"`,
    (line) => `echo \`${line.replace(/[\\`$]/g, "\\$&")}\``,
    (line) => `X=$( ${line} )`,
    (line) => `cat <( ${line} )`,
    (line) => `cat <<< "$( ${line} )"`,
    (line) => `{ cat <<E${line.length}\n$( ${line} )\nE${line.length}\n}`,
    (line) => `if ${line}; then :; fi`,
    (line) => `if false; then :; else ${line}; fi`,
    (line) => `while true; do ${line}; done`,
    (line) => `for i in 1; do ${line}; done`,
    (line) => `case a in a) ${line};; esac`,
    (line) => `[[ -n "$( ${line} )" ]]`,
    (line) => `f() { ${line}; }; f`,
    (line) => `bash -c ${quote(line)}`,
    (line) => `eval ${quote(line)}`,
  ),
  { maxLength: 4 },
);
const wrap = (line, layers) => layers.reduce((inner, layer) => layer(inner), line);

Deno.test("wrapping a denied command in any compound keeps it denied", () => {
  const policy = policyOf({ allow: ["Bash"], deny: ["Bash(git push *)", "Read(.env)", "Edit(/dist/**)"] });
  const denied = fc.constantFrom("git push origin", "cat .env", "echo a > dist/a");
  check(denied, prefixes, compounds, (command, prefix, layers) => {
    assert.equal(policy.decide(bash(wrap(prefix + command, layers))).effect, "deny");
  });
});

Deno.test("wrapping a command that no rule allows never gets it allowed or called read-only", () => {
  const policy = policyOf({ allow: ["Bash(echo *)", "Bash(cat *)", "Bash(true)", "Bash(wait)"] });
  check(prefixes, compounds, (prefix, layers) => {
    const line = wrap(`${prefix}make it`, layers);
    assert.deepEqual([policy.decide(bash(line)).effect, policy.isReadOnly(line)], ["none", false]);
  });
});

Deno.test("a denied command that is only quoted text is not denied", () => {
  const policy = policyOf({ deny: ["Bash(git push *)"] });
  check(compounds, (layers) => {
    assert.equal(policy.decide(bash(`echo ${quote(wrap("git push", layers))}`)).effect, "none");
  });
});

Deno.test("any text gets a decision, as a line, a path or a rule", () => {
  const noise = textOf(..."'\"`$(){}[]<>|&;*?!#~\\/\n =-.", "..", "cat ", "cd ", "sh -c ", "<<a");
  check(noise, noise, (text, specifier) => {
    const list = ["Bash", "Read", "WebFetch"].map((tool) => `${tool}(${specifier || "a"})`);
    for (const policy of [policyOf({ deny: list }), policyOf({ allow: list, defaultMode: "acceptEdits" })]) {
      for (const call of [bash(text), read(text), { tool: "WebFetch", input: { url: text } }]) {
        assert.match(policy.decide(call).effect, /^(deny|ask|allow|none)$/);
      }
    }
  });
});

Deno.test("the wildcard matcher agrees with a regular expression", () => {
  check(textOf("a", "b", "*"), textOf("a", "b", "\n"), (pattern, text) => {
    assert.equal(matchesWildcard(pattern, text), new RegExp(`^${pattern.replaceAll("*", ".*")}$`, "s").test(text));
  });
});

Deno.test("the wildcard matcher takes a question mark for one character only when told to", () => {
  check(textOf("a", "b", "*", "?"), textOf("a", "b", "?"), (pattern, text) => {
    const fits = (one) => new RegExp(`^${pattern.replaceAll("?", one).replaceAll("*", ".*")}$`).test(text);
    assert.equal(matchesWildcard(pattern, text, { questionMark: true }), fits("."));
    assert.equal(matchesWildcard(pattern, text), fits("\\?"));
  });
});

Deno.test("braces are written out whole, or said to be past a limit", () => {
  assert.deepEqual(["a", ".en{u..w}", "{,a{1,2}}", "{01..03}"].map((pattern) => expandBraces(pattern).texts), [
    ["a"],
    [".enu", ".env", ".enw"],
    ["", "a1", "a2"],
    ["01", "02", "03"],
  ]);
  assert.equal(expandBraces("{1..1000}").texts.length, 1000);
  const large = [
    "{0..1000}",
    "{1..999999999}",
    `{,a}${"{,}".repeat(10)}`,
    `{1..999}${"a".repeat(200)}`,
    "{".repeat(2000),
  ];
  assert.deepEqual(large.filter((pattern) => expandBraces(pattern).kind !== "pastLimit"), []);
});

Deno.test("the patterns of one rule share the limits on braces", () => {
  const matches = globMatcher([...globsOf("*.{ts}, {a,b{1..2}}.md"), "c{1..900}", "d{1..900}", "plain"]);
  const names = ["x.ts", "b2.md", "c900", "d1", "plain"];
  assert.deepEqual(names.filter((name) => !matches(name)), ["d1"]);
});
