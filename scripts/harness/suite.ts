import { readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type Case, readCase } from "./case.ts";
import { type Host, which } from "./hosts.ts";
import { CASES, ROOT } from "./paths.ts";
import { runCase } from "./run.ts";
import type { StageOptions } from "./stage.ts";

/** A case that a host cannot pass. */
export interface KnownDifference {
  /** The case's name, such as `hooks/stop-payload`. */
  case: string;
  host: Host;
  reason: string;
}

/** How a case fared. `differs` is a failure that the list of known differences expects. */
export interface Verdict {
  /** The case's path from fixtures/cases, without `.json`. */
  name: string;
  status: "passed" | "differs" | "failed" | "skipped";
  /** The faults, or the reason for a difference. */
  notes: string[];
  /** The case's folder, where it was kept. */
  kept?: string;
}

/** Reads fixtures/known_differences.json. */
export function knownDifferences(): KnownDifference[] {
  return JSON.parse(readFileSync(join(ROOT, "fixtures/known_differences.json"), "utf8"));
}

/** Runs a case file on a host, and judges it against the known differences. */
export async function judgeCase(file: string, host: Host, options: StageOptions = {}): Promise<Verdict> {
  const inside = relative(CASES, file);
  const name = (inside.startsWith("..") ? file : inside).replaceAll(sep, "/").replace(/\.json$/, "");
  try {
    const spec = readCase(file);
    if (!appliesTo(host, name, spec)) return { name, status: "skipped", notes: [] };
    if (needsJq(spec) && !which("jq")) throw new Error("This case needs jq on the PATH");
    const { faults, root } = await runCase(spec, host, options);
    const known = knownDifferences().find((entry) => entry.case === name && entry.host === host);
    return { name, ...weigh(faults, known), ...(options.keep && { kept: root }) };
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

/** Whether a case's scripts call `jq`. */
export function needsJq(spec: Case): boolean {
  return /(\b|\\n)jq /.test(JSON.stringify(spec));
}

/** The cases under `policy/` are our own decisions, which Claude Code does not share. */
function appliesTo(host: Host, name: string, spec: Case): boolean {
  return spec.hosts?.includes(host) ?? !(host === "claude" && name.split("/").includes("policy"));
}
