// The companion's warm server, against one `opencode run` for each message, with an instant model.
// Usage: deno run -A scripts/bench/companion.ts
import assert from "node:assert/strict";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import pMap from "p-map";
import { temporaryBuild } from "../harness/build.ts";
import {
  execute,
  goOffline,
  nodePath,
  type OpenCode,
  OPENCODES,
  openStage,
  provide,
  provideAll,
  type Stage,
  textOf,
} from "../harness/mod.ts";
import { type Bench, compare, type Row } from "./measure.ts";

const ANSWER = "Looks fine.";
const LINES = Array.from({ length: 20_000 }, (_, index) => `export const value${index} = compute(${index});\n`);
/** opencode-bridge cuts a file of this length into chunks of 1,600 lines, which overlap by 20. */
const CHUNKS = Array.from({ length: 13 }, (_, index) => LINES.slice(index * 1580, index * 1580 + 1600).join(""));

const CASE = {
  files: { "big.js": LINES.join(""), ...Object.fromEntries(CHUNKS.map((text, index) => [`chunk${index}.js`, text])) },
  model: () => ({ text: ANSWER }),
};

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One `opencode run`, with no plugin. Gives its session's id. */
async function run(stage: Stage, message: string, ...flags: string[]): Promise<string> {
  const alone = stage.host === "opencode2" ? ["--standalone"] : [];
  const argv = [provide(stage.host), "run", ...alone, message, "--agent", "plan", "--format", "json", ...flags];
  const { stdout, stderr } = await execute(argv, { ...stage, seconds: 600 });
  assert(stdout.includes(ANSWER), `The run gave no answer:\n${stdout}${stderr}`);
  return stdout.match(/"sessionID":"(\w+)"/)![1]!;
}

async function measure(host: OpenCode, { built, runs }: Bench): Promise<Row[]> {
  await using bare = await openStage(CASE, host, { plugins: [] });
  await using stage = await openStage(CASE, host, { plugins: [] });
  const client = new Client({ name: "bench", version: "1" });
  const args = [join(built, "cli.js"), "mcp"];
  await client.connect(new StdioClientTransport({ command: nodePath(), args, cwd: stage.cwd, env: stage.env }));
  const call = async (name: string, input: object) => {
    const result = await client.callTool({ name, arguments: { ...input } }, undefined, { timeout: 600_000 });
    assert(!result.isError && result.content[0].text.startsWith(ANSWER), result.content[0].text);
  };

  try {
    const session = await run(bare, "First");
    await call("opencode_discuss", { message: "First" });
    const followUp = await compare(
      runs,
      () => timed(() => run(bare, "Next", "--session", session)),
      () => timed(() => call("opencode_discuss", { message: "Next" })),
    );

    // The baseline takes so long that a review is timed once.
    const baseline = await timed(async () => {
      await pMap(CHUNKS.keys(), (index) => run(bare, "Review", "--file", `chunk${index}.js`), { concurrency: 6 });
      await run(bare, "Merge");
    });
    const ours = await timed(() => call("opencode_review", { code_or_file: "big.js" }));
    assert(stage.model.requests.some(({ body }) => textOf(body).includes("value19999")), "The last line was not read");
    return [
      { against: `${host} run, a follow-up`, unit: "ms", ...followUp, target: "at most 0.1" },
      { against: `${host} run, 20,000 lines`, unit: "ms", baseline, ours, target: "at most 0.25" },
    ];
  } finally {
    await client.close();
  }
}

/** Times a follow-up and a review of 20,000 lines on both OpenCodes. */
export async function measureCompanion(bench: Bench): Promise<Row[]> {
  return (await pMap(OPENCODES, (host) => measure(host, bench), { concurrency: 1 })).flat();
}

if (import.meta.main) {
  provideAll([...OPENCODES]);
  goOffline();
  const rows = await measureCompanion({ built: await temporaryBuild(), runs: 7 });
  console.table(rows.map(({ against, baseline, ours, target }) => ({
    against,
    "baseline, ms": Math.round(baseline),
    "ours, ms": Math.round(ours),
    ratio: Number((ours / baseline).toPrecision(2)),
    target,
  })));
}
