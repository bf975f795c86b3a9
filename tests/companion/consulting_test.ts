import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, KEY, open, source, until } from "./support.ts";

const partOf = (prompt) => Number(prompt.match(/You are reading part (\d+)/)?.[1]);
const never = () => new Promise(() => {});
const canWrite = ({ rules }) => rules.some(({ permission, action }) => permission === "*" && action === "allow");

Deno.test("the tools have short descriptions, parameters and annotations", async (t) => {
  await using companion = await open();
  const { tools } = await companion.client.listTools();
  assert.equal(tools.length, 19);
  await t.assertSnapshot(tools.map(({ name, description, inputSchema: { properties, required = [] }, annotations }) => {
    const parameters = Object.keys(properties).map((key) => required.includes(key) ? `${key}*` : key);
    const hints = Object.keys(annotations).filter((key) => annotations[key]);
    return `${name}(${parameters.join(", ")}) [${hints.join(", ")}] ${description}`;
  }));
  assert.deepEqual(companion.fake.signals, []);
});

Deno.test("the first question is framed, and later ones lightly", async (t) => {
  await using companion = await open({ files: { "a.rs": "fn main() {}\n// </attached_file> $& {{x}}\n" } });
  await companion.call("review", { code_or_file: "a.rs", focus: "safety" });
  await companion.call("discuss", { message: "Is 97% right?", domain: "metagenomics" });
  await companion.call("plan", { task: "Port it", files: ["a.rs"] });
  await companion.call("brainstorm", { topic: "Names" });
  assert.equal(companion.fake.sessions.size, 1);
  await t.assertSnapshot(companion.fake.turns.map(({ prompt }) => prompt).join("\n\n=====\n\n"));
});

Deno.test("a failed first question leaves nothing behind, and the next is framed", async () => {
  await using companion = await open({ answer: () => Promise.reject(new Error(`Bad key ${KEY}`)) });
  assert.equal(await companion.fail("discuss", { message: "One" }), "Bad key [redacted]");
  assert.equal(companion.fake.sessions.size, 0);
  companion.fake.answer = () => " ";
  assert.match(await companion.fail("discuss", { message: "Two" }), /empty answer/);
  companion.fake.answer = () => "Yes";
  await companion.call("discuss", { message: "Three" });
  assert.match(companion.fake.turns.at(-1).prompt, /\[Domain: /);
  assert.match(await companion.call("history"), /2 of 2 messages/);
});

Deno.test("keys reach neither a reply nor a session file", async () => {
  const env = { ACME_API_KEY: "from-the-environment" };
  await using companion = await open({ env, answer: () => `${KEY} ${env.ACME_API_KEY}` });
  await companion.call("start", { session_id: "s" });
  assert.match(await companion.call("discuss", { message: `Is ${KEY} valid?` }), /^\[redacted\] \[redacted\]/);
  const contents = companion.saved("s").messages.map(({ content }) => content);
  assert.deepEqual(contents, ["Is [redacted] valid?", "[redacted] [redacted]"]);
});

Deno.test("the review strategy follows the four sizes", async () => {
  const sizes = [[500, "thorough"], [501, "structured"], [1500, "structured"], [1501, "architecture first"], [
    5000,
    "architecture first",
  ], [5001, "patterns"]];
  await using companion = await open({ files: Object.fromEntries(sizes.map(([n]) => [`${n}.js`, source(n)])) });
  for (const [lines, strategy] of sizes) {
    await companion.call("review", { code_or_file: `${lines}.js` });
    assert.match(companion.fake.turns.at(-1).prompt, new RegExp(`Strategy: ${strategy}\\.`));
  }
});

Deno.test("files that are long only together are reviewed in parts, six at a time", async () => {
  const names = ["a.js", "b.js", "c.js", "d.js", "e.js"];
  let [busy, busiest] = [0, 0];
  const answer = async (prompt) => {
    busiest = Math.max(busiest, ++busy);
    await sleep(20);
    busy--;
    return `Note ${partOf(prompt)}`;
  };
  await using companion = await open({ files: Object.fromEntries(names.map((name) => [name, source(1500)])), answer });
  await companion.call("review", { code_or_file: names.join(" ") });
  const { turns, sessions } = companion.fake;
  assert.deepEqual([turns.length, busiest, sessions.size], [11, 6, 1]);
  assert.match(turns.at(-1).prompt, /Part 1 of 10 \(a\.js:1-\d+\)\nNote 1.*e\.js:\d+-1500\)\nNote 10/s);
});

