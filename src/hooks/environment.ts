import type { Env } from "../runtime/mod.ts";
import type { Hook, Setup } from "../setup/mod.ts";
import type { HookContext } from "./types.ts";

type Surroundings = Pick<HookContext, "runtime" | "setup">;

const environments = new WeakMap<Setup, Env>();

/** What every hook inherits. It is built once, because copying a process's environment is slow. */
export function inheritedEnv({ runtime, setup }: Surroundings): Env {
  let env = environments.get(setup);
  if (!env) {
    const inherited = Object.entries({ ...runtime.env, ...setup.settings.env })
      .filter(([name]) => !/^(OTEL_|CLAUDE_(PLUGIN_|ENV_FILE$|SKILL_DIR$))/.test(name));
    env = {
      ...Object.fromEntries(inherited),
      CLAUDECODE: "1",
      CLAUDE_CODE_ENTRYPOINT: "cli",
      CLAUDE_PID: String(runtime.pid),
      CLAUDE_PROJECT_DIR: setup.places.project,
    };
    environments.set(setup, env);
  }
  return env;
}

/**
 * The whole environment of a command hook.
 *
 * @param run What differs from one run to the next.
 */
export function hookEnv(
  { plugin, skillFolder }: Hook,
  surroundings: Surroundings,
  run: { session: string; cwd: string; envFile?: string },
): Env {
  const options = Object.entries(plugin?.options ?? {})
    .map(([key, value]) => [`CLAUDE_PLUGIN_OPTION_${key.toUpperCase().replace(/\W/g, "_")}`, value]);
  return {
    ...inheritedEnv(surroundings),
    PWD: run.cwd,
    CLAUDE_CODE_SESSION_ID: run.session,
    ...run.envFile && { CLAUDE_ENV_FILE: run.envFile },
    ...skillFolder && { CLAUDE_SKILL_DIR: skillFolder, CLAUDE_PLUGIN_ROOT: skillFolder },
    ...plugin && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data, ...Object.fromEntries(options) },
  };
}
