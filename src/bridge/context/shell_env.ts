import { type Env, pathsOf, shellCommand, variableName } from "../../runtime/mod.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";

const SOURCING_MS = 10_000;
const SHELL_OWN = /^(_|SHLVL|PWD|OLDPWD)$/;

/** What the hooks' `CLAUDE_ENV_FILE`s export. They are shell code, so only a shell can tell. */
async function exported({ runtime, setup }: BridgeState, files: string[], env: Env): Promise<Record<string, string>> {
  const script = `for file; do . "$file" >&2; done; env -0`;
  const argv = [...shellCommand(runtime, script, "bash"), "bash", ...files];
  const cwd = setup.places.project;
  const { stdout, code } = await runtime.spawn({ argv, cwd, env, stdin: "", timeout: SOURCING_MS });
  if (code !== 0) runtime.log("warn", "A CLAUDE_ENV_FILE could not be run as shell code.");
  const pairs = stdout.split("\0").filter(Boolean).map((pair) => pair.split(/=(.*)/s, 2) as [string, string]);
  return Object.fromEntries(pairs.filter(([name, value]) => env[name] !== value && !SHELL_OWN.test(name)));
}

/** Settings `env` with the plugins' `bin` folders on the PATH. Windows spells that `Path`, and must not get both. */
function withPluginPrograms({ runtime, setup }: BridgeState, base: Env): Record<string, string> {
  const { [variableName(runtime, setup.settings.env, "PATH")]: own, ...env } = setup.settings.env;
  const name = variableName(runtime, base, "PATH");
  const bins = setup.plugins.flatMap(({ bin }) => bin ?? []);
  if (own !== undefined || bins.length > 0) {
    env[name] = [own ?? base[name] ?? [], bins].flat().join(pathsOf(runtime).delimiter);
  }
  return env;
}

/**
 * The variables that a shell gets on top of `base`: settings `env`, plugins' `bin`, and its session's id and exports.
 *
 * @param owners The sessions that may be starting it. With none it is the user's own terminal, and no agent's shell.
 */
export async function shellEnv(bridge: BridgeState, owners: Session[], base: Env): Promise<Record<string, string>> {
  const env = withPluginPrograms(bridge, base);
  if (owners.length > 0) env.CLAUDECODE = "1";
  const [root, other] = new Set(owners.map(rootOf));
  // Two conversations that run the very same line cannot be told apart, and must not get each other's variables.
  if (!root || other) return env;
  env.CLAUDE_CODE_SESSION_ID = root.id;
  const files = root.hooks.envFiles.filter((file) => bridge.runtime.fs.stat(file)?.size);
  return files.length > 0 ? { ...env, ...await exported(bridge, files, { ...base, ...env }) } : env;
}

/** The sessions that are about to run a shell command, for a host that does not say whose it is. */
export function sessionsRunning({ sessions }: BridgeState, command: string): Session[] {
  return [...sessions.values()]
    .filter(({ calls }) => [...calls.running.values()].some((use) => use.calls[0]?.input.command === command));
}
