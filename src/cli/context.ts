import type { Style } from "../report/mod.ts";
import type { Runtime, Terminal } from "../runtime/mod.ts";

/** What the command line needs from the outside world. */
export interface Surroundings {
  runtime: Runtime;
  terminal: Terminal;
  /** The current folder. */
  directory: string;
  /** The folder of this package: a build, or a checkout. */
  packageFolder(): string;
}

/** What a command is given. */
export interface Invocation extends Surroundings {
  flags: Record<string, string | boolean | undefined>;
  /** The arguments that are no flags. */
  words: string[];
  style: Style;
}

/** 0 is success, 1 is findings or failure, and 2 is wrong usage. */
export type ExitCode = 0 | 1 | 2;

/** A command. The message of whatever it throws is shown to the user, so it names the remedy. */
export type CliCommand = (context: Invocation) => Promise<ExitCode>;

/** The arguments make no sense. */
export class UsageError extends Error {}
