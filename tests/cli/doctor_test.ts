import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { createRuntime, loadSetup } from "../../mod.ts";
import { createCatalogue } from "../../src/catalogue/catalogue.ts";
import { OPENCODE_2, PROFILES } from "../../src/opencode/profile.ts";
import { describeDiagnostic, inactiveGuards, statusReport } from "../../src/report/mod.ts";
import { checkProgram } from "../../src/report/programs.ts";
import { checkShellLine } from "../../src/report/shell.ts";
import { world } from "../setup/world.ts";
import { CONFIG, group, REGISTERED, user } from "./support.ts";

const SETTINGS = ".claude/settings.json";
const md = (frontMatter) => `---\n${frontMatter}\n---\nBody\n`;
const SOUND = {
  ...REGISTERED,
  [SETTINGS]: {
    hooks: { PreToolUse: [group("Edit|MultiEdit", '"$CLAUDE_PROJECT_DIR"/guard.sh')], SessionEnd: [group("", "true")] },
    permissions: { deny: ["Read(.env)"], allow: ["Bash(ls *)"] },
    enableAllProjectMcpServers: true,
  },
  "guard.sh": "#!/bin/sh\ntouch ran",
  ".mcp.json": { mcpServers: { "my.docs": { command: "./guard.sh" } } },
  ".claude/agents/plan.md": md("name: plan\ndescription: Plans"),
  ".claude/commands/git/sync.md": md("argument-hint: <branch>"),
  ".claude/skills/tip/SKILL.md": md("description: Tips\nmodel: haiku"),
  "~/.claude/skills/kit/.claude-plugin/plugin.json": { name: "kit" },
  "~/.claude/skills/kit/.lsp.json": { sh: { command: "sh", extensionToLanguage: { ".sh": "shell" } } },
  "CLAUDE.md": "Be brief.",
};

const itemsOf = async ({ cli }, options) => JSON.parse((await cli("doctor --json --opencode 1", options)).text).items;

/** Each hook's name, with what the doctor finds in it. */
async function verdicts(someone, options) {
  return (await itemsOf(someone, options)).filter(({ kind }) => kind === "hook" || kind === "server")
    .map(({ status, name, findings }) =>
      [`${status} ${name}`, ...findings.map((each) => `${each.cause} ${each.remedy}`)].join("\n    ")
    ).join("\n");
}

Deno.test("Every kind of item is listed with its file and its name on each OpenCode, and none is run", async (t) => {
  const { session, path } = user(SOUND);
  await t.assertSnapshot(await session("doctor", "doctor --opencode 2"));
  assert.ok(!existsSync(path("ran")));
});

Deno.test("The report is also JSON", async (t) => {
  await t.assertSnapshot(
    await user({ ...REGISTERED, [SETTINGS]: { permissions: { defaultMode: "dontAsk", deny: ["bash"] } } }).session(
      "doctor --json",
    ),
  );
});

Deno.test("An installation that loads nothing says why", async (t) => {
  const users = [
    user(SOUND, { trusted: false }),
    user({}, { opencode: null }),
    user({ [CONFIG]: "{\n,", [SETTINGS]: '{"hooks": {"Stop": [],}}' }),
    user({ [CONFIG]: { plugin: ["file://{{home}}/.local/share/claude-bridge/package"] } }),
    user({ ...REGISTERED, [`${CONFIG}c`]: { plugin: ["opencode-claude-bridge"] } }),
  ];
  await t.assertSnapshot((await Promise.all(users.map(({ session }) => session("doctor")))).join("\n\n"));
});

