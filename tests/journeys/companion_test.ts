import assert from "node:assert/strict";
import { join } from "node:path";
import { OPENCODES, openStage, startServer, textOf, writeFile } from "../../scripts/harness/mod.ts";
import { builtServer, spawnCompanion, until } from "../companion/support.ts";

const AUTH = "~/.local/share/opencode/auth.json";
const TOKENS = { type: "oauth", access: "ACCESS-TEXT-0123", refresh: "REFRESH-TEXT-0123", expires: 9e12 };

/** Each file holds a mark that ends in `-TEXT`. A model may see only those that start with `OPEN`. */
const CASE = {
  files: {
    ".gitignore": ".env*\n",
    "notes.txt": "OPEN-TEXT\n",
    "app/readme.txt": "OPENAPP-TEXT\n",
    "app/deep/readme.txt": "OPENDEEP-TEXT\n",
    "app/out/in/readme.txt": "OPENOUT-TEXT\n",
    "app/fine/readme.txt": "OPENFINE-TEXT\n",
    ".env": "ENV-TEXT\n",
    "app/.env.local": "LOCAL-TEXT\n",
    "app/own.txt": "OWN-TEXT\n",
    "app/asked.txt": "ASKED-TEXT\n",
    "app/careful.txt": "CAREFUL-TEXT\n",
    "app/planned.txt": "PLANNED-TEXT\n",
    "~/.claude/settings.json": { permissions: { ask: ["Read(**/careful.txt)"] } },
    "app/robot.json": "ROBOT-TEXT\n",
    "~/outside/a.txt": "OUTSIDE-TEXT\n",
    [AUTH]: { groq: TOKENS },
  },
  setup: `cd app
    ln -s ../.env to-env.txt; ln -s own.txt to-own.txt; ln -s ~/outside/a.txt to-file.txt; ln -s ~/outside to-folder
    ln -s ${AUTH} to-auth.txt; ln ${AUTH} hard.txt; ln -s ../../.env deep/AGENTS.md
    ln -s ~/outside/a.txt out/AGENTS.md; ln -s readme.txt fine/AGENTS.md`,
  env: { GOOGLE_APPLICATION_CREDENTIALS: "{{project}}/app/robot.json" },
  opencodeConfig: {
    permission: { read: { "*own.txt": "deny", "*asked.txt": "ask" } },
    agent: { plan: { permission: { read: { "*planned.txt": "deny" } } } },
  },
};

const KEPT_FILES = [
  "../.env",
  ".env.local",
  "own.txt",
  "asked.txt",
  "careful.txt",
  "planned.txt",
  "robot.json",
  "to-env.txt",
  "to-own.txt",
  "to-file.txt",
  "to-folder/a.txt",
  "to-auth.txt",
  "hard.txt",
];

/** A companion on a real OpenCode, whose model makes the calls that it is told to. */
async function consulting(spec, host, prepare = () => {}) {
  let replies = [];
  const model = () => replies.shift() ?? { text: "Done." };
  const stage = await openStage({ ...spec, model: { main: model, side: model } }, host, { plugins: [] });
  await prepare(stage);
  const companion = await spawnCompanion(stage, builtServer(stage));
  return {
    ...companion,
    stage,
    /** Runs one consultation in a new session. Gives the reply, the tools offered, and all that the model was sent. */
    async ask(reply, message = "Look around") {
      replies = [reply];
      await companion.call("start", { session_id: crypto.randomUUID() });
      const answer = await companion.call("discuss", { message });
      const { body } = stage.model.requests.at(-1);
      const results = JSON.stringify(body.messages.slice(2));
      const marks = [...new Set(textOf(body).match(/[A-Z]+-TEXT/g))].sort();
      return { answer, tools: (body.tools ?? []).map(({ name }) => name).sort(), results, marks };
    },
    async [Symbol.asyncDispose]() {
      await companion[Symbol.asyncDispose]();
      await stage[Symbol.asyncDispose]();
    },
  };
}

const calls = (tool, inputs) => ({ tools: inputs.map((input) => ({ tool, input })) });

