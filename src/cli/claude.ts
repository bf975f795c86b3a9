import { join } from "node:path";
import { userCopy } from "../opencode/install/mod.ts";
import { findProgram, type Runtime } from "../runtime/mod.ts";
import { fieldsOf, findPlaces, readClaudeState, readJsonText, stringsOf } from "../setup/mod.ts";
import type { Invocation } from "./context.ts";

/** Rules and prompts name the companion's tools by this, as they did those of the server that it replaces. */
export const COMPANION = "opencode-bridge";
const RUNNERS = [["node"], ["bun"], ["deno", "run", "-A"]];
const PATIENCE_MS = 60_000;

/** The bin of the user's copy. */
const installedBin = (runtime: Runtime): string => join(userCopy(runtime), "cli.js");

/** The program and arguments that run the user's copy. */
export function installedCommand(runtime: Runtime): string[] {
  return [...RUNNERS.find(([program]) => findProgram(runtime, program!)) ?? ["node"], installedBin(runtime)];
}

/** Words as a line to paste into the user's shell. */
export function commandLine({ platform }: Runtime, argv: string[]): string {
  const quoted = (word: string) => platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
  return argv.map((word) => /^[\w@:./-]+$/.test(word) ? word : quoted(word)).join(" ");
}

/** The flags of `claude mcp` that name the companion's entry. */
export const companionEntry = (
  { flags }: Invocation,
): string[] => ["--scope", flags.project ? "local" : "user", COMPANION];

/** Whose server has the companion's name in Claude Code, if any has. */
export function companionOwner({ runtime, directory, flags }: Invocation): "ours" | "other" | undefined {
  const state = readClaudeState({ runtime, diagnostics: [] }, findPlaces(runtime, directory));
  const entry = fieldsOf(flags.project ? state.project.mcpServers : state.servers)[COMPANION];
  if (entry) return stringsOf(fieldsOf(entry).args).includes(installedBin(runtime)) ? "ours" : "other";
}

/** Whether Claude Code starts the user's copy, in any project. */
export function claudeUsesCopy({ runtime, directory }: Invocation): boolean {
  const reader = { runtime, diagnostics: [] };
  const { file } = readClaudeState(reader, findPlaces(runtime, directory));
  return !!readJsonText(reader, { kind: "settings", file })?.includes(JSON.stringify(installedBin(runtime)));
}

/** Runs `claude mcp`, which alone writes Claude Code's files. Where it cannot start, prints the line and gives false. */
export async function claudeMcp({ runtime, terminal, directory }: Invocation, args: string[]): Promise<boolean> {
  const line = commandLine(runtime, ["claude", "mcp", ...args]);
  const program = findProgram(runtime, "claude");
  const command = { cwd: directory, env: runtime.env, stdin: "", timeout: PATIENCE_MS };
  const outcome = program && await runtime.spawn({ ...command, argv: [program, "mcp", ...args] });
  if (!outcome || outcome.ending === "failed") {
    terminal.print(`Claude Code could not be started from here. Run this where it can:\n  ${line}`);
    return false;
  }
  if (outcome.code === 0) return true;
  const reason = (outcome.stderr || outcome.stdout).trim().split("\n")[0] || "it gave no reason";
  throw new Error(`Claude Code refused: ${reason}\nRun this yourself:\n  ${line}`);
}
