import assert from "node:assert/strict";
import { namesTool } from "../../src/claude/mod.ts";
import { assertEffects, bash, policyOf, read, rules, write } from "./support.ts";

const call = (tool, input = {}) => ({ tool, input });
const fetching = (url) => call("WebFetch", { url });

Deno.test("deny beats ask beats allow, however specific, and each names its rule", async (t) => {
  const policy = policyOf({
    deny: ["Bash(a *)", "Read(.env)"],
    ask: ["Bash(a 1)", "Bash(b *)"],
    allow: ["Bash(b 1)", "Bash(c)"],
  });
  const decisions = ["a 1", "b 1", "c", "d", "cat .env", "c 'x"].map((line) => policy.decide(bash(line)));
  await t.assertSnapshot(
    decisions.map(({ effect, reason, rules }) => `${effect} [${rules.map((r) => r.text)}] ${reason}`),
  );
});

Deno.test("a name covers a tool, a server's tools, or whatever its wildcard does", () => {
  const tools = ["Bash", "mcp__s__t", "mcp__s__t__u", "mcp__s2__t"];
  const covered = (pattern) => tools.filter((tool) => namesTool(pattern, tool));
  assert.deepEqual(["bash", "Bash", "mcp__s", "mcp__s__*", "mcp__s__t", "mcp__*", "*"].map(covered), [
    [],
    ["Bash"],
    tools.slice(1, 3),
    tools.slice(1, 3),
    ["mcp__s__t"],
    tools.slice(1),
    tools,
  ]);
});

Deno.test("a wildcard name allows only within a named server", () => {
  assertEffects(policyOf({ allow: ["*", "mcp__*", "mcp__s__get_*"] }), {
    allow: [call("mcp__s__get_a")],
    none: [call("mcp__s__put_a"), "rm a"],
  });
});

Deno.test("a domain is matched against the host name alone", () => {
  const deny = ["Example.test", "*.sub.test", "api.*.test", "bücher.test"].map((host) => `WebFetch(domain:${host})`);
  const urls = (...hosts) => hosts.map((host) => fetching(`https://${host}`));
  assertEffects(policyOf({ deny }), {
    deny: urls("EXAMPLE.test.:8080/a", "me@example.test", "a.b.sub.test", "api.a.test", "xn--bcher-kva.test"),
    none: urls("a.example.test", "example.test@b.test", "b.test/example.test", "sub.test", "api.a.b.test", ""),
  });
  assertEffects(policyOf({ allow: ["WebFetch(domain:*)"] }), { allow: urls("a.b.test", "localhost") });
});

Deno.test("agents and skills are known by name, and any field can restrict but not allow", () => {
  const deny = [
    "Task(risky)",
    "Agent(model:opus)",
    "Skill(ship)",
    "Skill(fix all *)",
    "Skill(kit:*)",
    "Bash(timeout:*)",
  ];
  assertEffects(policyOf({ deny, allow: ["Agent(model:haiku)"] }), {
    deny: [
      call("Agent", { subagent_type: "risky" }),
      call("Agent", { subagent_type: "safe", model: "opus" }),
      ...[{ skill: "/ship", args: "now" }, { skill: "fix", args: "all" }, { skill: "kit:a" }].map((i) =>
        call("Skill", i)
      ),
    ],
    none: [
      call("Agent", { subagent_type: "safe", model: "haiku" }),
      call("Skill", { skill: "shipping" }),
      call("Bash", { command: "ls", timeout: 5 }),
    ],
  });
});

Deno.test("a bare Read deny hides every file, and a bare allow covers its own tool alone", () => {
  const policy = policyOf({ deny: ["Read"] });
  assertEffects(policy, { deny: [read("/a"), write("/a")], none: ["cat a"] });
  assert.ok(policy.hides("/a"));
  assertEffects(policyOf({ allow: ["Write"] }), {
    allow: [write("/a")],
    none: [read("/a"), write("/p/opencode.json")],
  });
});

const quiet = [read("/p/a"), call("Grep"), "git status", call("Agent"), call("TodoWrite"), call("Skill"), call("lsp")];
const loud = [read("/a"), "make", "cat /a", fetching("https://a.test"), call("WebSearch"), call("mcp__s__t")];
const edits = [write("/p/a"), "mkdir -p a/b && touch a/b/c", "echo a > b"];

