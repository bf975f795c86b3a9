import { delimiter } from "node:path";
import type { Env } from "../runtime/ports.ts";
import { shellCommand } from "../runtime/shell.ts";
import { type Bridge, rootOf, type Session } from "./state.ts";

const SOURCING_MS = 10_000;
const SHELL_OWN = /^(_|SHLVL|PWD|OLDPWD)$/;

/** What the hooks' `CLAUDE_ENV_FILE`s export. They are shell code, so only a shell can tell. */
async function exported({ runtime, setup }: Bridge, files: string[], env: Env): Promise<Record<string, string>> {
  const script = `for file; do . "$file" >&2; done; env -0`;
  const argv = [...shellCommand(runtime, script, "bash"), "bash", ...files];
  const { stdout, code } = await runtime.spawn({
    argv,
    cwd: setup.places.project,
    env,
    stdin: "",
    timeout: SOURCING_MS,
  });
  if (code !== 0) runtime.log("warn", "A CLAUDE_ENV_FILE could not be run as shell code.");
  const pairs = stdout.split("\0").filter(Boolean).map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  return Object.fromEntries(pairs.filter(([name, value]) => env[name] !== value && !SHELL_OWN.test(name)));
}

/** The variables that a shell command gets on top of `base`: settings `env`, its session's id, plugins' `bin`, and hooks' exports. */
export async function shellEnv(
  bridge: Bridge,
  session: Session | undefined,
  base: Env,
): Promise<Record<string, string>> {
  const { settings, plugins } = bridge.setup;
  const env: Record<string, string> = { ...settings.env, ...session && { CLAUDE_CODE_SESSION_ID: rootOf(session).id } };
  const bins = plugins.flatMap(({ bin }) => bin ?? []);
  if (bins.length > 0) env.PATH = [env.PATH ?? base.PATH ?? [], ...bins].flat().join(delimiter);
  const files = session ? rootOf(session).envFiles.filter((file) => bridge.runtime.fs.stat(file)?.size) : [];
  return files.length > 0 ? { ...env, ...await exported(bridge, files, { ...base, ...env }) } : env;
}

/** The session that is about to run a shell command, for a host that does not say. */
export function sessionRunning({ sessions }: Bridge, command: string): Session | undefined {
  const runs = ({ uses }: Session) => [...uses.values()].some(({ calls }) => calls[0]?.input.command === command);
  const candidates = [...sessions.values()].filter(runs);
  // Two conversations running the very same line cannot be told apart, and must not get each other's variables.
  return new Set(candidates.map(rootOf)).size === 1 ? candidates[0] : undefined;
}
