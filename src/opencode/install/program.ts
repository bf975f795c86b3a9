import { dirname } from "node:path";
import { firstProgram, foldersOnPath, type Outcome, pathsOf, type Runtime } from "../../runtime/mod.ts";
import { type OpenCodeProfile, profileOf, tooOld } from "../profile.ts";

const PATIENCE_MS = 60_000;

const NAMES = ["opencode", "opencode2"];
/** npm's Windows shims need a shell, so the programs behind them are named too. */
const WINDOWS_NAMES = [
  "opencode.exe",
  "node_modules/opencode-ai/bin/opencode.exe",
  "node_modules/@opencode/cli/bin/opencode.exe",
];

/** What to do about an OpenCode that is too old. */
export const UPGRADE_REMEDY = "Run opencode upgrade, or update it with the package manager that installed it.";

/** What is known of the user's OpenCode. It is `silent` when it would not tell its version. */
export type Installed =
  | { kind: "missing" }
  | { kind: "silent"; program: string; outcome: Outcome }
  | { kind: "found"; program: string; version: string; profile: OpenCodeProfile };

/** Finds the OpenCode program on the PATH, or where its own installer puts it. */
export function locateOpenCode(runtime: Runtime): string | undefined {
  const { join } = pathsOf(runtime);
  const names = runtime.platform === "win32" ? WINDOWS_NAMES : NAMES;
  const folders = [...foldersOnPath(runtime), join(runtime.home, ".opencode", "bin")];
  return firstProgram(runtime, folders.flatMap((folder) => names.map((name) => join(folder, name))));
}

/** Finds the user's OpenCode, and asks it for its version. */
export async function installedOpenCode(runtime: Runtime, signal?: AbortSignal): Promise<Installed> {
  const program = locateOpenCode(runtime);
  if (!program) return { kind: "missing" };
  // It runs in its own folder, so that it loads nothing of the project.
  const command = { argv: [program, "--version"], cwd: dirname(program), env: runtime.env, signal };
  const outcome = await runtime.spawn({ ...command, stdin: "", timeout: PATIENCE_MS });
  const version = outcome.code === 0 && outcome.stdout.match(/\d+\.\d+\.\d+\S*/)?.[0];
  if (!version) return { kind: "silent", program, outcome };
  return { kind: "found", program, version, profile: profileOf(parseInt(version)) };
}

/**
 * Throws when the user's OpenCode is too old for the guards to hold.
 *
 * @param consequence What the refusal means, as a sentence.
 */
export function requireRecent(installed: Installed, consequence: string): void {
  const reason = installed.kind === "found" && tooOld(installed.version);
  if (reason) throw new Error(`${reason} ${UPGRADE_REMEDY} ${consequence}`);
}
