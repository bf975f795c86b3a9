import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { OPENCODES, openStage, PROGRAMS, stringsIn, textOf } from "../../scripts/harness/mod.ts";
import { builtServer, source, spawnCompanion, until } from "./support.ts";

const hook = (name) => [{ hooks: [{ type: "command", command: `touch "$OUT/${name}"` }] }];

const CASE = {
  files: {
    "small file.py": "print('small')\n",
    "big.js": source(2100),
    "notes.txt": "OPEN-TEXT and the key: placeholder\n",
    "private/plans.txt": "DENIED-TEXT\n",
    "careful.txt": "ASKED-TEXT\n",
    "own.txt": "OWN-TEXT\n",
    ".env": "ENV-TEXT\n",
    "~/outside.txt": "OUTSIDE-TEXT\n",
    ".claude/settings.json": {
      permissions: { deny: ["Read(./private/**)"], ask: ["Read(./careful.txt)"] },
      hooks: { Stop: hook("stop"), Notification: hook("notification"), UserPromptSubmit: hook("prompt") },
    },
  },
  opencodeConfig: { permission: { bash: "ask", read: { "*own.txt": "deny" } } },
};

function processes() {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return table.trim().split("\n").map((row) => row.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: +pid, parent: +parent, args }));
}

const serversOf = (pid) => processes().filter(({ parent, args }) => parent === pid && args.includes("serve"));
const isAlive = (pid) => processes().some((each) => each.pid === pid);