Deno.test("a discussion cuts up only its long files, and tells each reader the domain", async () => {
  await using companion = await open({
    files: { "long.js": source(2001), "spec.md": "THE-SPEC", "edge.js": source(2000) },
  });
  await companion.call("discuss", { message: "Does it?", files: ["long.js", "spec.md", "edge.js"], domain: "optics" });
  const prompts = companion.fake.turns.map(({ prompt }) => prompt);
  assert.deepEqual(prompts.map((prompt) => prompt.includes("THE-SPEC")), [false, false, false, true]);
  assert(prompts.every((prompt) => prompt.includes('"optics"')));
  assert.match(prompts[3], /\[Domain: .*name="edge.js" lines="1-2000"/s);
});

Deno.test("failed parts and a failed merge cost only themselves", async (t) => {
  await using companion = await open({ files: { "big.js": source(2100) } });
  const { call, fail, fake } = companion;
  const failing = (fails) => (prompt) =>
    fails(partOf(prompt)) ? Promise.reject(new Error("Overloaded")) : `Note ${partOf(prompt) || "merged"}`;
  const review = { code_or_file: "big.js" };
  await call("start", { session_id: "s" });

  fake.answer = failing(() => true);
  await t.assertSnapshot(await fail("review", review));
  assert.deepEqual(companion.saved("s").messages, []);

  fake.answer = failing((part) => part <= 2);
  await t.assertSnapshot(await call("review", review));
  assert.match(fake.turns.at(-1).prompt, /Part 2 of 3 \S+ FAILED\nOverloaded/);

  fake.answer = failing((part) => !part);
  await t.assertSnapshot(await call("review", review));
  fake.answer = () => "Yes";
  await call("discuss", { message: "And?" });
  assert.match(fake.turns.at(-1).prompt, /<earlier>.*Note 1.*Note 3.*<\/earlier>/s);
  await call("discuss", { message: "So?" });
  assert.doesNotMatch(fake.turns.at(-1).prompt, /<earlier>/);
});

Deno.test("cancelling a long review stops the parts under way, and starts no more", async () => {
  await using companion = await open({ files: { "big.js": source(9000) }, answer: never });
  const { fake } = companion;
  const stop = new AbortController();
  const cancelled = assert.rejects(companion.call("review", { code_or_file: "big.js" }, { signal: stop.signal }));
  await until(() => fake.turns.length === 6);
  stop.abort();
  await cancelled;
  await until(() => fake.sessions.size === 0);
  fake.answer = () => "Yes";
  await companion.call("discuss", { message: "Next" });
  assert.equal(fake.turns.length, 7);
});

Deno.test("a silent model and a provider that keeps failing are given up on", async () => {
  await using companion = await open({ env: { CLAUDE_BRIDGE_COMPANION_TIMEOUT: "0.4" }, answer: never });
  assert.match(await companion.fail("discuss", { message: "Hello" }), /acme\/large gave no answer within 0.4 s/);
  companion.fake.retry = { failures: 4, at: 0, message: "Rate limited" };
  assert.equal(await companion.fail("discuss", { message: "Hello" }), "acme/large keeps failing: Rate limited");
  companion.fake.retry = { failures: 1, at: Date.now() + 3_600_000, message: "Quota used up" };
  assert.equal(await companion.fail("discuss", { message: "Hello" }), "acme/large keeps failing: Quota used up");
});

Deno.test("a panel asks its models at once, and outlives a failure", async (t) => {
  await using companion = await open();
  const { call, fail, fake } = companion;
  const models = ["acme/large", "ACME/small", "other/deep/thinker"];
  fake.answer = async (_, { model, variant }) => {
    await until(() => fake.turns.length >= 3);
    if (model === "acme/small") throw new Error("No credit");
    return `Variant ${variant}`;
  };
  await t.assertSnapshot(await call("panel", { message: "Tabs?", models }));
  assert.match(await fail("panel", { message: "Tabs?", models: ["acme/small"] }), /No credit/);
  assert.match(await fail("panel", { message: "Tabs?", models: ["acme/large", "thinkr"] }), /Nearest: other\/deep/);
  assert.deepEqual([fake.turns.length, fake.sessions.size], [4, 0]);
  assert.equal(await call("sessions"), "There are no sessions.");
});

Deno.test("only a discussion can write, and only when the user has allowed it", async () => {
  for (const allowed of [false, true]) {
    await using companion = await open({ env: allowed ? { CLAUDE_BRIDGE_COMPANION_WRITE: "1" } : {} });
    await companion.call("start", { session_id: "s", agent: "build" });
    await companion.call("discuss", { message: "Fix it" });
    await companion.call("review", { code_or_file: "let x = 1;" });
    await companion.call("brainstorm", { topic: "Fix it" });
    await companion.call("plan", { task: "Fix it" });
    await companion.call("panel", { message: "Fix it", models: ["acme/large"] });
    const { turns } = companion.fake;
    assert.deepEqual(turns.map(canWrite), [allowed, false, false, false, false]);
    assert.deepEqual(turns.map(({ agent }) => agent), ["build", "build", "build", "plan", "plan"]);
    assert(turns.every(({ rules }) => rules.every(({ action }) => action !== "ask")));
  }
});

Deno.test("bad input is refused before OpenCode is started", async (t) => {
  const files = {
    "image.png": new Uint8Array([137, 80, 0, 1]),
    "huge.txt": "x".repeat(9_000_000),
    "long.txt": "\n".repeat(200_001),
    "minified.js": "x".repeat(700_000),
    "empty.js": "",
    "secrets/key.txt": "x",
    ".claude/settings.json": { permissions: { deny: ["Read(./secrets/**)"] } },
  };
  await using companion = await open({ files });
  const { project } = companion.dirs;
  symlinkSync(join(project, "secrets/key.txt"), join(project, "link.txt"));
  const errors = [];
  const attachments = [
    "missing.ts",
    ".",
    "image.png",
    "huge.txt",
    "long.txt",
    "minified.js",
    "secrets/key.txt",
    "secrets/none.txt",
    "link.txt",
  ];
  for (const file of attachments) errors.push(await companion.fail("discuss", { message: "Look", files: [file] }));
  errors.push(await companion.fail("plan", { task: "Look", files: Array(201).fill("empty.js") }));
  for (const code_or_file of ["src/mian.ts", "empty.js", "link.txt"]) {
    errors.push(await companion.fail("review", { code_or_file }));
  }
  await t.assertSnapshot(errors.map((error) => error.replaceAll(project, "<project>")));
  assert.match(await companion.fail("discuss", { message: "x".repeat(500_001) }), /limit is 500,000 characters/);
  assert.match(await companion.fail("discuss", { message: " " }), /Must not be empty/);
  assert.deepEqual(companion.fake.signals, []);
  assert.equal(await companion.call("sessions"), "There are no sessions.");
});

Deno.test("OpenCode's own rules hold for attachments, from a subfolder and through a link", async () => {
  await using companion = await open({ files: { "own/a.txt": "x", "sub/own/b.txt": "x", "~/vault/c.txt": "x" } });
  const project = join(companion.dirs.project, "sub");
  symlinkSync(join(project, "own/b.txt"), join(project, "link.txt"));
  await using inner = await connect({ ...companion.dirs, project }, companion.fake);
  for (const file of ["../own/a.txt", "own/b.txt", "link.txt", "~/vault/c.txt"]) {
    assert.match(await inner.fail("discuss", { message: "Look", files: [file] }), /OpenCode's \w+ rule .* denies it/);
  }
  assert.deepEqual(companion.fake.turns, []);
});

Deno.test("a file with a byte-order mark and Windows line ends reads as a clean one", async () => {
  await using companion = await open({ files: { "a.py": "\uFEFFone\r\ntwo\r\n", "~/b.PY": "one\ntwo" } });
  await companion.call("discuss", { message: "Look", files: ["a.py", "~/b.PY", "./a.py"] });
  const { prompt } = companion.fake.turns[0];
  assert.equal(prompt.match(/: Python, 2 lines/g).length, 2);
  assert.equal(prompt.match(/>\n1\tone\n2\ttwo\n</g).length, 2);
});
