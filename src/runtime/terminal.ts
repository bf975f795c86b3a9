import process from "node:process";

/** The streams through which a command line talks to its user. */
export interface Terminal {
  /** Writes a line to standard output. */
  print(text: string): void;
  /** Writes a line to standard error. */
  printError(text: string): void;
  /** Whether standard output is a terminal, and no pipe or file. */
  showsOnScreen(): boolean;
  /** All of standard input, or `undefined` when that is a keyboard. */
  piped(): Promise<string | undefined>;
  /** Gives the line that the user types, or `undefined` when there is no keyboard to ask. */
  ask(question: string): Promise<string | undefined>;
  /** From now on, a request to end the process aborts this signal instead. */
  interruption(): AbortSignal;
}

/** The terminal port on this process's standard streams. */
export function systemTerminal(): Terminal {
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  return {
    print: (text) => void process.stdout.write(`${text}\n`),
    printError: (text) => void process.stderr.write(`${text}\n`),
    showsOnScreen: () => !!process.stdout.isTTY,
    piped: async () => process.stdin.isTTY ? undefined : (await import("node:stream/consumers")).text(process.stdin),
    async ask(question) {
      if (!process.stdin.isTTY) return undefined;
      const lines = (await import("node:readline")).createInterface({ input: process.stdin, output: process.stderr });
      return new Promise<string>((resolve) => lines.on("close", () => resolve("")).question(question, resolve))
        .finally(() => lines.close());
    },
    interruption() {
      const controller = new AbortController();
      for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => controller.abort());
      return controller.signal;
    },
  };
}
