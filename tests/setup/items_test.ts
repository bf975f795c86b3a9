import assert from "node:assert/strict";
import { causes, hook, link, md, names, plain, setupOf } from "./world.ts";

const agent = (name, more = "", body?) => md(`name: ${name}\ndescription: About\n${more}`, body);
const toolsOf = async (lines) => (await setupOf({ ".claude/agents/a.md": agent("a", lines) })).agents[0]?.tools;

Deno.test("every field of an agent and of a skill is read", async (t) => {
  const hooks = `hooks: ${JSON.stringify(hook("Stop", "check", { once: true }))}`;
  const { agents, skills, servers } = await setupOf({
    ".claude/agents/deep/file.md": agent(
      "Reviewer",
      `tools: Read, Bash(git diff, git log) Task\ndisallowedTools: [Write]\nmodel: Opus\ncolor: red\nmaxTurns: "3"
skills: a, b\npermissionMode: plan\nmode: all\nmcpServers:\n  - named\n  - my.db: { command: db }\n${hooks}`,
    ),
    ".claude/skills/my skill/SKILL.md": md(
      `name: declared\ndescription: Does\nwhen_to_use: Often\nargument-hint: [file]\narguments: from to
user-invocable: No\ndisable-model-invocation: "TRUE"\nallowed-tools: Bash(\${CLAUDE_SKILL_DIR}/run *) Read
disallowed-tools: [Edit]\nmodel: inherit\ncontext: fork\nagent: Explore\nshell: powershell\n${hooks}`,
      "Run ${CLAUDE_SKILL_DIR} with $0",
    ),
  });
  await t.assertSnapshot(plain({ agents, skills, servers }));
});

Deno.test("the nearest agent wins, but the user's skill does, and a skill beats a command", async () => {
  const setup = await setupOf({
    "~/.claude/agents/a.md": agent("a", "", "user"),
    ".claude/agents/a.md": agent("a", "", "root"),
    "web/.claude/agents/1.md": agent("a", "", "earlier"),
    "web/.claude/agents/2.md": agent("a", "", "web"),
    "~/.claude/skills/s/SKILL.md": "user",
    ".claude/skills/s/SKILL.md": "project",
    "~/.claude/commands/t.md": "command",
    ".claude/skills/t/SKILL.md": "skill",
  }, { cwd: "/repo/web" });
  assert.deepEqual(setup.agents.map(({ prompt }) => prompt), ["web"]);
  assert.deepEqual(setup.skills.map(({ body }) => body), ["user", "skill"]);
  assert.deepEqual(setup.shadowed.map(({ body }) => body), ["project", "command"]);
});

Deno.test("commands join their folders with colons, and a first line stands in for a description", async () => {
  const { skills } = await setupOf({
    ".claude/commands/git/pr/open.md": "\n# Open a request\nMore",
    ".claude/commands/kit/SKILL.md": "Kit",
    ".claude/commands/kit/notes.md": "Notes",
    ".claude/skills/x/y/SKILL.md": "Too deep",
  });
  assert.deepEqual(skills.map(({ name, description }) => [name, description]), [
    ["git:pr:open", "Open a request"],
    ["kit", "Kit"],
  ]);
});

Deno.test("what Claude Code passes over is skipped and named", async () => {
  const setup = await setupOf({
    ".claude/agents/README.md": "# Agents",
    ".claude/agents/colon.md": agent("a:b"),
    ".claude/agents/escape.md": agent("../../x"),
    ".claude/agents/late.md": `\n${agent("late")}`,
    ".claude/agents/long.md": agent("long", "a: [\n".repeat(30_000)),
    ".claude/agents/runs-on.md": md('name: on\ndescription: Use it\nuser: "hi"\n<example>'),
    ".claude/skills/loose.md": "A skill needs a folder",
    ".claude/workflows/scan.js": "",
  });
  assert.deepEqual([setup.agents, setup.skills, setup.diagnostics.length], [[], [], 8]);
  assert.equal(setup.diagnostics.find(({ name }) => name === "on").line, 4);
});

Deno.test("front matter that is not strict YAML loads", async () => {
  const { agents, skills, diagnostics } = await setupOf({
    ".claude/agents/a.md":
      "\uFEFF---\r\nname: a\r\ndescription: Use when: x\\nuser: y\r\ntools:\r\n\t- Read\r\n---\r\nA\r\nB",
    ".claude/agents/b.md": "---\nname: x\nname: b\ndescription: One\nContext: a: b\nthe user: c\n---Body",
    ".claude/commands/c.md": md("argument-hint: [a] [b]\ndescription: `c` does it\nallowed-tools: [Read, Bash(ls:*)"),
  });
  assert.deepEqual(agents.map(({ name, description, tools, prompt }) => [name, description, tools, prompt]), [
    ["a", "Use when: x\nuser: y", ["Read"], "A\nB"],
    ["b", "One", undefined, "Body"],
  ]);
  const [{ argumentHint, description, allowedTools }] = skills;
  assert.deepEqual([argumentHint, description, allowedTools.length], ["[a] [b]", "`c` does it", 2]);
  // Lines of a description that look like keys are only noted.
  assert.deepEqual(diagnostics.map(({ severity, cause }) => `${severity} ${cause.split('"')[1]}`), [
    "info Context",
    "info the user",
  ]);
});

