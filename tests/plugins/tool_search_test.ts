import assert from "node:assert/strict";
import { settings } from "../project.ts";
import { openApp, testOnBoth } from "./driver.ts";
import { agent, bash, blocks, mcp, recordsTo, rules } from "./words.ts";

const tool = (name, description) => [name, Object.assign(() => `PONG-${name}`, { description })];
const actions = (count) => Array.from({ length: count }, (_, n) => tool(`action_${n}`, "Works on a record."));
const TOOLS = Object.fromEntries([tool("refund", "Pays an invoice back"), tool("wipe", "Deletes all"), ...actions(20)]);
const declared = (entries) => ({
  "~/.claude.json": {
    mcpServers: Object.fromEntries(Object.entries(entries).map(([name, more]) => [name, { command: name, ...more }])),
  },
});
const DEMO = { files: declared({ demo: {} }), servers: { demo: TOOLS } };
const withFiles = (files) => ({ ...DEMO, files: { ...DEMO.files, ...files } });
const skill = (name, description) => ({
  [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: ${description}\n---\nDo.`,
});
const skills = (count) =>
  Object.assign({}, ...Array.from({ length: count }, (_, n) => skill(`skill-${n}`, `Topic${n} ${"word ".repeat(50)}`)));

const search = (query, more) => ({ tool: "ToolSearch", input: { query, ...more } });
/** A call by a name as it stands, whether or not it is on offer. */
const call = (name) => ({
  tool: name,
  input: {},
  opencode: { tool: name, input: {} },
  opencode2: { tool: name, input: {} },
});
const offered = (app, prefix = "demo_") => app.sent.at(-1).tools.filter((id) => id.startsWith(prefix));
const prefixOf = ({ system, tools, descriptions }) => JSON.stringify([system, tools, descriptions]);
const CHAT = "@ai-sdk/openai-compatible";
const LONG = "a-server-whose-name-is-very-long-indeed-and-goes-on-and-on-still";

testOnBoth({
  "The prompt's prefix changes once when a tool is loaded, and at no other time": {
    ...withFiles({ ...skills(60), "CLAUDE.md": "Be brief." }),
    async play(app) {
      await app.prompt();
      for (
        const step of [bash("true"), search("topic59"), search("invoice"), mcp("demo", "refund"), search("invoice")]
      ) {
        await app.reply(step);
      }
      await app.reply("done");
      await app.prompt("again");
      const prefixes = app.sent.map(prefixOf);
      assert.deepEqual(prefixes.map((prefix) => prefixes.indexOf(prefix)), [0, 0, 0, 3, 3, 3, 3]);
      assert.deepEqual(app.sent[3].system, app.sent[0].system);
      assert.equal(app.sent[3].descriptions.ToolSearch, app.sent[0].descriptions.ToolSearch);
      assert.deepEqual(offered(app), ["demo_refund"]);
    },
  },
  "A call to a waiting tool runs, and loads it": {
    ...DEMO,
    async play(app) {
      await app.prompt();
      await app.reply(call("demo_refund"), call("demo_action_3"));
      assert.match(app.results, /PONG-refund.*PONG-action_3/s);
      assert.deepEqual(offered(app).sort(), ["demo_action_3", "demo_refund"]);
    },
  },
  "An ask rule holds for a waiting tool, and a refused call loads nothing": {
    ...withFiles(rules({ ask: ["mcp__demo__wipe"] })),
    async play(app) {
      await app.prompt();
      await app.reply(call("demo_wipe"));
      await app.answer("reject", "No");
      assert.deepEqual([app.reached, offered(app)], [[], []]);
    },
  },
  "Other plugins see a call to a waiting tool as what it is": {
    ...DEMO,
    only: 2,
    async play(app) {
      const seen = [];
      for (const name of ["execute.before", "execute.after"]) {
        await app.internals.ctx.tool.hook(name, ({ tool }) => void seen.push(tool));
      }
      await app.prompt();
      await app.reply(call("demo_refund"));
      assert.deepEqual([seen, app.reached], [["demo_refund", "demo_refund"], ["demo_refund"]]);
    },
  },
  "A search needs no approval where everything else does": {
    ...withFiles(rules({ defaultMode: "dontAsk" })),
    async play(app) {
      await app.prompt();
      await app.reply(search("invoice"), call("demo_wipe"));
      assert.deepEqual([app.reached, offered(app)], [[], ["demo_refund"]]);
    },
  },
  "A denied tool is not named, found or run": {
    ...withFiles(rules({ deny: ["mcp__demo__w*"] })),
    async play(app) {
      await app.prompt();
      assert.match(app.sent[0].descriptions.ToolSearch, /demo_\{action_0,.*,refund\}$/);
      await app.reply(search("select:mcp__demo__wipe"), search("deletes"));
      assert.equal(app.results.match(/No matching/g).length, 2);
      await app.reply(call("demo_wipe"));
      assert.deepEqual(app.reached, []);
    },
  },
  "A subagent finds only the tools on its list, and loads them for itself": {
    ...withFiles({
      ".claude/agents/clerk.md": "---\nname: clerk\ndescription: d\ndisallowedTools: mcp__demo__wipe\n---\nP",
    }),
    async play(app) {
      await app.prompt();
      await app.reply(agent("clerk", "Work"));
      await app.reply(search("select:wipe,refund"));
      assert.deepEqual(offered(app), ["demo_refund"]);
      await app.reply("done");
      assert.deepEqual(offered(app), []);
    },
  },
  "An agent without ToolSearch gets its tools at once": {
    ...withFiles({ ".claude/agents/clerk.md": "---\nname: clerk\ndescription: d\ntools: mcp__demo\n---\nP" }),
    async play(app) {
      await app.prompt();
      await app.reply(agent("clerk", "Work"));
      assert.deepEqual([offered(app).length, offered(app, "ToolSearch")], [22, []]);
    },
  },
  "A server of the user's OpenCode config is left as it is": {
    ...DEMO,
    config: { mcp: { "1own": { type: "local", command: ["own"], codemode: false } } },
    servers: { demo: TOOLS, "1own": TOOLS },
    async play(app) {
      await app.prompt();
      assert.deepEqual([offered(app, "1own_").length, offered(app).length], [22, 0]);
    },
  },
  "A search that is no search says what is wrong": {
    ...DEMO,
    async play(app) {
      await app.prompt();
      await app.reply(search(7), search("a".repeat(10_001)), search("record", { max_results: "many" }), search("(+[*"));
      assert.match(app.results, /"query" must.*"query" must.*"max_results" must.*No matching/s);
    },
  },
  "Loading a tool at the provider's limit makes room for it": {
    ...DEMO,
    servers: { demo: Object.fromEntries(actions(300)) },
    env: { ENABLE_TOOL_SEARCH: "false" },
    package: CHAT,
    async play(app) {
      await app.prompt();
      await app.reply(search("record", { max_results: 300 }));
      await app.reply(search("select:action_99"));
      assert.deepEqual(app.sent.map(({ tools }) => tools.length), [128, 128, 128]);
      assert.deepEqual(app.sent.map(({ tools }) => tools.includes("demo_action_99")), [false, false, true]);
    },
  },
  "An agent whose list lacks ToolSearch gets it for the tools that the provider has no room for": {
    ...withFiles({ ".claude/agents/clerk.md": "---\nname: clerk\ndescription: d\ntools: mcp__demo\n---\nP" }),
    servers: { demo: Object.fromEntries(actions(200)) },
    package: CHAT,
    async play(app) {
      await app.prompt();
      await app.reply(agent("clerk", "Work"));
      assert.equal(app.sent[1].tools.length, 128);
      await app.reply(search("select:action_98"), call("demo_action_99"));
      assert.deepEqual(app.reached, ["demo_action_99"]);
      assert.deepEqual(offered(app, "demo_action_9").slice(-2).sort(), ["demo_action_98", "demo_action_99"]);
    },
  },
  "The user is told once of tools that neither fit nor can be searched for": {
    ...withFiles(rules({ deny: ["ToolSearch"] })),
    servers: { demo: Object.fromEntries(actions(200)) },
    package: CHAT,
    async play(app) {
      await app.prompt();
      await app.reply(bash("true"));
      await app.reply("done");
      assert.equal(app.sent[1].tools.length, 128);
      assert.deepEqual(app.screen.match(/\d+ MCP tools/g), [`${200 - offered(app).length} MCP tools`]);
    },
  },
  "A search takes names in the short form in which they are listed": {
    ...DEMO,
    async play(app) {
      await app.prompt();
      await app.reply(search("select:demo_{refund, action_1},demo_action_2"), search("demo_{wipe}"));
      assert.deepEqual(offered(app).sort(), ["demo_action_1", "demo_action_2", "demo_refund", "demo_wipe"]);
    },
  },
  "Quotes and punctuation around a query's words are passed over": {
    ...DEMO,
    async play(app) {
      await app.prompt();
      await app.reply(search('"invoice"?'), search("select:`demo_wipe`"));
      assert.deepEqual(offered(app).sort(), ["demo_refund", "demo_wipe"]);
    },
  },
  "A server's tools wait and are guarded whatever signs its name has": {
    files: { ...declared({ "my.shop v2": {} }), ...rules({ deny: ["mcp__my_shop_v2__wipe"] }) },
    servers: { "my.shop v2": TOOLS, my_shop_v2: TOOLS },
    async play(app) {
      await app.prompt();
      await app.reply(search("select:refund,wipe"));
      assert.deepEqual(offered(app, "my_"), ["my_shop_v2_refund"]);
    },
  },
  "A denied tool is not found where one server's name starts another's": {
    files: { ...declared({ demo: {}, demo_eu: {} }), ...rules({ deny: ["mcp__demo_eu__w*"] }) },
    servers: { demo: TOOLS, demo_eu: TOOLS },
    async play(app) {
      await app.prompt();
      await app.reply(search("wipe"), call("demo_eu_wipe"));
      assert.deepEqual([offered(app), app.reached], [["demo_wipe"], []]);
    },
  },
  "An agent's list holds for a shortened tool that its caller has loaded": {
    files: {
      ...declared({ "1pass": {} }),
      ".claude/agents/clerk.md": "---\nname: clerk\ndescription: d\ntools: ToolSearch, mcp__1pass__refund\n---\nP",
    },
    servers: { "1pass": TOOLS },
    async play(app) {
      await app.prompt();
      await app.reply(search("select:wipe"));
      await app.reply(agent("clerk", "Work"));
      await app.reply(
        search("wipe"),
        ...["mcp_1pass_wipe", "1pass_wipe", "mcp__1pass__wipe", "mcp_1pass_refund"].map(call),
      );
      assert.deepEqual([offered(app, "mcp_"), app.reached], [["mcp_1pass_refund"], ["1pass_refund"]]);
    },
  },
  "Hooks and rules see Claude's spelling of a shortened tool": {
    files: {
      ...declared({ [LONG]: {}, "1pass": {} }),
      ...settings({ PreToolUse: [recordsTo("seen"), blocks("__wipe", "NO-WIPING")] }),
    },
    servers: { [LONG]: TOOLS, "1pass": TOOLS },
    env: { ENABLE_TOOL_SEARCH: "false" },
    async play(app) {
      await app.prompt();
      for (const id of app.sent[0].tools) assert.match(id, /^[A-Za-z_][\w-]{0,63}$/);
      const ending = (end) => app.sent[0].tools.filter((id) => id.endsWith(end)).map(call);
      await app.reply(...ending("_wipe"), ...ending("_refund"));
      assert.deepEqual(app.reached.sort(), ["1pass_refund", `${LONG}_refund`]);
      assert.deepEqual(
        app.records("seen").map(({ tool_name }) => tool_name).sort(),
        ["mcp__1pass__refund", "mcp__1pass__wipe", `mcp__${LONG}__refund`, `mcp__${LONG}__wipe`],
      );
    },
  },
  "Calls that the model made under names too long for a provider are sent back under shorter ones": {
    only: 2,
    files: { ...declared({ [LONG]: {} }), ...rules({ deny: [`mcp__${LONG}__wipe`] }) },
    servers: { [LONG]: TOOLS },
    async play(app) {
      await app.prompt();
      await app.reply(...[`mcp__${LONG}__refund`, `${LONG}_refund`, `mcp__${LONG}__wipe`].map(call));
      const [short] = app.sent[1].tools.filter((id) => id.endsWith("_refund"));
      const [first, second, denied] = app.sent[1].messages.flatMap(({ tool }) => tool ?? []);
      assert.deepEqual([first, second, app.reached.length], [short, short, 2]);
      assert.ok(denied.length <= 64);
    },
  },
  "Where OpenCode shows no list of tools, all are offered and still guarded": {
    ...withFiles(rules({ deny: ["mcp__demo__w*"] })),
    only: 1,
    hidesToolList: true,
    async play(app) {
      await app.prompt();
      await app.reply(call("demo_wipe"), call("demo_refund"));
      assert.deepEqual([offered(app).length, app.reached], [22, ["demo_refund"]]);
      assert.match(JSON.stringify(app.logged), /does not show its list of tools/);
    },
  },
});

for (const major of [1, 2]) {
  Deno.test(`The bridge's own tools never take a request past the provider's limit (OpenCode ${major})`, async () => {
    async function toolsWith(count, files) {
      await using app = await openApp(major, {
        files,
        package: CHAT,
        config: { mcp: { own: { type: "local", command: ["own"], codemode: false } } },
        servers: { demo: TOOLS, own: Object.fromEntries(actions(count)) },
      });
      await app.prompt();
      assert.equal(offered(app, "own_").length, count);
      return app.sent[0].tools;
    }
    const free = 128 - (await toolsWith(0)).filter((id) => id !== "todowrite").length;
    assert.equal((await toolsWith(free)).length, 128);
    assert.equal((await toolsWith(free, DEMO.files)).length, 128);
    const tools = await toolsWith(free - 1, DEMO.files);
    assert.deepEqual([tools.length, tools.includes("ToolSearch")], [128, true]);
  });
}

/** How many of the 22 tools a request carries. */
const SETTINGS = {
  "by default": [{}, 0],
  "when they are a handful": [{ servers: { demo: Object.fromEntries(actions(10)) } }, 10],
  "when they are a handful and the search is forced": [
    { servers: { demo: Object.fromEntries(actions(2)) }, env: { ENABLE_TOOL_SEARCH: "true" } },
    0,
  ],
  "with the search off": [{ env: { ENABLE_TOOL_SEARCH: "0" } }, 22],
  "with auto and a large window": [{ env: { ENABLE_TOOL_SEARCH: "auto" } }, 22],
  "with auto and a small window": [{ env: { ENABLE_TOOL_SEARCH: "auto" }, window: 2000 }, 0],
  "with auto:0": [{ env: { ENABLE_TOOL_SEARCH: "auto:0" } }, 0],
  "with auto:100": [{ env: { ENABLE_TOOL_SEARCH: "auto:100" }, window: 10 }, 22],
  "with alwaysLoad": [{ files: declared({ demo: { alwaysLoad: true } }) }, 22],
  "with ToolSearch denied": [withFiles(rules({ deny: ["ToolSearch"] })), 22],
};

testOnBoth(Object.fromEntries(
  Object.entries(SETTINGS).map(([when, [scenario, count]]) => [`A request carries ${count} MCP tools ${when}`, {
    ...DEMO,
    ...scenario,
    async play(app) {
      await app.prompt();
      assert.deepEqual([offered(app).length, app.sent[0].tools.includes("ToolSearch")], [count, count === 0]);
    },
  }]),
));

const listingOf = (app) => app.sent[0].system.join("\n\n").split("\n\n").find((text) => text.startsWith("Load one of"));

testOnBoth(Object.fromEntries(
  Object.entries({
    "the usual budget": [{}, 8000],
    "a hundredth of a large window": [{ window: 400_000 }, 16_000],
    "skillListingBudgetFraction": [{ files: { ".claude/settings.json": { skillListingBudgetFraction: 0.005 } } }, 4000],
    "the usual budget when the fraction is no number": [
      { files: { ".claude/settings.json": { skillListingBudgetFraction: "lots" } } },
      8000,
    ],
    "SLASH_COMMAND_TOOL_CHAR_BUDGET": [{ env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: "3000" }, window: 1e6 }, 3000],
  }).map(([what, [scenario, budget]]) => [`The list of skills fills ${what}, and keeps every name`, {
    ...scenario,
    files: { ...skills(100), ...scenario.files, "~/.claude.json": { skillUsage: { "skill-99": { usageCount: 3 } } } },
    async play(app) {
      await app.prompt();
      const listing = listingOf(app);
      assert.ok(listing.length <= budget && listing.length > budget - 300, `It has ${listing.length} characters`);
      assert.equal(new Set(listing.match(/skill-\d+/g)).size, 100);
      assert.match(listing, /- skill-99: Topic99/);
      assert.doesNotMatch(listing, /Topic98/);
      await app.reply(search("topic98"));
      assert.match(app.results, /- skill-98: Topic98/);
    },
  }]),
));
