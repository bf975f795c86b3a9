import assert from "node:assert/strict";
import { join } from "node:path";
import {
  CASES,
  faultsOf,
  layOut,
  needsJq,
  readCase,
  removeFolder,
  startModel,
  weigh,
  wireNeeded,
} from "../../scripts/harness/mod.ts";
import { TRANSLATORS } from "../../scripts/harness/translate.ts";
import { SAMPLE } from "./sample.ts";

const request = (text) => ({
  model: "claude-x",
  messages: [{ role: "user", content: text }],
  tools: [{ name: "shell" }],
});

Deno.test("Each kind of expectation holds when it is true and fails when it is not", () => {
  const layout = layOut({ files: { "a.txt": "hello\n", "b.jsonl": '{"n":1,"list":[1,2],"at":"{{home}}"}\n' } });
  const model = { requests: ["one", "two two"].map((text) => ({ lane: "main", body: request(text), refusals: [] })) };
  const faults = (want) => faultsOf({ ...layout, spec: { expect: [want] }, model }, [{ stdout: "out", stderr: "err" }]);
  const pairs = [
    [{ exists: "a.txt" }, { exists: "c.txt" }],
    [{ absent: "c.txt" }, { absent: "a.txt" }],
    [{ output: "err" }, { output: "other" }],
    [{ file: "a.txt", equals: "hello" }, { file: "a.txt", equals: "" }],
    [{ file: "a.txt", contains: "ell" }, { file: "c.txt", contains: "" }],
    [{ file: "b.jsonl", lines: [{ n: 1, at: layout.dirs.home }] }, { file: "b.jsonl", lines: [{ list: [1] }] }],
    [{ file: "b.jsonl", lines: [{ list: { $type: "array" } }] }, { file: "b.jsonl", lines: [{ n: { $regex: "1" } }] }],
    [{ file: "b.jsonl", lines: [{ m: { $absent: true } }] }, { file: "b.jsonl", lines: [{ n: { $absent: true } }] }],
    [{ model: "main", requests: 2 }, { model: "main", requests: 0 }],
    [{ model: "main", sees: "two" }, { model: "main", request: 1, sees: "two" }],
    [{ model: "main", sees: "two", times: 2 }, { model: "main", sees: "two", times: 1 }],
    [{ model: "main", neverSees: "three" }, { model: "main", neverSees: "one" }],
    [{ model: "other", requests: 0 }, { model: "other", neverSees: "three" }],
    [{ model: "main", offered: ["Bash"] }, { model: "main", offered: ["Bash", "Read"] }],
    [{ model: "main", withheld: ["Read"] }, { model: "main", withheld: ["Read", "Bash"] }],
    [{ model: "main", uses: "claude" }, { model: "main", uses: "gpt" }],
  ];
  try {
    for (const [right, wrong] of pairs) {
      assert.deepEqual(faults(right), []);
      assert.equal(faults(wrong).length, 1, JSON.stringify(wrong));
    }
  } finally {
    removeFolder(layout.root);
  }
});

Deno.test("The model follows the lane whose marker is in the first message, and computes replies", async () => {
  const model = startModel({ main: [{ text: "first" }], JOB: (body, count) => ({ text: `${body.model} ${count}` }) });
  const replies = [];
  for (const body of [request("go"), request("a JOB"), request("go"), { ...request("title"), tools: [] }]) {
    const response = await fetch(`${model.url}/v1/messages`, { method: "POST", body: JSON.stringify(body) });
    replies.push((await response.json()).content[0].text);
  }
  await model.close();
  assert.deepEqual(replies, ["first", "claude-x 1", "done", "Side reply"]);
});

Deno.test("A known difference excuses a failure, and fails a case that passes", () => {
  const known = { reason: "No such event" };
  const verdicts = [weigh([]), weigh(["missing"]), weigh(["missing"], known), weigh([], known)];
  assert.deepEqual(verdicts.map(({ status }) => status), ["passed", "failed", "differs", "failed"]);
});

Deno.test("A request that the API refused fails the case, whatever it expects", () => {
  const model = { requests: [1, 2].map(() => ({ lane: "refused", refusals: ["too many tools"] })) };
  assert.deepEqual(faultsOf({ spec: {}, model }, []), ["the API refused a request: too many tools"]);
});

Deno.test("A call goes to the name under which OpenCode offers its tool", () => {
  const long = "s".repeat(60);
  const offered = ["TaskCreate", "read", "demo_echo", "other_lookup", "sss_1a2b_search", "_1password_get"];
  const names = {
    TaskCreate: "TaskCreate",
    Read: "read",
    mcp__demo__echo: "demo_echo",
    [`mcp__${long}__search`]: "sss_1a2b_search",
    mcp__1password__get: "_1password_get",
  };
  for (const translate of [TRANSLATORS.opencode, TRANSLATORS.opencode2]) {
    for (const [tool, id] of Object.entries(names)) assert.equal(translate({ tool, input: {} }, offered).tool, id);
    assert.notEqual(translate({ tool: "mcp__demo__lookup", input: {} }, offered).tool, "other_lookup");
  }
});

Deno.test("A case runs on any wire, unless it names one or expects one of Claude's models", () => {
  const cases = [{}, { expect: [{ uses: "qwen3" }] }, { wire: "chat" }, { expect: [{ uses: "haiku" }] }];
  assert.deepEqual(cases.map(wireNeeded), [undefined, undefined, "chat", "anthropic"]);
});

Deno.test("No case in the sample needs jq", () => {
  const needs = (name) => needsJq(readCase(join(CASES, `${name}.json`)));
  assert.ok(needs("hooks/stop-payload"));
  assert.deepEqual(SAMPLE.filter(needs), []);
});
