import { matchesWildcard, slipFor } from "../text/start.ts";

/** One of Claude Code's built-in tools. */
export interface ToolRow {
  /** The fields of its input. A rule such as `Tool(field:value)` can name only these. */
  fields: readonly string[];
  /** The field that says what a call is about, as a command, a path or an address does. */
  subject?: string;
  /** What the text in a rule's parentheses is matched as. Without it, only `field:value` can stand there. */
  specifier?: "command" | "path" | "domain" | "name";
  /** What it does to a file or folder, by the name of the rules that govern that, and the field that has the path. */
  file?: { access: "Read" | "Edit"; field: string };
  /** Set when its command is not written for a POSIX shell. */
  shell?: "other";
  /** Whether a call needs approval in `default` mode although it runs no command and names no file. */
  needsApproval?: boolean;
  /** Whether Claude Code runs it beside its neighbours in one reply. Any other call waits for its turn. */
  concurrent?: boolean;
  /** A name that it had, and that matchers, rules and tool lists may still use. */
  formerName?: string;
  /** Whether Claude Code no longer has it, although setups still name it. */
  retired?: boolean;
  /** Names that people write for it, and that Claude Code does not know. */
  misnomers?: readonly string[];
  /** The fields that scripts count on, which `try` fills in when the user gives none. */
  usualInput?: Record<string, unknown>;
}

const row = (fields: string, traits?: Omit<ToolRow, "fields">): ToolRow => ({
  fields: fields ? fields.split(" ") : [],
  ...traits,
});
const onFile = (access: "Read" | "Edit", field: string): Omit<ToolRow, "fields"> => ({
  subject: field,
  specifier: "path",
  file: { access, field },
  concurrent: access === "Read",
});
const onCommand = { subject: "command", specifier: "command" } as const;

const ROWS = {
  Bash: row("command description timeout run_in_background dangerouslyDisableSandbox", {
    ...onCommand,
    misnomers: ["shell", "terminal"],
  }),
  Read: row("file_path offset limit pages", onFile("Read", "file_path")),
  Write: row("file_path content", { ...onFile("Edit", "file_path"), usualInput: { content: "" } }),
  Edit: row("file_path old_string new_string replace_all", {
    ...onFile("Edit", "file_path"),
    usualInput: { old_string: "", new_string: "", replace_all: false },
  }),
  Glob: row("pattern path", { ...onFile("Read", "path"), subject: "pattern" }),
  Grep: row("pattern path glob type output_mode context head_limit offset multiline", {
    ...onFile("Read", "path"),
    subject: "pattern",
  }),
  Agent: row("description prompt subagent_type model effort isolation run_in_background", {
    subject: "subagent_type",
    specifier: "name",
    concurrent: true,
    formerName: "Task",
  }),
  Skill: row("skill args", { subject: "skill", specifier: "name" }),
  TodoWrite: row("todos"),
  AskUserQuestion: row("questions", { concurrent: true }),
  WebFetch: row("url prompt", { subject: "url", specifier: "domain", needsApproval: true, concurrent: true }),
  WebSearch: row("query allowed_domains blocked_domains", { subject: "query", needsApproval: true, concurrent: true }),
  LSP: row("operation filePath line character", { file: { access: "Read", field: "filePath" }, concurrent: true }),
  ListMcpResourcesTool: row("server", { concurrent: true }),
  ReadMcpResourceTool: row("server uri", { concurrent: true }),
  NotebookEdit: row("notebook_path new_source cell_id cell_type edit_mode", onFile("Edit", "notebook_path")),
  PowerShell: row("command description timeout run_in_background", { ...onCommand, shell: "other" }),
  Monitor: row("description timeout_ms command ws", onCommand),
  EnterPlanMode: row(""),
  ExitPlanMode: row("plan planFilePath"),
  EnterWorktree: row("name path"),
  ExitWorktree: row("action discard_changes"),
  TaskCreate: row("subject description activeForm metadata"),
  TaskUpdate: row("taskId status subject description activeForm owner metadata addBlocks addBlockedBy"),
  TaskList: row("", { concurrent: true }),
  TaskGet: row("taskId", { concurrent: true }),
  TaskStop: row("task_id"),
  SendMessage: row("to message summary"),
  ListAgents: row("", { concurrent: true }),
  WaitForMcpServers: row("servers", { concurrent: true }),
  ToolSearch: row("query max_results", { concurrent: true }),
  Workflow: row("name script scriptPath args resumeFromRunId"),
  ReportFindings: row("findings"),
  CronCreate: row("cron prompt recurring durable"),
  CronList: row("", { concurrent: true }),
  CronDelete: row("id"),
  ScheduleWakeup: row("delaySeconds prompt reason stop"),
  TeamCreate: row("team_name"),
  TeamDelete: row(""),

  MultiEdit: row("file_path edits", { ...onFile("Edit", "file_path"), retired: true }),
  NotebookRead: row("notebook_path", { retired: true }),
  LS: row("path", { retired: true }),
  TodoRead: row("", { retired: true }),
  SlashCommand: row("command", { specifier: "name", retired: true }),
  BashOutput: row("bash_id", { retired: true }),
  TaskOutput: row("task_id", { retired: true }),
  KillShell: row("shell_id", { retired: true }),
  KillBash: row("shell_id", { retired: true }),
};

