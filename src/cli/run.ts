import { parseArgs } from "node:util";
import manifest from "../../deno.json" with { type: "json" };
import type { Style } from "../report/mod.ts";
import { type ExitCode, type Invocation, type Surroundings, UsageError } from "./context.ts";
import { COMMANDS, type CommandUsage, helpOf, overview } from "./usage.ts";

const CODES = { bold: 1, red: 31, green: 32, yellow: 33, gray: 90 };

function styleOf({ runtime: { env }, terminal }: Surroundings): Style {
  const coloured = !env.NO_COLOR && env.TERM !== "dumb" && terminal.showsOnScreen();
  return (colour, text) => coloured ? `\x1b[${CODES[colour]}m${text}\x1b[0m` : text;
}

function readArguments(args: string[], usage: CommandUsage): Pick<Invocation, "flags" | "words"> {
  const options = Object.fromEntries(
    Object.entries(usage.flags).map(([name, { value, short }]) => [
      name,
      { type: value ? "string" as const : "boolean" as const, ...short && { short } },
    ]),
  );
  try {
    const { values, positionals } = parseArgs({
      args,
      options: { ...options, help: { type: "boolean", short: "h" } },
      allowPositionals: !!usage.words,
    });
    return { flags: values, words: positionals };
  } catch (error) {
    throw new UsageError(`${(error as Error).message.split(/\.\s/)[0]}.`);
  }
}

async function dispatch(surroundings: Surroundings, name: string, args: string[]): Promise<ExitCode> {
  const answer = (text: string) => (surroundings.terminal.print(text), 0 as const);
  if (name === "--version" || name === "-v") return answer(manifest.version);
  if (/^(--help|-h|help)$/.test(name)) return args[0] ? dispatch(surroundings, args[0], ["-h"]) : answer(overview());
  if (!Object.hasOwn(COMMANDS, name)) {
    throw new UsageError(`There is no command "${name}". The commands are ${Object.keys(COMMANDS).join(", ")}.`);
  }
  const usage = COMMANDS[name]!;
  const given = readArguments(args, usage);
  if (given.flags.help) return answer(helpOf(name, usage));
  return (await usage.load())({ ...surroundings, ...given, style: styleOf(surroundings) });
}

/** Runs the command that the process's arguments name. It never throws. */
export async function run(surroundings: Surroundings): Promise<ExitCode> {
  const { runtime: { args: [name, ...args] }, terminal } = surroundings;
  if (name === undefined) {
    terminal.printError(overview());
    return 2;
  }
  try {
    return await dispatch(surroundings, name, args);
  } catch (error) {
    const { message, syscall } = error as Error & { syscall?: string };
    const remedy = error instanceof UsageError
      ? `\nSee claude-bridge ${Object.hasOwn(COMMANDS, name) ? `${name} ` : ""}--help.`
      : syscall
      ? "\nCheck that path and its permissions, and run the command again."
      : "";
    terminal.printError(`claude-bridge: ${message}${remedy}`);
    return error instanceof UsageError ? 2 : 1;
  }
}