Deno.test("each mode settles what no rule matches", () => {
  assertEffects(policyOf({}), { none: [...quiet, ...loud, ...edits] });
  assertEffects(policyOf({ defaultMode: "default" }), { none: quiet, ask: [...loud, ...edits] });
  assertEffects(policyOf({ defaultMode: "dontAsk" }), { none: quiet, deny: [...loud, ...edits] });
  assertEffects(policyOf({ defaultMode: "plan", allow: ["Write"] }), { none: quiet, ask: loud, deny: [write("/p/a")] });
  assertEffects(policyOf({ defaultMode: "acceptEdits" }), {
    none: quiet,
    allow: edits,
    ask: [...loud, write("/a"), write("/p/.claude/settings.json"), "touch ~/a", "chmod +x a"],
  });
});

Deno.test("only a missing approval is marked as the mode's", () => {
  const byMode = (defaultMode, call) => policyOf({ defaultMode, ask: ["Bash(a)"] }).decide(call).byMode;
  assert.deepEqual([byMode("default", bash("b")), byMode("dontAsk", bash("b"))], [true, true]);
  assert.deepEqual([byMode("dontAsk", bash("a")), byMode("plan", write("/p/a"))], [undefined, undefined]);
});

Deno.test("grants add rules, readable folders and a mode, but lift no deny", () => {
  const grants = { allow: rules(["Bash(a *)"]), deny: rules(["Bash(b)"]), readable: ["/skill"], mode: "acceptEdits" };
  assertEffects(policyOf({ deny: ["Bash(a 1)"], allow: ["Bash(b)"], defaultMode: "plan" }), {
    allow: ["a 2", write("/p/a")],
    deny: ["a 1", "b"],
    none: [read("/skill/a")],
    ask: [write("/skill/a")],
  }, grants);
});

Deno.test("a decision that depends on no path does no I/O", () => {
  assertEffects(policyOf({}, { fs: null }), { none: ["cat a", read("/p/a"), write("/p/a")] });
  assertEffects(policyOf({ deny: ["Bash(rm *)"], allow: ["Bash(npm *)"] }, { fs: null }), {
    deny: ["rm a"],
    allow: ["npm test | wc -l"],
    none: ["cat a", "touch *"],
  });
});

Deno.test("a hook's condition selects its own tool, and runs the hook when in doubt", () => {
  const policy = policyOf({});
  const selects = (text, ...calls) => calls.map((call) => policy.matches(rules([text])[0], call));
  const lines = (...list) => list.map((line) => bash(line));
  assert.deepEqual(selects("Bash(touch *)", ...lines("a && X=1 touch", "echo touch", "echo $X", "echo '")), [
    true,
    false,
    false,
    true,
  ]);
  assert.deepEqual(selects("Bash(git push *)", ...lines("git $X", "echo `a`", "git pull")), [true, true, false]);
  assert.deepEqual(selects("Write(src/**)", write("/p/src/a"), write("/p/lib/src/a")), [true, false]);
  assert.deepEqual(selects("Write(*.ts)", write("/p/lib/a.ts"), read("/p/a.ts")), [true, false]);
  assert.deepEqual(selects("Edit(*.ts)", write("/p/a.ts")), [false]);
  assert.deepEqual(selects("mcp__s", call("mcp__s__t"), call("mcp__t__s")), [true, false]);
});

Deno.test("a skill's denies hide files as the settings' do", () => {
  const policy = policyOf({});
  const grants = { deny: rules(["Read(vault/**)"]) };
  assert.deepEqual([policy.hides("vault/a", grants), policy.hides("a", grants), policy.hides("vault/a")], [
    true,
    false,
    false,
  ]);
});