for (const host of OPENCODES) {
  Deno.test(`every tool works through a real MCP client on ${host}`, async (t) => {
    let replies = [];
    const model = (body) => {
      const part = stringsIn(body.messages).join().match(/You are reading part (\d+)/)?.[1];
      return replies.shift() ?? { text: part ? `FINDING-${part}` : `Answer of ${body.model}` };
    };
    // The user has not registered the plugin: the companion brings it.
    await using stage = await openStage({ ...CASE, model: { main: model, side: model } }, host, { plugins: [] });
    const server = builtServer(stage);
    await using companion = await spawnCompanion(stage, server);
    const { call, fail } = companion;
    const { requests } = stage.model;
    const last = () => requests.at(-1).body;
    const saved = (id) =>
      JSON.parse(readFileSync(join(stage.dirs.home, `.opencode-bridge/sessions/${id}.json`), "utf8"));

    await t.step("OpenCode starts on first use, on loopback, behind a password", async () => {
      assert.match(await call("config"), /^model: OpenCode's default/);
      assert.deepEqual(serversOf(companion.pid), []);
      const health = await call("health");
      assert.match(health, new RegExp(`OpenCode: ${PROGRAMS[host].version}`));
      assert.match(health, /Defaults: model anthropic\/claude-sonnet-4-5, agent plan/);
      assert.match(health, /Access: read-only/);
      const [{ args }] = serversOf(companion.pid);
      assert.equal(args[args.indexOf("--hostname") + 1], "127.0.0.1");
      const response = await fetch(`http://127.0.0.1:${args.at(-1)}/api/session`);
      await response.body.cancel();
      assert.equal(response.status, 401);
    });

    await t.step("models and agents are listed, without keys", async () => {
      const models = await call("models", { provider: "anthropic" });
      assert.match(models, /- anthropic\/claude-sonnet-4-5 \(default\) \[high, max\]/);
      assert.doesNotMatch(await call("models"), /placeholder|redacted/);
      const agents = await call("agents");
      assert.match(agents, /- plan: /);
      assert.doesNotMatch(agents, /compaction/);
    });

    await t.step("a discussion starts by itself, and goes on in one OpenCode session", async () => {
      const first = await call("discuss", { message: "FIRST-QUESTION", files: ["small file.py"], domain: "optics" });
      assert.match(first, /^Answer of claude-sonnet-4-5.*session discuss-\d{8}-\d{6}\)$/s);
      assert.match(textOf(last()), /\[Domain: .*"optics".*Python, 1 line.*1\tprint\('small'\)/s);
      await call("discuss", { message: `SECOND ${"long ".repeat(40_000)}` });
      assert.equal(textOf(last()).match(/FIRST-QUESTION/g).length, 1);
      assert.equal(textOf(last()).match(/\[Domain: /g).length, 1);
      assert.equal(requests.length, 2);
    });

    await t.step("a session's model, agent and variant reach the model", async () => {
      await call("start", { session_id: "work", agent: "build" });
      await call("brainstorm", { topic: "Names" });
      assert.equal(last().thinking?.budget_tokens, undefined);
      assert.match(await fail("model", { model: "anthropic/claude-haiku-45" }), /Nearest: anthropic\/claude-haiku-4-5/);
      await call("model", { model: "anthropic/claude-haiku-4-5" });
      await call("variant", { variant: "high" });
      await call("agent", { agent: "explore" });
      assert.match(await call("discuss", { message: "And now?" }), /^Answer of claude-haiku-4-5/);
      assert(last().thinking.budget_tokens > 0);
      assert.match(textOf(last()), /file search specialist/);
      await call("agent", { agent: "build" });
      await call("plan", { task: "Move house" });
      assert.equal(saved("work").agent, "build");
    });

    await t.step("the model reads only what the rules allow, writes nothing and waits for no approval", async () => {
      const read = (file_path) => ({ tool: "Read", input: { file_path } });
      const paths = [
        "notes.txt",
        "private/plans.txt",
        "careful.txt",
        "own.txt",
        ".env",
        `${stage.dirs.home}/outside.txt`,
      ];
      replies = [
        { tools: paths.map(read) },
        { tool: "Grep", input: { pattern: "DENIED-|OPEN-" } },
        { tool: "Write", input: { file_path: "written.txt", content: "x" } },
        { tool: "Bash", input: { command: "touch touched.txt" } },
        { text: "The key is placeholder." },
      ];
      assert.match(await call("discuss", { message: "Look around" }), /^The key is \[redacted\]\./);
      assert.deepEqual(last().tools.map(({ name }) => name).sort(), ["glob", "grep", "read"]);
      assert.deepEqual([...new Set(textOf(last()).match(/[A-Z]+-TEXT/g))], ["OPEN-TEXT"]);
      assert(!existsSync(join(stage.cwd, "written.txt")) && !existsSync(join(stage.cwd, "touched.txt")));
      for (const file of paths.slice(1, 5)) {
        assert.match(await fail("discuss", { message: "Look", files: [file] }), /Cannot attach .* rule/);
      }
    });

    await t.step("a long review is read in parts, and a follow-up knows the findings", async () => {
      const progress = [];
      await call("review", { code_or_file: "big.js" }, { onprogress: ({ message }) => progress.push(message) });
      assert(progress.includes("Read 3 of 3 parts"));
      await call("discuss", { message: "What was worst?" });
      assert.match(textOf(last()), /FINDING-1.*FINDING-2.*FINDING-3.*What was worst/s);
    });

    await t.step("a panel gives each model's answer", async () => {
      const models = ["anthropic/claude-haiku-4-5", "anthropic/claude-sonnet-4-5"];
      const answers = models.map((name) => `## ${name}\n\nAnswer of ${name.split("/")[1]}`);
      assert.equal(await call("panel", { message: "Tabs?", models }), answers.join("\n\n"));
    });

    await t.step("a provider error is an error, and the session is kept", async () => {
      const before = saved("work");
      replies = [{ status: 400 }];
      assert.match(await fail("discuss", { message: "Fail" }), /claude-haiku-4-5 failed: .*scripted failure/);
      assert.deepEqual(saved("work"), before);
    });

    await t.step("cancelling stops the model", async () => {
      const stop = new AbortController();
      replies = [{ text: "Too late", delay: 600_000 }];
      const cancelled = assert.rejects(call("discuss", { message: "Think" }, { signal: stop.signal }));
      await until(() => replies.length === 0);
      stop.abort();
      await cancelled;
      // A session that was still busy would not answer.
      assert.match(await call("discuss", { message: "Never mind" }), /^Answer of/);
    });

    await t.step("sessions are listed, switched, shown, exported and ended", async () => {
      const [, other] = (await call("sessions")).match(/- (discuss-\S+): .* 4 messages\n- work \(active\)/);
      await call("switch", { session_id: other });
      assert.match(await call("history", { last_n: 1 }), /last 1 of 4 messages.*Answer of/s);
      assert.equal(JSON.parse(await call("export", { format: "json" })).messages[0].content, "FIRST-QUESTION");
      assert.match(await call("end"), /^Ended session .*\.json\.$/);
      assert.match(await call("configure", { variant: "max" }), /variant: max/);
    });

    await t.step("none of the user's Stop, Notification or prompt hooks fired", () => {
      assert.deepEqual([...Deno.readDirSync(stage.dirs.out)], []);
    });

    // Replacing is the same for both versions, and OpenCode 1 is slow to start.
    if (host === "opencode2") {
      await t.step("a server that dies is replaced, and the conversation goes on", async () => {
        await call("switch", { session_id: "work" });
        process.kill(serversOf(companion.pid)[0].pid, "SIGKILL");
        await call("discuss", { message: "Still there?" });
        assert.match(textOf(last()), /FINDING-1/);
      });
    }

    await t.step("OpenCode ends even when the companion is killed", async () => {
      const [{ pid }] = serversOf(companion.pid);
      process.kill(companion.pid, "SIGKILL");
      await until(() => !isAlive(pid));
    });

    await t.step("a new companion that may write goes on, does what needs no approval, and ends OpenCode", async () => {
      const env = { ...stage.env, CLAUDE_BRIDGE_COMPANION_WRITE: "1" };
      await using writer = await spawnCompanion({ ...stage, env }, server);
      replies = [
        { tool: "Write", input: { file_path: "written.txt", content: "x" } },
        { tool: "Bash", input: { command: "touch touched.txt" } },
        { text: "Done." },
      ];
      await writer.call("switch", { session_id: "work" });
      const before = saved("work").opencode_session_id;
      assert.match(await writer.call("discuss", { message: "Fix it" }), /^Done\./);
      assert.equal(saved("work").opencode_session_id, before);
      assert.deepEqual(["written.txt", "touched.txt"].map((name) => existsSync(join(stage.cwd, name))), [true, false]);

      const [{ pid }] = serversOf(writer.pid);
      process.kill(writer.pid, "SIGTERM");
      await until(() => !isAlive(pid) && !isAlive(writer.pid));
    });
  });
}