Deno.test("Scripts, programs and variables that would fail are caught, and guarded ones are let be", async (t) => {
  const someone = user({
    ...REGISTERED,
    "plain.sh": "echo",
    "crlf.sh": "#!/bin/sh\r\necho\r\n",
    "sub/ok.sh": "#!/bin/sh\n",
    [SETTINGS]: {
      enableAllProjectMcpServers: true,
      env: { GIVEN: "1" },
      hooks: {
        PostToolBatch: [group(
          "",
          ...[
            "./gone.sh",
            "./plain.sh",
            "./crlf.sh",
            "sh plain.sh",
            "sh ~/gone.sh",
            "cat | no-such-program",
            "echo 'open",
          ],
          ...["cd sub && ./ok.sh", "cd sub && ./gone.sh", "[ -x gone.sh ] && ./gone.sh", "command -v nope && nope"],
          ...['"${CLAUDE_PLUGIN_ROOT}/x.sh"', 'echo "$CLAUDE_FILE_PATHS"', 'echo "$TOPIC $GIVEN ${OTHER:-x}"'],
          ...['for f in a; do echo "$f"; done; X=1; echo $X', "PATH=/opt nope", '"${CLAUDE_PROJECT_DIR:-.}/gone.sh"'],
          { type: "command", command: "sh", args: ["${CLAUDE_PROJECT_DIR}/gone.sh"] },
          {
            type: "http",
            url: "http://localhost/",
            headers: { a: "$GIVEN", b: "${UNSET}" },
            allowedEnvVars: ["UNSET"],
          },
        )],
      },
    },
    ".mcp.json": {
      mcpServers: {
        absent: { command: "no-such-program" },
        joined: { command: "npx -y server" },
        unset: { command: "sh", env: { KEY: "${NO_KEY}" } },
        ownPath: { command: "ok.sh", env: { PATH: "{{project}}/sub" } },
      },
    },
  });
  await t.assertSnapshot(await verdicts(someone));
  chmodSync(someone.path("plain.sh"), 0o755);
  assert.doesNotMatch(await verdicts(someone), /not executable/);
});

Deno.test("An unquoted project path is a fault only when it holds a space", async () => {
  const hooks = { PostToolBatch: [group("", "$CLAUDE_PROJECT_DIR/ok.sh")] };
  const someone = user({ ...REGISTERED, "~/.claude/settings.json": { hooks }, "ok.sh": "#!/bin/sh\n" });
  assert.match(await verdicts(someone), /^works/);
  const directory = someone.path("my app");
  mkdirSync(directory);
  renameSync(someone.path("ok.sh"), `${directory}/ok.sh`);
  assert.match(await verdicts(someone, { directory }), /^fails.*holds a space/s);
});

Deno.test("Bash's own syntax is a fault only where /bin/sh is dash", () => {
  const causesWith = (shell) =>
    checkShellLine({ fs: { realPath: () => shell } }, "[[ -f x ]]", "/", {}).map(({ cause }) => cause);
  assert.deepEqual(["/usr/bin/dash", "/bin/bash"].map(causesWith), [
    ["Hooks run in /bin/sh, which has no [[ ]] here."],
    [],
  ]);
});

Deno.test("A matcher that can match nothing is caught", async (t) => {
  const groups = (...matchers) => matchers.map((matcher) => group(matcher, "true"));
  const hooks = {
    PreToolUse: groups(
      "Bash(git *)",
      "Bash(*)",
      "BASH",
      "bash",
      "Edit|Wirte",
      "mcp__docs",
      "mcp__docs__.*",
      "mcp.*",
      "ExitPlanMode",
      "Notebook.*",
      "^Nope$",
      "(",
      "my_tool",
      "Task",
      ".*",
    ),
    SessionStart: groups("clear", "startup|clear"),
    SubagentStop: groups("nobody", "Explore"),
    PostToolBatch: [group("ignored", "true", { type: "command", command: "true", if: "Bash(ls)" })],
    TeammateIdle: groups(""),
  };
  await t.assertSnapshot(await verdicts(user({ ...REGISTERED, [SETTINGS]: { hooks } })));
});

Deno.test("Options on the config entry and OpenCode's own definitions count", async () => {
  const config = { plugin: [["@scope/claude-bridge", { hooks: false, memory: false }]], mcp: { my_docs: {} } };
  const items = await itemsOf(user({ ...SOUND, [CONFIG]: config, ".opencode/commands/git:sync.md": "Mine" }));
  assert.deepEqual(items.filter(({ kind }) => kind === "hook" || kind === "memory"), []);
  const clashing = items.filter(({ findings }) => findings[0]?.cause.includes("this name too"));
  assert.deepEqual(clashing.map(({ name }) => name), ["git:sync", "my_docs"]);
});

