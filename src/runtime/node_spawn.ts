import { execFile, spawn } from "node:child_process";
import process from "node:process";
import type { Readable } from "node:stream";
import type { Command, Outcome } from "./ports.ts";

/** Characters kept of each output stream. The rest is read and dropped, so the program never stalls. */
const OUTPUT_LIMIT = 8 * 1024 * 1024;
/** How long to wait for output that a left-behind child holds open. */
const LINGER_MS = 500;
/** How long a program gets between the request to end and being killed. */
const GRACE_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const windows = process.platform === "win32";

function endGroup(pid: number, signal: "SIGTERM" | "SIGKILL"): void {
  try {
    if (!windows) process.kill(-pid, signal);
    else execFile("taskkill", ["/pid", `${pid}`, "/t", "/f"], () => {});
  } catch {
    // The group has already gone.
  }
}

/** Groups of their own get no signal from the terminal, and their time limits end with us, so we end them first. */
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

function collect(stream: Readable, listener?: (text: string) => void): { text: string } {
  const output = { text: "" };
  const decoder = new TextDecoder();
  stream.on("data", (bytes: Uint8Array) => {
    if (output.text.length >= OUTPUT_LIMIT) return;
    const text = decoder.decode(bytes, { stream: true });
    output.text += text;
    listener?.(text);
  });
  return output;
}

/** The spawn port on `node:child_process`. */
export function nodeSpawn({ argv, cwd, env, stdin, timeout, signal, onOutput }: Command): Promise<Outcome> {
  const never = (ending: Outcome["ending"], stderr = ""): Outcome => ({
    ending,
    code: null,
    stdout: "",
    stderr,
    lingered: false,
  });
  if (signal?.aborted) return Promise.resolve(never("aborted"));

  return new Promise<Outcome>((resolve, reject) => {
    const child = spawn(argv[0] ?? "", argv.slice(1), { cwd, env, detached: !windows, windowsHide: true });
    child.on("error", reject);
    const { pid } = child;
    if (pid === undefined) return;
    endWithUs(pid);

    // A program may exit without reading its input.
    child.stdin.on("error", () => {});
    if (stdin !== undefined) child.stdin.end(stdin);
    const stdout = collect(child.stdout, onOutput);
    const stderr = collect(child.stderr);

    let timer: ReturnType<typeof setTimeout> | undefined;
    const finish = (ending: Outcome["ending"], lingered = false) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      resolve({ ending, code: child.exitCode, stdout: stdout.text, stderr: stderr.text, lingered });
    };
    const end = (ending: Outcome["ending"]) => {
      endGroup(pid, "SIGTERM");
      setTimeout(() => endGroup(pid, "SIGKILL"), GRACE_MS).unref();
      finish(ending);
    };
    const abort = () => end("aborted");

    if (timeout !== undefined) timer = setTimeout(() => end("timeout"), Math.min(timeout, LONGEST_TIMER_MS));
    signal?.addEventListener("abort", abort);
    child.on("close", () => finish("exited"));
    child.on("exit", () => {
      running.delete(pid);
      clearTimeout(timer);
      timer = setTimeout(() => finish("exited", true), LINGER_MS);
    });
  }).catch((error: Error) => never("failed", error.message));
}