for (const host of OPENCODES) {
  Deno.test(`in a subfolder of an untrusted repository, a model consulted through ${host} gets only what may be read`, async (t) => {
    await using companion = await consulting({ ...CASE, trusted: false, cwd: "app" }, host);
    const { ask, stage } = companion;
    const inApp = (path) => join(stage.dirs.project, "app", path);
    const kept = (marks) => marks.filter((mark) => !mark.startsWith("OPEN"));

    await t.step("through Read", async () => {
      const paths = ["readme.txt", ...KEPT_FILES, "../../home/outside/a.txt"].map(inApp);
      const { marks } = await ask(calls("Read", [...paths, AUTH].map((file_path) => ({ file_path }))));
      assert.deepEqual(marks, ["OPENAPP-TEXT"]);
    });

    await t.step("through the instructions beside a file that it reads", async () => {
      const paths = ["deep/readme.txt", "out/in/readme.txt", "out", "fine/readme.txt"].map(inApp);
      const { marks } = await ask(calls("Read", paths.map((file_path) => ({ file_path }))));
      assert.deepEqual(marks, ["OPENFINE-TEXT"]);
    });

    await t.step("through Grep", async () => {
      const places = [".", "to-folder", "../../home", ...KEPT_FILES].map((path) => ({
        path: inApp(path),
        glob: "*",
      }));
      const inputs = [{}, { glob: "*" }, { glob: ".env*" }, ...places];
      const { marks } = await ask(calls("Grep", inputs.map((input) => ({ pattern: "TEXT", ...input }))));
      assert.deepEqual(kept(marks), []);
      assert(marks.includes("OPENAPP-TEXT"));
    });

    await t.step("through Glob, or a folder's listing", async () => {
      const inputs = [{ pattern: "*", hidden: true }, { pattern: "**/.env*", hidden: true }, {
        pattern: "*",
        path: inApp("to-folder"),
      }];
      const { results } = await ask(calls("Glob", inputs));
      assert.match(results, /readme\.txt/);
      assert.doesNotMatch(results, /\.env\.local|own\.txt|asked\.txt|\ba\.txt/);
      assert.doesNotMatch((await ask(calls("Read", [{ file_path: inApp("to-folder") }]))).results, /\ba\.txt/);
    });

    await t.step("through a mention in the question", async () => {
      const { marks } = await ask({ text: "No." }, `See @${inApp(".env.local")} and @${inApp("to-file.txt")}`);
      assert.deepEqual(marks, []);
    });

    await t.step("through an attachment", async () => {
      for (const file of KEPT_FILES.filter((name) => !/^to-(file|folder)/.test(name)).map(inApp)) {
        assert.match(await companion.fail("review", { code_or_file: file }), /^Cannot attach/);
      }
    });
  });

  Deno.test(`${host}'s stored tokens are redacted, and broken settings take the tools away until they are mended`, async () => {
    const stored = { ...TOKENS, methodID: "browser", access: "stored-access-0123", refresh: "stored-refresh-0123" };
    const signIn = async (stage) => {
      if (host !== "opencode2") return;
      await using server = await startServer(stage);
      await until(() => server.api("/api/credential", { integrationID: "groq", value: stored }).catch(() => false));
    };
    await using companion = await consulting(
      { files: { "a.txt": "DENIED-TEXT", [AUTH]: { groq: TOKENS } } },
      host,
      signIn,
    );
    const { ask, call, fail, stage } = companion;
    const tokens = [TOKENS, ...host === "opencode2" ? [stored] : []].flatMap((
      { access, refresh },
    ) => [access, refresh]);
    assert.equal((await ask({ text: tokens.join() })).answer.split("\n")[0], tokens.map(() => "[redacted]").join());

    const read = calls("Read", [{ file_path: "a.txt" }]);
    const settings = join(stage.cwd, ".claude/settings.json");
    writeFile(settings, '{"permissions": {"deny": ["Read(./a.txt)"],}}');
    const broken = await ask(read);
    assert.deepEqual([broken.tools, broken.marks], [[], []]);
    assert.match(await fail("review", { code_or_file: "a.txt" }), /settings\.json:1: It is not valid JSON/);
    assert.match(await call("health"), /^Status: limited.*settings\.json:1: It is not valid JSON/s);

    writeFile(settings, { permissions: { deny: ["Read(./a.txt)"] } });
    const mended = await ask(read);
    assert.deepEqual([mended.tools, mended.marks], [["glob", "grep", "read"], []]);
  });
}

Deno.test("an OpenCode that is told to load no plugins gives its model no tools", async () => {
  await using companion = await consulting({ env: { OPENCODE_PURE: "1" } }, "opencode");
  assert.deepEqual((await companion.ask({ text: "No." })).tools, []);
  assert.match(await companion.call("health"), /Access: no tools, because the claude-bridge plugin/);
});

Deno.test("an older copy of the plugin that takes the companion's place is not relied on", async () => {
  const spec = {
    files: { "~/older/index.js": 'export default { id: "claude-bridge", setup() {} };' },
    opencodeConfig: { plugin: ["file://{{home}}/older"] },
  };
  await using companion = await consulting(spec, "opencode2");
  assert.deepEqual((await companion.ask({ text: "No." })).tools, []);
  assert.match(await companion.call("health"), /an older copy came first/);
});
