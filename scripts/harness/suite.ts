import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type Case, readCase } from "./case.ts";
import { type Host, which } from "./hosts.ts";
import { CASES, ROOT } from "./paths.ts";
import { runCase } from "./run.ts";
import type { StageOptions } from "./stage.ts";
import type { Wire } from "./wires/mod.ts";

/** A case that a host cannot pass. */
export interface KnownDifference {
  /** The case's name, such as `hooks/stop-payload`. */
  case: string;
  host: Host;
  /** The only wire on which it cannot. */
  wire?: Wire;
  reason: string;
}

/** How a case fared. `differs` is a failure that the list of known differences expects. */
export interface Verdict {
  /** The case's path from fixtures/cases, without `.json`. */
  name: string;
  status: "passed" | "differs" | "failed" | "skipped";
  /** The faults, or the reason for a difference. */
  notes: string[];
  /** What only some servers would have refused in its requests. */
  cautions?: string[];
  /** Whether this was its second try. */
  retried?: boolean;
  /** The case's folder, where it was kept. */
  kept?: string;
}

/** How to run a case. */
export interface JudgeOptions extends StageOptions {
  /** The API that OpenCode speaks. A case that needs another is skipped. Default: the case's own. */
  wire?: Wire;
}

/** The status of each case in the last recorded run on each host and wire. */
export type Recorded = {
  [host in Host]?: { [wire in Wire]?: { version: string; platform: string; cases: Record<string, Verdict["status"]> } };
};

/** The file that holds them. */
export const RECORD: string = join(ROOT, "fixtures/conformance.json");

/** Reads the recorded runs. */
export function recordedRuns(): Recorded {
  return JSON.parse(readFileSync(RECORD, "utf8"));
}

/** Reads fixtures/known_differences.json. */
export function knownDifferences(): KnownDifference[] {
  return JSON.parse(readFileSync(join(ROOT, "fixtures/known_differences.json"), "utf8"));
}

/** Runs a case file on a host, and judges it against the known differences. */
export async function judgeCase(file: string, host: Host, options: JudgeOptions = {}): Promise<Verdict> {
  const inside = relative(CASES, file);
  const name = (inside.startsWith("..") ? file : inside).replaceAll(sep, "/").replace(/\.json$/, "");
  try {
    const spec = readCase(file);
    const wire = wireNeeded(spec) ?? options.wire ?? "anthropic";
    const isForAnotherWire = wire !== (options.wire ?? wire);
    if (isForAnotherWire || !appliesTo(host, name, spec)) return { name, status: "skipped", notes: [] };
    if (needsJq(spec) && !which("jq")) throw new Error("This case needs jq on the PATH");
    const { faults, requests, root } = await runCase({ ...spec, wire }, host, options);
    const known = knownDifferences()
      .find((entry) => entry.case === name && entry.host === host && (entry.wire ?? wire) === wire);
    const cautions = [...new Set(requests.flatMap((request) => request.cautions))];
    return { name, ...weigh(faults, known), cautions, ...(options.keep && { kept: root }) };
  } catch (error) {
    return { name, status: "failed", notes: [String(error)] };
  }
}

/** Judges a case's faults. A listed case that passes fails, so that the list stays true. */
export function weigh(faults: string[], known?: KnownDifference): Pick<Verdict, "status" | "notes"> {
  if (!known) return { status: faults.length ? "failed" : "passed", notes: faults };
  if (faults.length) return { status: "differs", notes: [known.reason] };
  return { status: "failed", notes: ["It passes: take it out of fixtures/known_differences.json"] };
}

/** The only wire on which a case can pass, if there is one. No other provider has Claude's models. */
export function wireNeeded({ wire, expect = [] }: Case): Wire | undefined {
  const expectsClaude = expect.some((want) => "uses" in want && /claude|haiku|sonnet|opus|fable/.test(want.uses ?? ""));
  return wire ?? (expectsClaude ? "anthropic" : undefined);
}

/** Whether a case's scripts call `jq`. */
export function needsJq(spec: Case): boolean {
  return /(\b|\\n)jq /.test(JSON.stringify(spec));
}

/** The cases under `policy/` are our own decisions, which Claude Code does not share. */
function appliesTo(host: Host, name: string, spec: Case): boolean {
  return spec.hosts?.includes(host) ?? !(host === "claude" && name.split("/").includes("policy"));
}
