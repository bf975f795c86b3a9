import { join } from "node:path";
import type { Case } from "./case.ts";
import { faultsOf } from "./checks.ts";
import { type Host, provide } from "./hosts.ts";
import { writeFile } from "./layout.ts";
import type { ModelRequest } from "./model.ts";
import { execute, type Run } from "./process.ts";
import { runSlashCommand } from "./slash_command.ts";
import { openStage, type Stage, type StageOptions } from "./stage.ts";

/** What came of a case. */
export interface Result {
  /** Each expectation that did not hold, with what was seen instead. Empty when the case passed. */
  faults: string[];
  /** One run of the host for each prompt. */
  runs: Run[];
  requests: ModelRequest[];
  /** The case's folder. With `keep` it stays, and has the runs and requests in `observed.json`. */
  root: string;
}

const USUAL_TOOLS = ["--allowedTools", "Bash,Read,Write,Edit,Glob,Grep,Agent,Skill,mcp__demo"];

/** Runs a case's prompts on a real host and checks its expectations. */
export async function runCase(template: Case, host: Host, options: StageOptions = {}): Promise<Result> {
  await using stage = await openStage(template, host, options);
  const runs: Run[] = [];
  for (const prompt of [stage.spec.prompt ?? "go"].flat()) runs.push(await runPrompt(stage, prompt, runs.length > 0));
  const { root, model: { requests } } = stage;
  if (options.keep) writeFile(join(root, "observed.json"), { runs, requests });
  return { faults: faultsOf(stage, runs), runs, requests, root };
}

/** Starts the host headless with one prompt or slash command, and waits for it to end. */
export function runPrompt(stage: Stage, prompt: string, resume = false): Promise<Run> {
  const { host, spec } = stage;
  const program = provide(host);
  const continued = resume ? ["--continue"] : [];
  if (host === "claude") {
    const args = spec.claudeArgs ?? USUAL_TOOLS;
    return execute([program, "-p", prompt, "--model", "claude-sonnet-4-5", ...continued, ...args], stage);
  }
  const flags = [...continued, ...spec.opencodeArgs ?? []];
  const [, command, text = ""] = prompt.match(/^\/(\S+)\s*(.*)$/s) ?? [];
  // The prompt goes word by word, since OpenCode puts quotes around an argument that holds a space.
  if (host === "opencode") {
    const words = command ? ["--command", command, ...text.split(" ").filter(Boolean)] : prompt.split(" ");
    return execute([program, "run", ...flags, ...words], stage);
  }
  if (command && !spec.typed) return runSlashCommand(stage, command, text, flags);
  return execute([program, "run", "--standalone", ...flags, ...command ? [prompt] : prompt.split(" ")], stage);
}
