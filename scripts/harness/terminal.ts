import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { provide, which } from "./hosts.ts";
import { execute } from "./process.ts";
import type { Stage } from "./stage.ts";

/** A host's terminal UI. Declare it with `await using`, which closes it. */
export interface Terminal extends AsyncDisposable {
  /** Types text, without pressing Enter. */
  type(text: string): Promise<void>;
  /** Presses a key by its name in tmux, such as `Enter`. */
  press(key: string): Promise<void>;
  /** Waits until the screen shows the text, and gives the screen. Throws, with the screen, if it never does. */
  waitFor(text: string, seconds?: number): Promise<string>;
}

/** The program that provides the terminal, where this machine has it. */
export const TMUX: string | undefined = which("tmux");

/** Starts the stage's host in a terminal, on a tmux server of its own. */
export async function openTerminal(stage: Stage): Promise<Terminal> {
  async function tmux(...args: string[]): Promise<string> {
    const run = await execute([TMUX!, "-u", "-f", "/dev/null", "-S", join(stage.root, "tmux"), ...args], stage);
    if (run.code !== 0) throw new Error(`tmux ${args[0]} failed: ${run.stderr}`);
    return run.stdout;
  }
  const host = [provide(stage.host), ...(stage.host === "opencode2" ? ["--standalone"] : [])];
  // The pane outlives a host that crashes, so that its last words can be read.
  await tmux("set", "-g", "remain-on-exit", "on", ";", "new-session", "-d", "-x", "140", "-y", "45", "env", ...host);
  return {
    type: async (text) => void await tmux("send-keys", "-l", "--", text),
    press: async (key) => void await tmux("send-keys", key),
    async waitFor(text, seconds = 90) {
      for (const deadline = Date.now() + seconds * 1000;; await sleep(200)) {
        const screen = await tmux("capture-pane", "-p");
        if (screen.includes(text)) return screen;
        if (Date.now() > deadline) throw new Error(`The terminal never showed "${text}":\n${screen}`);
      }
    },
    [Symbol.asyncDispose]: async () => void await tmux("kill-server"),
  };
}
