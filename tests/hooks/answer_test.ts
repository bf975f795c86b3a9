import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readAnswer } from "../../src/hooks/answer.ts";
import { EVENTS } from "../../src/claude/mod.ts";
import { describeHook, foldVerdicts, matcherSelects, parseMatcher, silence } from "../../src/hooks/mod.ts";

const hook = (command = "guard.sh", more = {}) => ({ handler: { type: "command", command }, ...more });
const own = (hookEventName, fields) => JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
const seeded = { seed: 7, numRuns: 300 };

Deno.test("exit codes and output are read by Claude Code's rules", async (t) => {
  const replies = {
    "exit 2": ["PreToolUse", { code: 2, stderr: "no\n" }],
    "exit 2 with a reason in JSON": ["PreToolUse", {
      code: 2,
      stdout: '{"decision":"block","reason":"json"}',
      stderr: "no",
    }],
    "exit 2 where nothing can be blocked": ["SessionStart", { code: 2, stderr: "no" }],
    "exit 1": ["PreToolUse", { code: 1, stderr: "Traceback\nKeyError" }],
    "exit 1 with onFailure": ["PreToolUse", { code: 1 }, { blockOnFailure: true }],
    "a timeout": ["PreToolUse", { stderr: "it timed out" }],
    "plain text as context": ["SessionStart", { code: 0, stdout: "hello\n" }],
    "a banner before JSON": ["PreToolUse", { code: 0, stdout: 'hi\n{"decision":"block"}' }],
    "braces that are not JSON": ["UserPromptSubmit", { code: 0, stdout: "{nope}" }],
    "the wrong event name": ["PreToolUse", { code: 0, stdout: own("Stop", { permissionDecision: "deny" }) }],
    "defer": ["PreToolUse", { code: 0, stdout: own("PreToolUse", { permissionDecision: "defer" }) }],
    "the old approve": ["PreToolUse", { code: 0, stdout: '{"decision":"approve"}' }],
    "context beside a lingering child": ["PreToolUse", {
      code: 0,
      lingered: true,
      stdout: own("PreToolUse", { additionalContext: "x" }),
    }],
    "a denial that interrupts": ["PermissionRequest", {
      code: 0,
      stdout: own("PermissionRequest", { decision: { behavior: "deny", interrupt: true } }),
    }],
    "an answer after the async line": ["PostToolUse", {
      code: 0,
      stdout: `{"async": true}\n${own("PostToolUse", { additionalContext: "x" })}`,
    }],
  };
  const read = ([event, reply, more]) =>
    JSON.parse(JSON.stringify(readAnswer(hook("guard.sh", more), event, { stdout: "", stderr: "", ...reply })));
  await t.assertSnapshot(Object.fromEntries(Object.entries(replies).map(([name, reply]) => [name, read(reply)])));
});

Deno.test("no output makes reading throw, and exit 2 always blocks a tool", () => {
  const keys = fc.constantFrom(
    "decision",
    "reason",
    "continue",
    "permissionDecision",
    "updatedInput",
    "watchPaths",
    "additionalContext",
  );
  const fields = fc.dictionary(keys, fc.jsonValue());
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(EVENTS)), fields, fields, fc.string(), (event, top, inner, noise) => {
      for (
        const stdout of [noise, JSON.stringify({ ...top, hookSpecificOutput: { hookEventName: event, ...inner } })]
      ) {
        assert.ok(
          readAnswer(hook(), event, { code: 0, stdout, stderr: "" }).verdict.context.every((text) =>
            typeof text === "string"
          ),
        );
        assert.equal(
          typeof readAnswer(hook(), "PreToolUse", { code: 2, stdout, stderr: noise }).verdict.block,
          "string",
        );
      }
    }),
    seeded,
  );
});

Deno.test("in any order a block is kept, and ask beats allow", () => {
  const one = fc.constantFrom({}, { block: "no" }, { permission: "ask" }, { permission: "allow" });
  fc.assert(
    fc.property(fc.array(one), (parts) => {
      const { block, permission } = foldVerdicts(parts.map((part) => ({ ...silence(), ...part })));
      assert.equal(block !== undefined, parts.some((part) => part.block));
      assert.equal(permission === "ask", parts.some((part) => part.permission === "ask"));
    }),
    seeded,
  );
});

Deno.test("a list of plain names selects exactly those names", () => {
  const name = fc.stringMatching(/^[a-z_]{1,4}$/);
  fc.assert(
    fc.property(fc.array(name, { minLength: 1 }), fc.constantFrom("|", ",", " | "), name, (names, joint, tool) => {
      assert.equal(matcherSelects(parseMatcher(names.join(joint)), { name: tool }), names.includes(tool));
    }),
    seeded,
  );
});

Deno.test("Agent answers to Task in every matcher, and to OpenCode's name only in a plain one", () => {
  const selects = (matcher) => matcherSelects(parseMatcher(matcher), { name: "Agent", aliases: ["task"] });
  assert.deepEqual(["Task", "^Task$", "task", "^task$"].map(selects), [true, true, true, false]);
});

Deno.test("a hook's name on screen leaves out what carries a secret", () => {
  for (
    const command of [
      "curl https://me:SECRET@a.example/x",
      "curl https://a.example/SECRET",
      "x -H 'Authorization: Bearer SECRET'",
      "API_KEY='SECRET' x",
      "x --token SECRET",
      "mysql -u root -pSECRET",
      "psql postgres://me:SECRET@db/x",
      "curl -u me:SECRET x",
    ]
  ) {
    assert.doesNotMatch(describeHook(hook(command)), /SECRET/);
  }
});

Deno.test("a long command keeps its end on screen", () => {
  assert.match(
    describeHook(hook(`python3 ${"/folder".repeat(30)}/check_push.py --strict`)),
    /^python3 .*….*check_push.py --strict$/,
  );
});

Deno.test("a matcher that would backtrack without end gives the right answer", () => {
  const name = `mcp__${"a".repeat(120)}__drop`;
  const patterns = [
    "^(\\w+)+!",
    "(.*)*x",
    `${".*".repeat(40)}!`,
    `${"(a|a)".repeat(60)}!`,
    "(?=(a+)+!)",
    "((a{1,99}){1,99}){1,99}!",
  ];
  for (const pattern of patterns) {
    assert.ok(!matcherSelects(parseMatcher(pattern), { name }), pattern);
    assert.ok(matcherSelects(parseMatcher(`${pattern}|drop$`), { name }), pattern);
  }
});

Deno.test("such matchers mean what they mean to JavaScript", () => {
  const pieces =
    "a b . \\w [^a] [ab] [)|] \\( \\x61 \\b ^ $ ( ( (?: (?= (?! (?<= (?<! (?<n> ) ) ) )+ )* | * + ? *? {2} {0,2} {2,} {"
      .split(" ");
  const patterns = fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((some) => `(?:${some.join("")}){1}`)
    .filter((pattern) => parseMatcher(pattern) !== "invalid");
  fc.assert(
    fc.property(patterns, fc.stringMatching(/^[ab({-]{0,6}$/), (pattern, name) => {
      assert.equal(matcherSelects(parseMatcher(pattern), { name }), new RegExp(pattern).test(name));
    }),
    { ...seeded, numRuns: 3000 },
  );
});
