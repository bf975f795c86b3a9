import { join } from "node:path";
import { tolerating } from "../runtime/tolerating.ts";
import type { Hook } from "../setup/types.ts";
import { ASYNC_LINE, readReply } from "./answer.ts";
import { EVENTS } from "../claude/mod.ts";
import { runCommand } from "./handlers/command.ts";
import { runHttp } from "./handlers/http.ts";
import { runJudge } from "./handlers/judge.ts";
import { runMcpTool } from "./handlers/mcp_tool.ts";
import type { HandlerOutput, HookContext, HookRun, Payload } from "./types.ts";
import { silence } from "./verdict.ts";

/** Longer text is saved to a file, and the model gets a preview. */
const CONTEXT_LIMIT = 10_000;
const PREVIEW = 2048;
/** A reason may be a whole prompt, as in a Stop hook that repeats one. */
const REASON_LIMIT = 200_000;

function timeoutOf({ handler, timeout }: Hook, { hook_event_name: event }: Payload): number {
  const usual = handler.type === "prompt" ? 30 : handler.type === "agent" ? 60 : EVENTS[event].timeout ?? 600;
  return Math.round(Math.min(timeout ?? usual, event === "SessionEnd" ? 60 : 2_000_000) * 1000);
}

function fitted(text: string, { runtime, folder }: HookContext, limit = CONTEXT_LIMIT): string {
  if (text.length <= limit) return text;
  const file = join(folder, `output-${crypto.randomUUID()}.txt`);
  tolerating(runtime, () => runtime.fs.writeText(file, text));
  return `The hook's output is long (${text.length} characters) and is saved in ${file}. It begins:\n${
    text.slice(0, PREVIEW)
  }`;
}

/** Runs a handler that is not a process, and stops waiting at its time limit whatever it does. */
function runService(hook: Hook, payload: Payload, context: HookContext): Promise<HandlerOutput> {
  const { handler } = hook;
  const limit = new AbortController();
  const interrupt = () => limit.abort(new Error("it was interrupted"));
  const timer = setTimeout(() => limit.abort(new Error("it timed out")), timeoutOf(hook, payload));
  context.signal?.addEventListener("abort", interrupt);
  return new Promise<HandlerOutput>((resolve, reject) => {
    limit.signal.addEventListener("abort", () => reject(limit.signal.reason));
    if (handler.type === "http") runHttp(handler, payload, context, limit.signal).then(resolve, reject);
    else if (handler.type === "mcp_tool") runMcpTool(handler, payload, context, limit.signal).then(resolve, reject);
    else if (handler.type !== "command") runJudge(handler, payload, context, limit.signal).then(resolve, reject);
  }).catch((error: Error) => ({ stdout: "", stderr: error.message })).finally(() => {
    clearTimeout(timer);
    context.signal?.removeEventListener("abort", interrupt);
  });
}

function runHook(hook: Hook, payload: Payload, context: HookContext): Promise<HookRun> {
  const { handler } = hook;
  const started = context.runtime.now();
  const elapsed = () => context.runtime.now() - started;
  const finished = (reply: HandlerOutput): HookRun => {
    const { verdict, failure } = readReply(hook, payload.hook_event_name, reply);
    verdict.context = verdict.context.map((text) => fitted(text, context));
    verdict.block &&= fitted(verdict.block, context, REASON_LIMIT);
    return { hook, verdict, failure, ms: elapsed() };
  };
  if (handler.type !== "command") return runService(hook, payload, context).then(finished);

  return new Promise((resolve, reject) => {
    let background = false;
    const release = () => {
      background = true;
      resolve({ hook, verdict: silence(), background, ms: elapsed() });
    };
    if (handler.async || handler.asyncRewake) release();
    let first = true;
    const onOutput = (text: string) => {
      if (first && ASYNC_LINE.test(text)) release();
      first = false;
    };
    const signal = background ? context.backgroundSignal : context.signal;
    runCommand(hook, handler, payload, context, { timeout: timeoutOf(hook, payload), signal, onOutput })
      .then((reply) => {
        if (!background) return resolve(finished(reply));
        const wake = handler.asyncRewake && reply.code === 2
          ? fitted(
            [handler.rewakeMessage, reply.stderr.trim() || reply.stdout.trim()].filter(Boolean).join("\n"),
            context,
          )
          : undefined;
        context.onLater?.({ ...finished(reply), background }, wake);
      })
      .catch(reject);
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