Deno.test("No secret and no terminal escape is printed, trusted or not", async () => {
  const files = {
    [SETTINGS]: {
      env: { TOKEN: "SECRET" },
      enableAllProjectMcpServers: true,
      permissions: { allow: ['Bash(curl -H "Authorization: Bearer SECRET" *)', "Write(token=SECRET)"] },
      hooks: { Stop: [group("", "API_KEY=SECRET curl https://example.com/SECRET", "echo \x1b[2J\u202e")] },
    },
    ".mcp.json": {
      mcpServers: {
        a: { command: "gone --key SECRET" },
        b: { command: "gone", args: ["${TOKEN}"], env: { A: "SECRET" } },
        c: { type: "http", url: "https://example.com/?key=SECRET", headers: { a: "SECRET" } },
      },
    },
  };
  for (const trusted of [true, false]) {
    const text = await user(files, { trusted }).session("doctor --all", "doctor --json");
    assert.match(text, /API_KEY=…/);
    for (const hidden of ["SECRET", "\x1b"]) assert.ok(!text.includes(hidden), text);
  }
});

Deno.test("Two thousand items fit a screen with the problems first, unless all are asked for", async (t) => {
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
  const hooks = { PostToolBatch: [group("", ...many(50, (n) => `./gone-${n}.sh`))] };
  const { cli } = user({
    ...REGISTERED,
    [SETTINGS]: { hooks, permissions: { deny: many(1950, (n) => `Bash(x${n})`) } },
  });
  const { text } = await cli("doctor");
  assert.ok(text.split("\n").length <= 40);
  await t.assertSnapshot(text);
  assert.equal((await cli("doctor --all")).text.match(/^(fails +hook|works +rule)/gm).length, 2000);
});

Deno.test("On Windows a program is found by its extension, and needs no execute bit", () => {
  const files = ["C:\\tools\\npx.CMD", "C:\\app\\hook.py"];
  const runtime = { platform: "win32", fs: { stat: (path) => files.includes(path) ? { kind: "file" } : undefined } };
  const causeOf = (program) => checkProgram(runtime, [program], "C:\\app", { Path: "C:\\tools" })?.cause;
  assert.deepEqual(["npx", ".\\hook.py", "uvx"].map(causeOf), [undefined, undefined, "uvx is not on the PATH."]);
});

Deno.test("Inside OpenCode, the summary comes with the latest hook runs", async (t) => {
  const { runtime, setup } = await world({
    [SETTINGS]: { hooks: { PostToolBatch: [group("", "true", "./gone.sh")] } },
  });
  const recentRuns = [{ event: "PostToolBatch", hook: setup.hooks[0], verdict: { block: "", context: [] }, ms: 12 }];
  const examined = { runtime, setup, catalogue: createCatalogue(setup), profile: OPENCODE_2 };
  await t.assertSnapshot(statusReport(examined, recentRuns));
});

Deno.test("A report that is cut to a screen still says why hooks are off", async () => {
  const deny = Array.from({ length: 100 }, (_, n) => `Bash(x${n})`);
  const settings = { disableAllHooks: true, hooks: { Stop: [group("", "true")] }, permissions: { deny } };
  const { code, text } = await user({ ...REGISTERED, [SETTINGS]: settings }).cli("doctor");
  assert.match(text, /off +hook Stop.*\n.*switched off by disableAllHooks/);
  assert.equal(code, 0);
});

Deno.test("A rule or an `if` that can match nothing is caught, and the rule is shown as written", async () => {
  const { cli, path, write } = user(REGISTERED);
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command: "true", if: "WebFetch(example.test)" }] }] };
  write(SETTINGS, { hooks, permissions: { deny: ["Shell", `Read(${path("secrets")})`] } });
  const { code, text } = await cli("doctor");
  assert.equal(code, 1);
  assert.match(text, /Its "if" never holds/);
  assert.match(text, /No tool is named Shell\. Write Bash/);
  assert.match(text, /fails +rule deny Read\(\S+\/secrets\)/);
});

const KIT = "~/.claude/plugins/cache/kit";
const INSTALLED = {
  ...REGISTERED,
  "~/.claude/settings.json": { enabledPlugins: { "kit@shop": true } },
  "~/.claude/plugins/installed_plugins.json": {
    version: 2,
    plugins: { "kit@shop": [{ scope: "user", installPath: "{{home}}/.claude/plugins/cache/kit" }] },
  },
};