/** The name of one of Claude Code's built-in tools. */
export type ToolName = keyof typeof ROWS;

/** Every built-in tool of Claude Code, whether or not a host has it. */
export const TOOLS: ReadonlyMap<string, ToolRow> = new Map(Object.entries(ROWS));

const RENAMED = new Map([...TOOLS].flatMap(([name, { formerName }]) => formerName ? [[formerName, name]] : []));

/** The name that a tool has today: `Agent` for `Task`, and any other name as it is. */
export const currentToolName = (name: string): string => RENAMED.get(name) ?? name;

/** Claude Code's spelling of a tool name that was written in another letter case. */
export function respelledTool(name: string): string | undefined {
  if (TOOLS.has(currentToolName(name))) return undefined;
  return [...TOOLS.keys(), ...RENAMED.keys()].find((tool) => tool.toLowerCase() === name.toLowerCase());
}

/** The built-in tool that an unknown name looks like a mistake for. */
export function intendedTool(name: string): string | undefined {
  // The tools of a host's plugins can have any name in lower case.
  if (TOOLS.has(currentToolName(name)) || !/^[A-Z]/.test(name)) return respelledTool(name);
  return respelledTool(name) ?? misnamedTool(name) ?? slipFor(name, TOOLS.keys());
}

/** The tool that people mean by a name such as `shell`. */
export function misnamedTool(name: string): string | undefined {
  return [...TOOLS].find(([, { misnomers }]) => misnomers?.includes(name.toLowerCase()))?.[0];
}

/** A server's or a tool's name as it stands in an MCP tool's name, in Claude Code and in OpenCode alike. */
export const mcpSpelling = (name: string): string => name.replace(/[^\w-]/g, "_");

/** Claude's name for a server's tool. */
export const mcpToolName = (server: string, tool: string): string => mcpSpelling(`mcp__${server}__${tool}`);

/** The server of an MCP tool, by Claude's name of the tool. */
export const serverOf = (tool: string): string | undefined => /^mcp__(.+?)__/.exec(tool)?.[1];

/** Whether a name such as `Bash`, `mcp__server`, `mcp__server__*` or `*` covers a tool. Case matters. */
export function namesTool(pattern: string, tool: string): boolean {
  const isServer = pattern.startsWith("mcp__") && !pattern.includes("__", "mcp__".length);
  return matchesWildcard(pattern, tool) || (isServer && matchesWildcard(`${pattern}__*`, tool));
}

/** The agent that an Agent call or a forked skill gets when it names none. */
export const DEFAULT_AGENT = "general-purpose";

/** Claude Code's built-in agents, each with the one of OpenCode's that stands in for it. */
export const CLAUDE_AGENTS: ReadonlyMap<string, string> = new Map([
  [DEFAULT_AGENT, "general"],
  ["Explore", "explore"],
  ["Plan", "explore"],
]);
