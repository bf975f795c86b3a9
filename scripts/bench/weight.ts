// What large setups add to every request, against Claude Code, and how long a search among many tools takes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createBridge, type Host as BridgeHost, PROVIDED_TOOLS } from "../../src/bridge/mod.ts";
import { openFolder } from "../../src/catalogue/mod.ts";
import { OPENCODE_1 } from "../../src/opencode/mod.ts";
import { offerFor } from "../../src/opencode/tools/translate.ts";
import { createRuntime } from "../../src/runtime/mod.ts";
import { type Case, type Host, OPENCODES, runCase, writeFile } from "../harness/mod.ts";
import { compare, type Job, type Row } from "./measure.ts";
import { project } from "./setups.ts";

const range = (count: number) => Array.from({ length: count }, (_, n) => n);
const sentence = (what: string) => `Works on ${what} of the tracker, and says what changed and who changed it. `;
const fields = ["owner", "record", "state", "page"].map((key) => [key, { type: "string", description: sentence(key) }]);
const toolsOf = (count: number) =>
  range(count).map((n) => ({
    name: `action_${n}`,
    description: sentence(`record ${n}`).repeat(4),
    inputSchema: { type: "object", properties: Object.fromEntries(fields) },
  }));

const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } };
  const result = method === "initialize" ? hello : { tools: ${JSON.stringify(toolsOf(40))} };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;
const servers = (count: number) => ({
  mcpServers: Object.fromEntries(
    range(count).map((n) => [`tracker${n}`, { command: "node", args: ["{{home}}/s.cjs"] }]),
  ),
});
const items = (count: number, noun: string, path: (name: string) => string) =>
  Object.fromEntries(
    range(count).map((n) => `${noun}-${n}`)
      .map((name) => [path(name), `---\nname: ${name}\ndescription: ${sentence(name).repeat(3)}\n---\nGuidance.\n`]),
  );

/** Each setup, with the last name that the model must have been told. */
const SETUPS: Record<string, { spec: Case; last: string; target: string }> = {
  "160-tools": { spec: { files: { "~/s.cjs": SERVER }, claudeJson: servers(4) }, last: "action_39", target: "0.75" },
  "300-skills": {
    spec: { files: items(300, "skill", (name) => `.claude/skills/${name}/SKILL.md`) },
    last: "skill-299",
    target: "at most 9,000",
  },
  "100-agents": {
    spec: { files: items(100, "agent", (name) => `.claude/agents/${name}.md`) },
    last: "agent-99",
    target: "1",
  },
};

/** The characters of a first request. The budget for skills is that of a window of 200,000 tokens on every host. */
async function characters(spec: Case, host: Host, plugins: string[], last = ""): Promise<number> {
  const { requests } = await runCase({ ...spec, env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: "8000" } }, host, { plugins });
  const { system, messages, tools = [] } = requests.find(({ lane }) => lane === "main")!.body;
  const text = JSON.stringify([system, messages, tools.filter((tool) => !("defer_loading" in tool))]);
  assert.ok(text.includes(last), `${host} was not told of ${last}`);
  return text.length;
}

function weightOf({ spec, last, target }: typeof SETUPS[string]): Job {
  return async ({ built }) => {
    const plugins = [pathToFileURL(built).href];
    const added = async (host: Host) =>
      await characters(spec, host, plugins, last) - await characters({}, host, plugins);
    const baseline = await added("claude");
    const rows: Row[] = [];
    for (const on of OPENCODES) {
      rows.push({ on, against: "Claude Code", unit: "chars", baseline, ours: await added(on), target });
    }
    return rows;
  };
}

const emptySetup: Job = async ({ built }) => {
  const rows: Row[] = [];
  for (const on of OPENCODES) {
    const [baseline, ours] = [await characters({}, on, []), await characters({}, on, [pathToFileURL(built).href])];
    rows.push({ on, against: "no plugin", unit: "chars", baseline, ours, target: "at most 2,000 more" });
  }
  return rows;
};

/** Choosing a request's tools among 2,000, and searching them, against writing them all into the request. */
const manyTools: Job = async ({ runs }) => {
  using place = project({});
  writeFile(join(place.dirs.home, ".claude.json"), servers(20));
  const runtime = await createRuntime({ env: place.env });
  const folder = openFolder({ runtime, directory: place.cwd, registrations: [{}], taken: {} });
  const bridge = createBridge(
    { folder, profile: OPENCODE_1, describe: () => Promise.resolve({}), forget() {} } as unknown as BridgeHost,
  );
  const names = [...folder.loaded.catalogue.servers.keys()];
  const search = PROVIDED_TOOLS.find(({ name }) => name === "ToolSearch")!;
  const tools = names.flatMap((server) =>
    toolsOf(100).map(({ name, description, inputSchema: schema }) => ({ id: `${server}_${name}`, description, schema }))
  );
  const translator = { profile: OPENCODE_1, folder, bridge, servers: names, shell: "posix" as const };
  const timed = (work: () => unknown) => async () => {
    const started = performance.now();
    await work();
    return performance.now() - started;
  };
  await bridge.open("main");
  const works = {
    request: () => offerFor(translator, "main", [...tools, { ...search, id: search.name }]),
    search: async () =>
      assert.match(await bridge.runTool("main", search, { query: "+tracker7 record 42" }), /: tracker7_action_42,/),
  };
  const rows: Row[] = [];
  for (const [on, work] of Object.entries(works)) {
    rows.push({
      on,
      against: "their JSON",
      unit: "ms",
      ...await compare(runs, timed(() => JSON.stringify(tools)), timed(work)),
    });
  }
  await bridge.close("other");
  return rows;
};

/** The jobs by name. */
export const WEIGHT_JOBS: Record<string, Job> = {
  "weight-empty": emptySetup,
  ...Object.fromEntries(Object.entries(SETUPS).map(([name, setup]) => [`weight-${name}`, weightOf(setup)])),
  "tools-2000": manyTools,
};