/** The lines that a session would show on screen. */
async function onScreen(files, profile = OPENCODE_2) {
  const { home, project } = user(files);
  const runtime = await createRuntime({ env: { HOME: home } });
  const setup = loadSetup(runtime, project);
  // It has no ports, as it must do no I/O.
  return inactiveGuards({ runtime: {}, setup, catalogue: createCatalogue(setup), profile })
    .map((found) => describeDiagnostic(found).replace(project, "").replace(home, "~"));
}
const guard = (matcher, condition) => group(matcher, { type: "command", command: "true", if: condition });

Deno.test("Every guard that can never fire is shown on screen", async (t) => {
  const matchers = [
    "Bash(rm *)",
    "Bash(rm *)|Write",
    "BASH",
    "Edit|Wirte",
    "Read|mcp__docs",
    "*ash",
    "NotebookEdit",
    "LSP",
    " ",
    "mcp__db__run(sql:drop*)",
  ];
  const dead = 'hooks:\n  PreToolUse:\n    - matcher: BASH\n      hooks: [{type: command, command: "true"}]';
  await t.assertSnapshot(
    await onScreen({
      ...INSTALLED,
      [SETTINGS]: {
        allowedHttpHookUrls: [],
        permissions: {
          deny: ["Bsh", "bash(rm *)"],
          ask: ["Shell", "Agent(modle:opus)", "WebFetch(host:a.test)", "Bash(run_in_backgrond:true)"],
        },
        hooks: {
          PreToolUse: [
            ...matchers.map((matcher) => guard(matcher)),
            guard("Edit", "Bash(rm *)"),
            guard("", "Wirte"),
            guard("", "PowerShell(rm *)"),
            group("Read", { type: "http", url: "http://127.0.0.1/" }),
          ],
          Stop: [guard("", "Bash(ls)")],
          PreModelSwitch: [guard("")],
        },
      },
      ".claude/agents/a.md": md(`name: a\ndescription: A\ndisallowedTools: Wirte\n${dead}`),
      ".claude/skills/s/SKILL.md": md(`description: S\ndisallowed-tools: Bsh\n${dead}`),
      [`${KIT}/hooks/hooks.json`]: { hooks: { PreToolUse: [guard("BASH")] } },
    }),
  );
});

Deno.test("Nothing harmless is shown on screen", async () => {
  const matchers = [
    "Edit|MultiEdit",
    "Write|Edit|Create",
    "Bash|BASH",
    "Bash(.*)",
    "Web(Fetch|Search)",
    "Task",
    "bash",
    "my_tool",
    "mcp__own__.*",
    "^(?!Read$).*",
  ];
  const settings = {
    permissions: {
      deny: [
        "NotebookEdit",
        "PowerShell(rm *)",
        "mcp__x",
        "my_tool",
        "Task(Explore)",
        "Bash(npm:*)",
        "Agent(kit:a)",
        "Agent(model:opus)",
        "Skill(skills:pdf)",
        "WebFetch(domain:a.test)",
      ],
      allow: ["Bsh"],
    },
    hooks: {
      PreToolUse: [
        ...matchers.map((matcher) => guard(matcher)),
        guard("bash", "Bash(rm *)"),
        guard("Task", "Agent(x)"),
        guard("mcp__a__b", "mcp__a"),
      ],
      SessionStart: [guard("clear")],
      SubagentStop: [guard("own-agent")],
    },
  };
  for (const profile of PROFILES) assert.deepEqual(await onScreen({ [SETTINGS]: settings }, profile), []);
});

Deno.test("An agent does not work without its tools, and what OpenCode lacks is not the user's to fix", async (t) => {
  const agents = {
    none: "NotebookEdit, TaskCreate",
    some: "Read, Monitor",
    old: "Read, LS",
    lsp: "LSP",
    todo: "TodoWrite",
  };
  const files = Object.entries(agents)
    .map(([name, tools]) => [`.claude/agents/${name}.md`, md(`name: ${name}\ndescription: A\ntools: ${tools}`)]);
  await t.assertSnapshot(
    await user({ ...REGISTERED, ...Object.fromEntries(files) }).session("doctor", "doctor --opencode 2"),
  );
});

