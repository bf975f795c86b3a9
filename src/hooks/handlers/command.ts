import { join } from "node:path";
import type { Env, Outcome } from "../../runtime/ports.ts";
import { shellCommand } from "../../runtime/shell.ts";
import { tolerating } from "../../runtime/tolerating.ts";
import type { Handler, Hook, Setup } from "../../setup/types.ts";
import { fillVariables, pluginVariables } from "../../setup/variables.ts";
import { EVENTS } from "../../claude/mod.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";

const environments = new WeakMap<Setup, Env>();
let envFiles = 0;

/** What every hook inherits. It is built once, because copying a process's environment is slow. */
export function inheritedEnv({ runtime, setup }: Pick<HookContext, "runtime" | "setup">): Env {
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
      PWD: setup.places.project,
    };
    environments.set(setup, env);
  }
  return env;
}

function environment({ plugin, skillFolder }: Hook, payload: Payload, context: HookContext): Env {
  const { runtime } = context;
  const env: Record<string, string | undefined> = {
    ...inheritedEnv(context),
    CLAUDE_CODE_SESSION_ID: String(payload.session_id),
  };
  if (skillFolder) env.CLAUDE_SKILL_DIR = env.CLAUDE_PLUGIN_ROOT = skillFolder;
  if (plugin) {
    tolerating(runtime, () => runtime.fs.makeFolder(plugin.data));
    env.CLAUDE_PLUGIN_ROOT = plugin.root;
    env.CLAUDE_PLUGIN_DATA = plugin.data;
    for (const [key, value] of Object.entries(plugin.options)) {
      env[`CLAUDE_PLUGIN_OPTION_${key.toUpperCase().replace(/\W/g, "_")}`] = value;
    }
  }
  if (EVENTS[payload.hook_event_name].envFile) {
    const file = join(context.folder, `env-${runtime.pid}-${++envFiles}.sh`);
    tolerating(runtime, () => {
      runtime.fs.writeText(file, "");
      context.onEnvFile?.(env.CLAUDE_ENV_FILE = file);
    });
  }
  return env;
}

function replyOf({ ending, code, stdout, stderr, lingered }: Outcome): HandlerOutput {
  if (ending === "exited" && code !== null) return { code, stdout, stderr, lingered };
  const causes = { exited: "a signal ended it", timeout: "it timed out", aborted: "it was interrupted" };
  return { stdout: "", stderr: ending === "failed" ? `it could not start: ${stderr}` : causes[ending] };
}

/** Runs a `command` handler. Paths reach a shell through the environment only, so they are never parsed as code. */
export async function runCommand(
  hook: Hook,
  { command, args, shell }: Extract<Handler, { type: "command" }>,
  payload: Payload,
  context: HookContext,
  limits: { timeout: number; signal?: AbortSignal; onOutput(text: string): void },
): Promise<HandlerOutput> {
  const { runtime, setup } = context;
  const cwd = setup.places.project;
  const paths = () => ({ CLAUDE_PROJECT_DIR: cwd, ...hook.plugin && pluginVariables(hook.plugin) });
  const argv = args
    ? [command, ...args].map((word) => fillVariables(word, paths()))
    : shellCommand(runtime, command, shell === "powershell" ? shell : "sh");
  const env = environment(hook, payload, context);
  return replyOf(await runtime.spawn({ argv, cwd, env, stdin: `${JSON.stringify(payload)}\n`, ...limits }));
}
