import { EVENTS } from "../../claude/mod.ts";
import { type Command, type Outcome, shellCommand } from "../../runtime/mod.ts";
import { fillVariables, type Handler, type Hook, pluginVariables } from "../../setup/mod.ts";
import { readAnswer } from "../answer.ts";
import { hookEnv } from "../environment.ts";
import { createEnvFile, tryWriting } from "../files.ts";
import { OUT_OF_RESOURCES, retryingIfStarved } from "../load_limit.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";
import { workingFolder } from "../working_folder.ts";

type CommandHandler = Extract<Handler, { type: "command" }>;

/** What dash, bash, zsh and BusyBox print when they cannot start a command. The exit code may still be 0 or 2. */
const SHELL_OUT_OF_RESOURCES =
  /: (Cannot fork$|Pipe call failed$|v?fork: (?!retry)|fork failed: |can't fork|pipe error: )/m;
const ENDINGS = { exited: "a signal ended it", timeout: "it timed out", aborted: "it was interrupted" };

/** The program and arguments of a command hook. A shell gets paths through the environment, never as code. */
export function hookArgv(
  { plugin }: Hook,
  { command, args, shell }: CommandHandler,
  { runtime, setup }: Pick<HookContext, "runtime" | "setup">,
): string[] {
  if (!args) return shellCommand(runtime, command, shell === "powershell" ? shell : "sh");
  const paths = { CLAUDE_PROJECT_DIR: setup.places.project, ...plugin && pluginVariables(plugin) };
  return [command, ...args].map((word) => fillVariables(word, paths));
}

function outputOf({ ending, code, stdout, stderr, lingered, truncated }: Outcome, isGuard: boolean): HandlerOutput {
  if (ending === "timeout" || ending === "aborted") return { stdout: "", stderr: ENDINGS[ending] };
  // Any other hook that fails with these words is more likely to be quoting a compiler or a test.
  const hasCrashed = ending === "failed" || isGuard && code !== 0 && code !== 2;
  const starved = !stdout.trimStart().startsWith("{") &&
    (SHELL_OUT_OF_RESOURCES.test(stderr) || hasCrashed && OUT_OF_RESOURCES.test(stderr));
  if (ending === "exited" && code !== null) return { code, stdout, stderr, lingered, truncated, starved };
  return { stdout: "", stderr: ending === "failed" ? `it could not start: ${stderr}` : ENDINGS[ending], starved };
}

/** Runs a `command` handler. */
export async function runCommand(
  hook: Hook,
  handler: CommandHandler,
  payload: Payload,
  context: HookContext,
  limits: Pick<Command, "timeout" | "signal" | "onOutput">,
): Promise<HandlerOutput> {
  const { runtime, setup: { places: { project } } } = context;
  const { gate, envFile: getsEnvFile } = EVENTS[payload.hook_event_name];
  const { plugin } = hook;
  if (plugin) tryWriting(runtime, () => runtime.fs.makeFolder(plugin.data));
  const run = { session: String(payload.session_id), envFile: getsEnvFile ? createEnvFile(context) : undefined };
  const command = { argv: hookArgv(hook, handler, context), stdin: `${JSON.stringify(payload)}\n`, ...limits };
  const isGuard = !!gate && !handler.async && !handler.asyncRewake;

  let hasStarted = false;
  // Only a guard is worth the side effects of running twice.
  const mayRepeat = () => isGuard || !hasStarted;
  const runIn = (cwd: string) =>
    retryingIfStarved(async () => {
      const outcome = await runtime.spawn({ ...command, cwd, env: hookEnv(hook, context, { ...run, cwd }) });
      hasStarted = outcome.ending !== "failed";
      return outputOf(outcome, isGuard);
    }, mayRepeat);

  const { cwd, differsFromProject } = workingFolder([handler.command, ...handler.args ?? []], payload.cwd, context);
  const output = await runIn(cwd);
  if (cwd === project || output.starved) return output;
  if (!hasStarted) return await runIn(project);

  // A guard that lets the call by may have missed files that only the project has, so it can object there too.
  const objects = (given: HandlerOutput) => {
    const { block, permission } = readAnswer(hook, payload.hook_event_name, given).verdict;
    return block !== undefined || permission === "ask";
  };
  const mayHaveMissed = output.code === 0 ? differsFromProject : output.code !== undefined;
  if (!isGuard || !mayHaveMissed || objects(output)) return output;
  const second = await runIn(project);
  return objects(second) ? second : output;
}
