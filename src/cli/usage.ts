import type { CliCommand } from "./context.ts";

/** How a command is called. */
export interface CommandUsage {
  summary: string;
  /** The arguments that are no flags, where it takes any. */
  words?: string;
  /** Each flag's meaning, and the name of its value where it has one. */
  flags: Record<string, { about: string; value?: string; short?: string }>;
  details: string;
  examples: string[];
  /** A command loads only its own code. */
  load(): Promise<CliCommand>;
}

const WHICH_OPENCODE = { about: "Judge for this OpenCode, without asking the installed one", value: "1|2" };

/** Every command, in the order of the help. */
export const COMMANDS: Readonly<Record<string, CommandUsage>> = {
  install: {
    summary: "Register the bridge with OpenCode",
    flags: {
      project: { about: "For this repository only, as files that you can commit" },
      companion: { about: "Register the MCP server with Claude Code instead" },
    },
    details: "Copies the bridge to a lasting place, and adds it to OpenCode's config. Run it again to update the copy.",
    examples: ["install", "install --project", "install --companion"],
    load: async () => (await import("./commands/install.ts")).install,
  },
  uninstall: {
    summary: "Undo install",
    flags: {
      project: { about: "Undo install --project" },
      companion: { about: "Undo install --companion" },
    },
    details: "Removes the bridge's entry, and its copy once nothing else uses that. Your records of trust stay.",
    examples: ["uninstall", "uninstall --project"],
    load: async () => (await import("./commands/uninstall.ts")).uninstall,
  },
  doctor: {
    summary: "Say what of your Claude Code setup works in OpenCode, and why the rest does not",
    flags: {
      all: { about: "List every item, however many" },
      json: { about: "Print the whole report as JSON" },
      opencode: WHICH_OPENCODE,
    },
    details: "Runs none of your hooks or servers. Exits with 1 when something configured will not work.",
    examples: ["doctor", "doctor --json --opencode 2"],
    load: async () => (await import("./commands/doctor.ts")).doctor,
  },
  trust: {
    summary: "Show what this repository would run, and allow it",
    flags: {
      yes: { about: "Do not ask", short: "y" },
      revoke: { about: "Take the trust back" },
    },
    details: "Until then, a repository's hooks, MCP servers and allow rules wait. Claude Code's own trust counts too.",
    examples: ["trust", "trust --revoke"],
    load: async () => (await import("./commands/trust.ts")).trust,
  },
  try: {
    summary: "Put a tool call or an event to your rules and hooks",
    words: "[Event] [Tool] [argument]",
    flags: { opencode: WHICH_OPENCODE },
    details:
      "Runs the hooks for real, but never the tool. An event takes more of its payload as JSON on standard input.\n" +
      "Exits with 1 when the call is refused, or a hook blocks, fails or waits for trust.",
    examples: [
      'try Bash "git push"',
      `try Write '{"file_path": ".env", "content": ""}'`,
      "try PostToolUse Edit src/main.ts",
      "try SessionStart resume",
      "try Stop < payload.json",
    ],
    load: async () => (await import("./commands/try.ts")).tryOut,
  },
  convert: {
    summary: "Write this repository's hooks as an OpenCode plugin that needs no install",
    flags: { force: { about: "Overwrite files that were edited since" } },
    details: "Writes into .opencode/. Commit that, and the hooks work for everyone who clones.",
    examples: ["convert"],
    load: async () => (await import("./commands/convert.ts")).convert,
  },
  mcp: {
    summary: "Serve the tools through which Claude Code consults OpenCode's models",
    flags: {},
    details: "Speaks MCP on standard input and output. Claude Code starts it once it is registered.",
    examples: ["install --companion"],
    load: async () => (await import("./commands/mcp.ts")).mcp,
  },
};

function table(rows: string[][]): string {
  const width = Math.max(...rows.map(([first]) => first!.length));
  return rows.map(([first, second]) => `  ${first!.padEnd(width)}  ${second}`).join("\n");
}

const examplesText = (examples: string[]) =>
  `Examples:\n${examples.map((each) => `  claude-bridge ${each}`).join("\n")}`;

/** The help of the whole program. */
export function overview(): string {
  return [
    "Makes a Claude Code setup work in OpenCode 1 and 2, unedited.",
    "Usage: claude-bridge <command> [flags]\n       claude-bridge [command] --help\n       claude-bridge --version",
    `Commands, which work on the current folder:\n${
      table(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))
    }`,
    examplesText(["install", "doctor", 'try Bash "git push"']),
    "Exit codes: 0 for success, 1 for findings or failure, 2 for wrong usage.",
  ].join("\n\n");
}

/** The help of one command. */
export function helpOf(name: string, { summary, words, flags, details, examples }: CommandUsage): string {
  const rows = Object.entries(flags).map(([flag, { about, value, short }]) => [
    `${short ? `-${short}, ` : ""}--${flag}${value ? ` ${value}` : ""}`,
    about,
  ]);
  return [
    `Usage: claude-bridge ${name}${rows.length ? " [flags]" : ""}${words ? ` ${words}` : ""}`,
    `${summary}.\n${details}`,
    ...rows.length ? [`Flags:\n${table(rows)}`] : [],
    examplesText(examples),
  ].join("\n\n");
}
