import { execFile } from "node:child_process";
import process from "node:process";
import { type Child, startChild } from "./child.ts";
import type { Command, Outcome } from "./ports.ts";
import { LONGEST_TIMER_MS } from "./timers.ts";

/** Bytes kept of each output stream. The rest is read and dropped, so the program never stalls. */
const OUTPUT_LIMIT = 8 * 1024 * 1024;
/** How long to wait for output that a left-behind child holds open. */
const LINGER_MS = 500;
/** How long a program gets between the request to end and being killed. */
const GRACE_MS = 1000;

const windows = process.platform === "win32";

function endGroup(pid: number, signal: "SIGTERM" | "SIGKILL"): void {
  try {
    if (!windows) process.kill(-pid, signal);
    else execFile("taskkill", ["/pid", `${pid}`, "/t", "/f"], () => {});
  } catch {
    // The group has already gone.
  }
}

/**
 * The programs to end when this process ends. Each has its own process group, so Ctrl+C does not reach it, and once we
 * are gone nobody enforces its time limit.
 */
const running = new Set<number>();
let watching = false;

function endWithUs(pid: number): void {
  running.add(pid);
  if (watching) return;
  watching = true;
  const endAll = () => running.forEach((each) => endGroup(each, "SIGTERM"));
  process.once("exit", endAll);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.prependOnceListener(name, () => {
      endAll();
      // Listening has replaced the signal's default effect, which is to end us.
      if (process.listenerCount(name) === 0) process.kill(process.pid, name);
    });
  }
}

async function collect(stream: Child["stdout"], hear: (text: string) => void, onDrop?: () => void): Promise<void> {
  const decoder = new TextDecoder();
  let kept = 0;
  for await (const bytes of stream) {
    if (kept < OUTPUT_LIMIT) hear(decoder.decode(bytes, { stream: true }));
    else onDrop?.();
    kept += bytes.length;
  }
}

function supervise(child: Child, { timeout, signal, onOutput }: Command): Promise<Outcome> {
  return new Promise((resolve) => {
    const { pid } = child;
    const outcome: Outcome = { ending: "exited", code: null, stdout: "", stderr: "", lingered: false };
    let timer: ReturnType<typeof setTimeout> | undefined;
    const finish = (changes?: Partial<Outcome>) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      resolve({ ...outcome, ...changes });
    };
    const end = (ending: Outcome["ending"]) => {
      endGroup(pid, "SIGTERM");
      setTimeout(() => endGroup(pid, "SIGKILL"), GRACE_MS).unref();
      finish({ ending });
    };
    const abort = () => end("aborted");

    endWithUs(pid);
    if (timeout !== undefined) timer = setTimeout(() => end("timeout"), Math.min(timeout, LONGEST_TIMER_MS));
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);
    const drained = Promise.allSettled([
      collect(child.stdout, (text) => {
        outcome.stdout += text;
        onOutput?.(text);
      }, () => outcome.truncated = true),
      collect(child.stderr, (text) => outcome.stderr += text),
    ]);
    child.exited.then((code) => {
      running.delete(pid);
      outcome.code = code;
      clearTimeout(timer);
      timer = setTimeout(() => finish({ lingered: true }), LINGER_MS);
      return drained;
    }).then(() => finish());
  });
}

/** The spawn port: starts a program, and keeps it within its limits. */
export async function spawn(command: Command): Promise<Outcome> {
  const never = (ending: Outcome["ending"], stderr = ""): Outcome => ({
    ending,
    code: null,
    stdout: "",
    stderr,
    lingered: false,
  });
  if (command.signal?.aborted) return never("aborted");
  try {
    return await supervise(await startChild(command), command);
  } catch (error) {
    return never("failed", (error as Error).message);
  }
}