Deno.test("only an absent list or a star gives an agent all tools", async () => {
  for (const lines of ["", 'tools: "*"', "tools: *"]) assert.equal(await toolsOf(lines), undefined);
  const unreadable = ["tools:", "tools: []", "tools: { read: true }", "tools: 3", "disallowedTools: { Bash: true }"];
  for (const lines of unreadable) assert.deepEqual(await toolsOf(lines), [], lines);
  assert.deepEqual(await toolsOf("tools: ['Read', Grep"), ["Read", "Grep"]);
});

Deno.test("a bad file costs only itself", async () => {
  const setup = await setupOf({
    ".claude/commands/binary.md": new Uint8Array([137, 0, 0, 0, 13]),
    ".claude/commands/cycle.md": md("handoffs: &a [*a]"),
    ".claude/commands/good.md": "Good",
    ".claude/commands/huge.md": "x".repeat(2 * 1024 * 1024 + 1),
    ".claude/commands/loop.md": link("loop.md"),
    ".claude/commands/twin.md": link("good.md"),
    ".claude/commands/up": link("."),
    ".claude/skills/folder/SKILL.md/x": "",
    ".claude/agents": link("agents"),
  });
  assert.deepEqual(names(plain(setup.skills)), ["cycle", "good"]);
  for (const cause of [/binary/, /larger than 2 MB/, /leads nowhere/, /leads to itself/, /not an ordinary file/]) {
    assert.match(causes(setup), cause);
  }
});

Deno.test("skillOverrides hides or switches off a skill", async () => {
  const { skills, shadowed } = await setupOf({
    "~/.claude/settings.json": { skillOverrides: { a: "off", b: "name-only", c: "user-invocable-only" } },
    ...Object.fromEntries(["a", "b", "c"].map((name) => [`.claude/skills/${name}/SKILL.md`, "About"])),
  });
  assert.deepEqual(names(shadowed), ["a"]);
  assert.deepEqual(skills.map((skill) => [!!skill.nameOnly, skill.modelInvocable]), [[true, true], [false, false]]);
});

const library = (dir) => ({
  [`${dir}/agents/helper.md`]: "In ${CLAUDE_PLUGIN_ROOT}",
  [`${dir}/commands/go.md`]: dir,
  [`${dir}/.mcp.json`]: { mcpServers: { db: { command: ["${CLAUDE_PLUGIN_ROOT}/db"] } } },
});

Deno.test("sources replace the search, and a later name takes its namespace", async () => {
  const setup = await setupOf({
    ...library("/one"),
    ...library("/two"),
    ".claude/commands/usual.md": "Usual",
    ".claude/settings.json": { hooks: hook("Stop", "stays") },
  }, { options: { sources: [{ dir: "/one", namespace: "one" }, { dir: "/two", namespace: "two" }] } });
  assert.deepEqual(setup.agents.map(({ name, prompt }) => [name, prompt]), [
    ["helper", "In /one"],
    ["two/helper", "In /two"],
  ]);
  assert.deepEqual([names(setup.skills), names(setup.servers)], [["go", "two/go"], ["db", "two-db"]]);
  assert.deepEqual([setup.servers[1].transport.command, setup.hooks.length], [["/two/db"], 1]);
});

Deno.test("a source with no namespace replaces the earlier item, with a warning", async () => {
  const sources = [{ dir: "/one", agents: false }, { dir: "/two", agents: "../one/agents" }, { dir: "/none" }];
  const setup = await setupOf({ ...library("/one"), ...library("/two") }, { options: { sources } });
  assert.deepEqual([setup.skills.map(({ body }) => body), setup.agents], [["/two"], []]);
  assert.match(causes(setup), /leaves its folder\.\n.*not a folder\.\n.*same name/);
});

Deno.test("a relative source needs the project's trust, and the user's own does not", async () => {
  const options = { sources: [{ dir: "lib" }, { dir: "~/lib", namespace: "my" }] };
  const setup = await setupOf({ ...library("lib"), ...library("~/lib") }, { trusted: false, options });
  assert.deepEqual(setup.skills.map(({ trusted }) => trusted), [false, true]);
  assert.deepEqual([setup.servers.map(({ file }) => file), names(setup.waiting)], [["/home/lib/.mcp.json"], ["db"]]);
});