Deno.test("Nobody is told to edit someone else's plugin, only to mend their own machine", async (t) => {
  const commands = ['"$CLAUDE_PLUGIN_ROOT/gone.sh"', "no-such-program"];
  const { session } = user({
    ...INSTALLED,
    [`${KIT}/.claude-plugin/plugin.json`]: { name: "kit", userConfig: { key: { required: true } } },
    [`${KIT}/hooks/hooks.json`]: { hooks: { PreToolUse: [guard("BASH"), group("Bash", ...commands)], Nonsense: [] } },
    [`${KIT}/.mcp.json`]: { mcpServers: { db: { command: "sh", env: { A: "${NO_KEY}" } } } },
    [`${KIT}/commands/go.md`]: md("description: Go\nargument-hint: <where>"),
  });
  const broken = user({ ...INSTALLED, [`${KIT}/.claude-plugin/plugin.json`]: "{" });
  await t.assertSnapshot(await session("doctor --opencode 2") + "\n\n" + await broken.session("doctor"));
});

Deno.test("An event's difference is mentioned only to the hooks that it can matter to", async () => {
  const hooks = {
    SessionStart: [group("", "true"), group("startup|clear", "true"), group("clear|compact", "true matters")],
    PreCompact: [group("", "sh quiet.sh", 'sh "$CLAUDE_PROJECT_DIR"/"matters.sh"', "echo matters; exit 2")],
    Stop: [
      group("", "echo done", 'sh "${CLAUDE_PROJECT_DIR}/a b/matters.sh"', "sh ~/matters.sh", {
        type: "prompt",
        prompt: "matters",
      }),
    ],
    Notification: [group("", "true"), group("idle_prompt", "true"), group("idle_prompt|auth_success", "true matters")],
    MessageDisplay: [group("", "true", "echo matters displayContent")],
  };
  const scripts = {
    "quiet.sh": "exit 0",
    "matters.sh": "exit 2",
    "~/matters.sh": "exit 2",
    "a b/matters.sh": `echo '{"decision": "block"}'`,
  };
  const items = await itemsOf(user({ ...REGISTERED, ...scripts, [SETTINGS]: { hooks } }));
  assert.equal(items.length, 16);
  for (const { name, status } of items) assert.equal(status, name.includes("matters") ? "differs" : "works", name);
});

Deno.test("A program behind env or timeout is checked too, unless it may be looked for elsewhere", async () => {
  const lines = {
    "/usr/bin/env sh gone.sh": "fails",
    "env A=1 ./gone.sh": "fails",
    "timeout 5 env no-such-program": "fails",
    "timeout 5 sh here.sh": "works",
    "env PATH=/opt/bin no-such-program": "works",
    "env -C sub sh gone.sh": "works",
  };
  const items = await itemsOf(
    user({ [SETTINGS]: { hooks: { SessionStart: [group("", ...Object.keys(lines))] } }, "here.sh": "" }),
  );
  const hooks = items.filter(({ kind }) => kind === "hook");
  assert.deepEqual(Object.fromEntries(hooks.map(({ name, status }) => [name.split(": ")[1], status])), lines);
});

Deno.test("An agent whose only tools are of a server that the setup lacks is not said to work", async () => {
  const tools = {
    gone: "mcp__gone__look, NotebookEdit",
    whole: "mcp__gone",
    has: "mcp__docs__*",
    any: "mcp__*",
    more: "mcp__gone__look, Read",
  };
  const agents = Object.entries(tools)
    .map(([name, list]) => [`.claude/agents/${name}.md`, md(`name: ${name}\ndescription: d\ntools: ${list}`)]);
  const items = await itemsOf(user({
    ...Object.fromEntries(agents),
    [SETTINGS]: { enableAllProjectMcpServers: true },
    ".mcp.json": { mcpServers: { docs: { command: "sh" } } },
  }));
  const doubted = items.filter(({ findings }) => findings.some(({ cause }) => /no MCP server named gone/.test(cause)));
  assert.deepEqual(doubted.map(({ name }) => name).sort(), ["gone", "whole"]);
});
