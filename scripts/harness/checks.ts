import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Expectation, FileExpectation, ModelExpectation } from "./case.ts";
import type { Layout } from "./layout.ts";
import { type Model, type ModelRequest, textOf } from "./model.ts";
import type { Run } from "./process.ts";

/** What was seen instead, or nothing when the expectation holds. */
type Fault = string | undefined;

/** The parts of a stage that checks read. */
type Scene = Layout & { model: Pick<Model, "requests"> };

/** Checks a case's expectations after its runs. Gives one line for each that does not hold. */
export function faultsOf(scene: Scene, runs: Run[]): string[] {
  const faults = runs.some((run) => run.timedOut) ? ["the host timed out"] : [];
  const refusals = new Set(scene.model.requests.flatMap((request) => request.refusals));
  for (const refusal of refusals) faults.push(`the API refused a request: ${refusal}`);
  for (const want of scene.spec.expect ?? []) {
    let fault: Fault;
    try {
      fault = check(want, scene, runs);
    } catch (error) {
      fault = String(error);
    }
    if (fault) faults.push(`${JSON.stringify(want).slice(0, 200)}: ${fault}`);
  }
  return faults;
}

function check(want: Expectation, { dirs, model }: Scene, runs: Run[]): Fault {
  const at = (path: string) => resolve(dirs.project, path);
  if ("exists" in want) return existsSync(at(want.exists)) ? undefined : "missing";
  if ("absent" in want) return existsSync(at(want.absent)) ? "exists" : undefined;
  if ("file" in want) return checkFile(want, at(want.file));
  if ("model" in want) return checkModel(want, model.requests);
  if (!("output" in want)) return "unknown kind of expectation";
  const output = runs.flatMap((run) => [run.stdout, run.stderr]).join("\n");
  return output.includes(want.output) ? undefined : `printed ${JSON.stringify(output.slice(-600))}`;
}

function checkFile({ equals, contains, lines }: FileExpectation, path: string): Fault {
  if (!existsSync(path)) return "no such file";
  const text = readFileSync(path, "utf8");
  const holds = (equals === undefined || text.trim() === equals) && text.includes(contains ?? "") &&
    (!lines || matches(text.split("\n").filter(Boolean).map((line) => JSON.parse(line)), lines));
  return holds ? undefined : `holds ${text.slice(0, 900)}`;
}

/** Whether `want` is a subset of `got`. Lists must be equally long. */
function matches(got: unknown, want: unknown): boolean {
  if (want === null || typeof want !== "object") return got === want;
  if ("$regex" in want) return typeof got === "string" && new RegExp(String(want.$regex), "s").test(got);
  if ("$type" in want) return (Array.isArray(got) ? "array" : typeof got) === want.$type;
  if ("$absent" in want) return got === undefined;
  if (got === null || typeof got !== "object") return false;
  if (Array.isArray(want) && Reflect.get(got, "length") !== want.length) return false;
  return Object.entries(want).every(([key, value]) => matches(Reflect.get(got, key), value));
}

function checkModel(want: ModelExpectation, requests: ModelRequest[]): Fault {
  const lane = requests.filter((request) => request.lane === want.model).map((request) => request.body);
  if (want.requests !== undefined && lane.length !== want.requests) return `${lane.length} requests`;
  const chosen = want.request ? lane.slice(want.request - 1, want.request) : lane;
  if (!chosen.length && want.requests === undefined) return "no such request";

  const texts = chosen.map(textOf);
  const text = texts.join("\n");
  if (want.sees !== undefined) {
    const times = (texts.at(-1) ?? "").split(want.sees).length - 1;
    if (want.times !== undefined && times !== want.times) return `seen ${times} times`;
    if (want.times === undefined && !text.includes(want.sees)) return "not seen";
  }
  if (want.neverSees !== undefined && text.includes(want.neverSees)) return "seen";

  const direct = chosen.flatMap((body) => body.tools ?? []).map((tool) => tool.name);
  const tools = new Set([...direct, ...scriptTools(text)].map(plainName));
  const isOffered = (tool: string) => tools.has(plainName(tool));
  if (want.offered?.every(isOffered) === false || want.withheld?.some(isOffered)) return `offered ${[...tools]}`;

  const efforts = chosen.map((body) =>
    [body, ...body.messages].findLast((each) => each.output_config)?.output_config?.effort
  );
  if (want.effort && efforts.some((effort) => effort !== want.effort)) return `asked for efforts ${efforts}`;

  const models = chosen.map((body) => body.model);
  return models.every((model) => model.includes(want.uses ?? "")) ? undefined : `used ${models}`;
}

/** One spelling for a tool's names on all hosts. */
function plainName(tool: string): string {
  const name = tool.toLowerCase().replace(/^mcp__/, "").replace("__", "_");
  return { agent: "task", subagent: "task", shell: "bash" }[name] ?? name;
}

/** OpenCode 2 lists the tools that a script can call in its prompt, as `- tools.server.name(`. */
function scriptTools(text: string): string[] {
  const listed = text.matchAll(/- tools(?:\.|\[")([\w-]+)(?:"\])?(?:\.|\[")([\w-]+)(?:"\])?\(/g);
  return [...listed].map(([, server, name]) => `${server}_${name}`);
}
