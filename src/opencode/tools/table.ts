/** A name in OpenCode 1 and in OpenCode 2. */
type Both = readonly [string, string];

/** One of Claude Code's tools in OpenCode. */
export interface ToolRow {
  /** Claude's name. */
  name: string;
  /** The tool's id. */
  id: Both;
  /** Its name in OpenCode's permission rules, when that is not its id. */
  action?: string;
  /** The input field that those rules are tried on. */
  resource?: string;
  /** Claude's input fields, with OpenCode's names for them. Other fields pass through as they are. */
  fields: Record<string, string | Both>;
}

const filePath: Both = ["filePath", "path"];

/** Every built-in tool that has a counterpart. */
export const TOOLS: readonly ToolRow[] = [
  {
    name: "Bash",
    id: ["bash", "shell"],
    resource: "command",
    fields: { command: "command", timeout: "timeout", run_in_background: "background" },
  },
  {
    name: "Read",
    id: ["read", "read"],
    resource: "file_path",
    fields: { file_path: filePath, offset: "offset", limit: "limit" },
  },
  {
    name: "Write",
    id: ["write", "write"],
    action: "edit",
    resource: "file_path",
    fields: { file_path: filePath, content: "content" },
  },
  {
    name: "Edit",
    id: ["edit", "edit"],
    action: "edit",
    resource: "file_path",
    fields: { file_path: filePath, old_string: "oldString", new_string: "newString", replace_all: "replaceAll" },
  },
  { name: "Glob", id: ["glob", "glob"], resource: "pattern", fields: { pattern: "pattern", path: "path" } },
  {
    name: "Grep",
    id: ["grep", "grep"],
    resource: "pattern",
    fields: { pattern: "pattern", path: "path", glob: "include" },
  },
  {
    name: "Agent",
    id: ["task", "subagent"],
    resource: "subagent_type",
    fields: { prompt: "prompt", subagent_type: ["subagent_type", "agent"], run_in_background: "background" },
  },
  { name: "Skill", id: ["skill", "skill"], resource: "skill", fields: { skill: ["name", "id"], args: "args" } },
  { name: "TodoWrite", id: ["todowrite", "todowrite"], fields: {} },
  { name: "AskUserQuestion", id: ["question", "question"], fields: {} },
  { name: "WebFetch", id: ["webfetch", "webfetch"], resource: "url", fields: { url: "url" } },
  { name: "WebSearch", id: ["websearch", "websearch"], resource: "query", fields: { query: "query" } },
  { name: "LSP", id: ["lsp", "lsp"], fields: {} },
  { name: "ListMcpResourcesTool", id: ["list_mcp_resources", "opencode_list_mcp_resources"], fields: {} },
  { name: "ReadMcpResourceTool", id: ["read_mcp_resource", "opencode_read_mcp_resource"], fields: {} },
];

/** The tool that GPT models get in place of `edit` and `write`. */
export const PATCH_TOOL: Both = ["apply_patch", "patch"];
/** The tool that runs a script, whose inner calls are reported one by one. */
export const SCRIPT_TOOL = "execute";

/** A name in one OpenCode. */
export const inVersion = (name: string | Both, version: 1 | 2): string =>
  typeof name === "string" ? name : name[version - 1]!;

/** A server's name as it stands in its tools' ids. */
export const inToolId = (server: string): string => server.replace(/[^\w-]/g, "_");

/** The input of the skill tool, with the arguments that Claude's takes and OpenCode's does not. */
export function skillInput(nameField: string): Record<string, unknown> {
  const properties = {
    [nameField]: { type: "string", description: "One of the available skills" },
    args: { type: "string", description: "Arguments for the skill, if it takes any" },
  };
  return { type: "object", properties, required: [nameField] };
}
