import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { provide, which } from "./hosts.ts";
import { writeFile } from "./layout.ts";
import { execute } from "./process.ts";
import type { Stage } from "./stage.ts";

/** A host's terminal UI. Declare it with `await using`, which closes it. */
export interface Terminal extends AsyncDisposable {
  /** Types text, without pressing Enter. */
  type(text: string): Promise<void>;
  /** Types a prompt and sends it, and returns once the model has got a request. */
  send(prompt: string): Promise<void>;
  /** Presses a key by its name in tmux, such as `Enter`. */
  press(key: string): Promise<void>;
  /** Waits until the screen shows the text, and gives the screen. Throws, with the screen, if it never does. */
  waitFor(text: string, seconds?: number): Promise<string>;
  /** Waits until the screen no longer shows the text, likewise. */
  waitForGone(text: string, seconds?: number): Promise<string>;
  /** The screen as it is now, with its colours as escape codes. */
  coloured(): Promise<string>;
}

/** How to start a terminal UI. */
export interface TerminalOptions {
  /** Whether OpenCode 2 goes through its background service, as it does for users. The service ends with the UI. */
  service?: boolean;
  /** Further arguments, such as `--continue`. */
  args?: string[];
}

/** The program that provides the terminal, where this machine has it. */
export const TMUX: string | undefined = which("tmux");

/** Gives OpenCode 2's service a free port. On its usual one it would meet the service of this machine's user. */
async function choosePort({ dirs }: Stage): Promise<void> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  writeFile(join(dirs.home, ".config/opencode/service.json"), { hostname: "127.0.0.1", port });
}

/** Starts the stage's host in a terminal, on a tmux server of its own. */
export async function openTerminal(stage: Stage, { service, args = [] }: TerminalOptions = {}): Promise<Terminal> {
  // A server that has just been ended may still hold the name of its socket.
  const socket = join(stage.root, `tmux-${crypto.randomUUID().slice(0, 4)}`);
  async function tmux(...args: string[]): Promise<string> {
    const run = await execute([TMUX!, "-u", "-f", "/dev/null", "-S", socket, ...args], stage);
    if (run.code !== 0) throw new Error(`tmux ${args[0]} failed: ${run.stderr}`);
    return run.stdout;
  }
  async function waitUntil(isShown: boolean, text: string, seconds = 90): Promise<string> {
    for (const deadline = Date.now() + seconds * 1000;; await sleep(100)) {
      const screen = await tmux("capture-pane", "-p");
      if (screen.includes(text) === isShown) return screen;
      if (Date.now() > deadline) {
        throw new Error(`The terminal ${isShown ? "never" : "still"} showed "${text}":\n${screen}`);
      }
    }
  }

  const type = async (text: string) => void await tmux("send-keys", "-l", "--", text);
  async function send(prompt: string): Promise<void> {
    const { requests } = stage.model;
    const before = requests.length;
    await type(prompt);
    await waitUntil(true, prompt);
    // A UI that is still loading ignores Enter. A second one does no harm, since no dialog comes before a request.
    for (let tick = 0; requests.length === before; tick++, await sleep(100)) {
      if (tick === 900) throw new Error(`The prompt was never sent:\n${await tmux("capture-pane", "-p")}`);
      if (tick % 50 === 0) await tmux("send-keys", "Enter");
    }
  }

  const program = provide(stage.host);
  const hasService = stage.host === "opencode2" && service;
  if (hasService) await choosePort(stage);
  const host = [program, ...stage.host === "opencode2" && !service ? ["--standalone"] : [], ...args];
  // The pane outlives a host that crashes, so that its last words can be read.
  await tmux("set", "-g", "remain-on-exit", "on", ";", "new-session", "-d", "-x", "140", "-y", "45", "env", ...host);
  return {
    type,
    send,
    press: async (key) => void await tmux("send-keys", key),
    waitFor: (text, seconds) => waitUntil(true, text, seconds),
    waitForGone: (text, seconds) => waitUntil(false, text, seconds),
    coloured: () => tmux("capture-pane", "-p", "-e"),
    async [Symbol.asyncDispose]() {
      await tmux("kill-server");
      if (hasService) await execute([program, "service", "stop"], stage);
    },
  };
}
