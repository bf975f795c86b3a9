import { EVENTS } from "../claude/mod.ts";
import type { Handler, Hook } from "../setup/mod.ts";
import { ASYNC_LINE, readAnswer } from "./answer.ts";
import { savedIfLong } from "./files.ts";
import { runCommand } from "./handlers/command.ts";
import { runService } from "./handlers/service.ts";
import { retryingIfStarved, takePlace } from "./load_limit.ts";
import type { HandlerOutput, HookContext, HookRun, Payload } from "./types.ts";
import { silence } from "./verdict.ts";

/** Characters of context that the model gets in full. */
const CONTEXT_LIMIT = 10_000;
/** A reason may be a whole prompt, as in a Stop hook that repeats one. */
const REASON_LIMIT = 200_000;
/** Seconds. A timer cannot wait much longer. */
const LONGEST_TIMEOUT = 2_000_000;
const MODEL_TIMEOUTS: Partial<Record<Handler["type"], number>> = { prompt: 30, agent: 60 };

/** A hook's time limit, in milliseconds. */
function timeoutOf({ handler, timeout }: Hook, { hook_event_name: event }: Payload): number {
  const { timeout: usual = 600, longestTimeout = LONGEST_TIMEOUT } = EVENTS[event];
  return Math.round(Math.min(timeout ?? MODEL_TIMEOUTS[handler.type] ?? usual, longestTimeout) * 1000);
}

/**
 * Runs a hook's handler once there is room for it. Its time limit starts only then.
 *
 * @param onBackground Hears that the hook goes on in the background.
 */
async function runHandler(
  hook: Hook,
  payload: Payload,
  context: HookContext,
  onBackground: () => void,
): Promise<HandlerOutput> {
  const { handler } = hook;
  const timeout = timeoutOf(hook, payload);
  // These hold no process or socket of ours. An agent's calls fire hooks too, which must not wait for its place.
  if (handler.type !== "command" && handler.type !== "http") return runService(handler, payload, context, timeout);

  const isAsync = handler.type === "command" && (handler.async || handler.asyncRewake);
  if (isAsync) onBackground();
  const signal = isAsync ? context.backgroundSignal : context.signal;
  const isAtExit = EVENTS[payload.hook_event_name].outlives === "session";
  const free = await takePlace(isAtExit ? "exit" : isAsync ? "background" : "awaited", signal);
  try {
    if (handler.type === "http") return await retryingIfStarved(() => runService(handler, payload, context, timeout));
    let mayAnnounce = !isAsync;
    const onOutput = (text: string) => {
      if (mayAnnounce && ASYNC_LINE.test(text)) {
        free();
        onBackground();
      }
      mayAnnounce = false;
    };
    return await runCommand(hook, handler, payload, context, { timeout, signal, onOutput });
  } finally {
    free();
  }
}

/** The text with which an `asyncRewake` hook wakes the model, if it does. */
function wakeText({ handler }: Hook, { code, stdout, stderr }: HandlerOutput): string | undefined {
  if (handler.type !== "command" || !handler.asyncRewake || code !== 2) return undefined;
  return [handler.rewakeMessage, stderr.trim() || stdout.trim()].filter(Boolean).join("\n");
}

/** Settles when the hook ends, or as soon as it goes on in the background. */
function runHook(hook: Hook, payload: Payload, context: HookContext): Promise<HookRun> {
  const started = context.runtime.now();
  const elapsed = () => context.runtime.now() - started;
  return new Promise((resolve, reject) => {
    let background = false;
    runHandler(hook, payload, context, () => {
      background = true;
      resolve({ hook, verdict: silence(), background, ms: elapsed() });
    }).then((output) => {
      const { verdict, failure } = readAnswer(hook, payload.hook_event_name, output);
      verdict.context = verdict.context.map((text) => savedIfLong(text, CONTEXT_LIMIT, context));
      verdict.block &&= savedIfLong(verdict.block, REASON_LIMIT, context);
      const run = { hook, verdict, failure, ms: elapsed() };
      if (!background) return resolve(run);
      const wake = wakeText(hook, output);
      context.onLater?.({ ...run, background }, wake && savedIfLong(wake, CONTEXT_LIMIT, context));
    }).catch(reject);
  });
}

/** Runs hooks side by side, and gives their runs in the order in which they ended. */
export async function runHooks(hooks: readonly Hook[], payload: Payload, context: HookContext): Promise<HookRun[]> {
  const runs: HookRun[] = [];
  await Promise.all(hooks.map(async (hook) => {
    context.onStart?.(hook);
    runs.push(await runHook(hook, payload, context).finally(() => context.onEnd?.(hook)));
  }));
  return runs;
}
