import assert from "node:assert/strict";
import * as fc from "fast-check";
import { bash, onDisk, policyOf, read, rules, write } from "./support.ts";

const SETTINGS = { defaultMode: "default", allow: ["Bash(make ok)"], ask: ["Bash(make asked)"], deny: ["Read(.env)"] };
const fetching = (url) => ({ tool: "WebFetch", input: { url } });
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function suggested(policy, call, grants?) {
  const suggestion = policy.suggest(typeof call === "string" ? bash(call) : call, grants);
  return suggestion.kind === "rules" ? [...suggestion.saved, ...suggestion.forSession].join(" ") : suggestion.kind;
}

function assertSuggested(policy, rows, grants?) {
  assert.deepEqual(rows.map(([call]) => [call, suggested(policy, call, grants)]), rows);
}

Deno.test("the suggestion is the one that Claude Code 2.1.358 makes", () => {
  assertSuggested(policyOf(SETTINGS), [
    ["npm run build -- --watch", "Bash(npm run *)"],
    ["git push origin main", "Bash(git push *)"],
    [`git commit -m "$(cat <<'END'\nFix\nEND\n)"`, "Bash(git commit *)"],
    ["./run.sh go", "Bash(./run.sh go *)"],
    ["NODE_ENV=test npm test", "Bash(npm test *)"],
    ["make ok && make other | tail -1", "Bash(make other *)"],
    ["cd src && make a; make b; make a", "Bash(make a *) Bash(make b *)"],
    ...["make", "make -j4", "git -C src add .", "python3 a.py", "bash -c 'make x'", "sudo make x", "FOO=1 make x"]
      .concat("timeout 5 make x", "env make x", "chmod +x a.txt").map((line) => [line, `Bash(${line})`]),
    ...["touch x", "rm -rf src", write("/p/a")].map((call) => [call, "acceptEdits"]),
    ...["make asked", "make $X", "find . -delete", "for i in 1 2; do make $i; done"].map((line) => [line, "none"]),
    ["cat ~/other/a", "Read(//h/other/**)"],
    [read("/h/a"), "Read(//h/**)"],
    [fetching("http://Localhost:9/a"), "WebFetch(domain:localhost)"],
    [{ tool: "WebSearch", input: {} }, "WebSearch"],
  ]);
});

Deno.test("nothing is suggested that would not help, or would open more than the call needs", () => {
  const lines = ["ls", "make ok", "cat .env", "echo 'a", "touch .git/config", "make x; make asked", "ls /"];
  const calls = [write("/p/.claude/settings.json"), fetching("https://*.test"), { ...bash("dir"), shell: "other" }];
  assertSuggested(policyOf(SETTINGS), [
    ...[...lines, ...calls].map((call) => [call, "none"]),
    [{ tool: "mcp__s__t", input: {} }, "mcp__s__t"],
    ["make x && rm build", "Bash(make x *) Bash(rm build)"],
    ["make x > log", "Bash(make x *) Edit(//p/log)"],
    [write("/h/a"), "Edit(//h/a)"],
    [read("/a"), "Read(//a)"],
    ["pytest -k 'a*(b)'", "Bash(pytest -k 'a\\*\\(b\\)')"],
  ]);
  assertSuggested(policyOf({}), [["make x", "Bash(make x *)"], [write("/p/a"), "acceptEdits"]]);
  assertSuggested(policyOf({}), [[write("/p/a"), "none"], ["touch a", "Bash(touch a)"]], { mode: "plan" });
});

Deno.test("rules for paths last for the session, and cover a folder itself and both ends of a link", () => {
  onDisk({ "p/link": "->../h/docs/a", "h/docs/a": "" }, (disk) => {
    const policy = policyOf(SETTINGS, disk);
    assert.deepEqual(policy.suggest(bash("make x && ls ~/docs")), {
      kind: "rules",
      saved: ["Bash(make x *)"],
      forSession: [`Read(/${disk.home}/docs/**)`],
    });
    assert.equal(suggested(policy, read("link")), `Read(/${disk.project}/**) Read(/${disk.home}/docs/**)`);
  });
});

Deno.test("the suggested rules allow the call, and no text in it widens them", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab*()\\ :?[]!#'\"$"), minLength: 1, maxLength: 8 });
  const forms = fc.constantFrom(
    (text) => bash(`make -k ${quote(text)}`),
    (text) => bash(`make -k x${text.replace(/[^ab:]/g, "\\$&")} && make -j ${quote(text)}`),
    (text) => read(`/h/${text}/file`),
    (text) => write(`/h/x${text}x`),
  );
  const policy = policyOf(SETTINGS);
  fc.assert(
    fc.property(forms, text, text, (form, text, other) => {
      const { kind, saved, forSession } = policy.suggest(form(text));
      assert.equal(kind, "rules");
      const allow = rules([...saved, ...forSession]);
      assert.equal(policy.decide(form(text), { allow }).effect, "allow");
      for (const near of [other, text.replace(/[*?]/g, "a"), text.replaceAll("\\", "")]) {
        if (near && near !== text) assert.equal(policy.decide(form(near), { allow }).effect, "ask");
      }
    }),
    { seed: 20270102, numRuns: 400 },
  );
});