Deno.test("a line for another shell is approved by a bare rule alone, and asked about while a rule could apply", () => {
  const other = (...lines) => lines.map((line) => ({ ...bash(line), shell: "other" }));
  const lines = other("ls", "npm test", "if ($a) { dir }");
  assertEffects(policyOf({ allow: ["Bash(npm test)", "Bash(ls *)"] }), { none: lines });
  assertEffects(policyOf({ allow: ["Bash(npm test)"], defaultMode: "default" }), { ask: lines });
  assertEffects(policyOf({ allow: ["Bash"], deny: ["WebFetch"] }), { allow: lines });
  for (const rule of ["Bash(rm *)", "Read(.env)", "Edit(dist/**)"]) {
    assertEffects(policyOf({ allow: ["Bash"], deny: [rule] }), { ask: lines });
    assertEffects(policyOf({ allow: ["Bash"], ask: [rule] }), { ask: lines });
  }
  const policy = policyOf({ deny: ["Bash(rm *)", "Read(.env)"] });
  assertEffects(policy, { deny: other("rm a", "dir; cat .env"), none: [{ ...bash("ls"), shell: "posix" }] });
  assert.equal(policy.isReadOnly("ls", {}, "other"), false);
  assert.ok(policy.matches(rules(["Bash(rm *)"])[0], other("Remove-Item a")[0]));
});

Deno.test("a foreign tool is judged by the paths, commands and URLs in its input, and not by its prose", () => {
  const foreign = (...inputs) => inputs.map((input) => ({ tool: "plugin_tool", input, foreign: true }));
  const deny = ["Read(.env)", "Read(secrets/**)", "Edit(/dist/**)", "Bash(git push *)", "WebFetch(domain:bad.test)"];
  assertEffects(policyOf({ deny, ask: ["Read(*.pem)"], allow: ["Bash", "Read"] }), {
    deny: foreign(
      { images: ["a.png", "secrets/b.png"] },
      { jobs: [{ options: { outputDir: "dist" } }] },
      { what: "/p/.env" },
      { what: "secrets/my key.txt" },
      { uri: "file:///p/%2Eenv" },
      { shellCommand: "make && git push" },
      { cmd: ["git", "push"] },
      { command: "git", args: ["push", "it's"] },
      { commands: ["ls", "cat .env"] },
      { command: "touch a", cwd: "dist" },
      { script: "git push" },
      { links: { first: "https://bad.test/a" } },
    ),
    ask: foreign({ key: "a.pem" }, { command: "echo 'a" }, { rows: Array(20_000).fill(1) }),
    none: [
      ...foreign(
        { prompt: "git push", query: ".env", message: "https://bad.test" },
        { idea: "Keep secrets/key and .env out of git push, won't you" },
        { topic: "secrets", version: "1.2", path: "src/a", command: "git status", count: 3, none: null },
        { script: "print('it\\'s')" },
      ),
      call("mcp__s__t", { path: ".env" }),
    ],
  });
  assertEffects(policyOf({ deny: ["Bash", "Read"] }), {
    deny: foreign({ command: "ls" }, { path: "a" }),
    none: foreign({ version: "1.2" }),
  });
});

Deno.test("a model is known under any provider's spelling", () => {
  const using = (...models) => models.map((model) => call("Agent", { model }));
  const opus = using(
    "anthropic/claude-opus-4-5",
    "us.anthropic.claude-opus-4-5-20251101-v1:0",
    "google-vertex/claude-opus-4-5@20251101",
    "openrouter/anthropic/claude-opus-4.5",
    "Claude-Opus-4-5[1m]",
    "anthropic/claude-opus-4-5#high",
  );
  const others = using("anthropic/claude-sonnet-4-5", "local/octopus", "sonnet");
  assertEffects(policyOf({ deny: ["Agent(model:opus)"] }), {
    deny: [...opus, ...using("claude-3-opus")],
    none: others,
  });
  assertEffects(policyOf({ deny: ["Agent(model:claude-opus-*)"] }), { deny: opus, none: others });
  assertEffects(policyOf({ deny: ["Agent(model:claude-opus-4-5)", "Agent(model:gpt-5)"] }), {
    deny: [...opus, ...using("openai/gpt-5")],
    none: using("anthropic/claude-opus-4-1", "openai/gpt-5-mini"),
  });
});

Deno.test("a question about a protected file says why no rule helps", () => {
  const policy = policyOf({ allow: ["Write", "Bash"] });
  for (const change of [write("/p/.git/config"), bash("echo x > .git/config")]) {
    assert.match(policy.decide(change, { mode: "default" }).reason, /\/p\/\.git\/config needs approval whatever/);
  }
});
