import { PROVIDED_TOOLS } from "../bridge/start.ts";
import { currentToolName, type Profile, type ToolName } from "../claude/mod.ts";

/** One of Claude's tools as one OpenCode has it. */
export interface OpenCodeTool {
  /** Claude's name. */
  name: ToolName;
  id: string;
  /** Its name in OpenCode's permission rules. */
  action: string;
  /** OpenCode's names for Claude's input fields. Other fields pass through as they are. */
  fields: Record<string, string>;
}

/** Where one OpenCode finds its config, and how it reads it. */
export interface ConfigLayout {
  /** The keys that list plugins. */
  pluginKeys: readonly string[];
  /** Whether the plugin lists of the files in one user folder add up. If not, only the last list counts. */
  mergesPluginLists: boolean;
  /** Whether a plugin entry may name a file, and not only a folder or a package. */
  loadsPluginFiles: boolean;
  /** Whether it loads a plugin's terminal part without an entry in the terminal UI's own config. */
  findsTerminalParts: boolean;
  /** Whether it also reads `config.json` in the usual user folder. */
  readsConfigJson: boolean;
  /** Whether `OPENCODE_CONFIG_DIR` adds to the usual user folder. If not, it replaces it. */
  addsConfigDir: boolean;
  /** Whether it reads `~/.opencode` wherever it starts. */
  readsHomeFolder: boolean;
  /** Whether its search upwards from the start folder goes on past the repository's root. */
  readsAboveRepository: boolean;
  /** What names an agent, a command or a skill that is defined in a Markdown file. */
  namesFrom: "front matter" | "path";
  /** Whether a skill in `.agents/skills`, the folder that many tools share, beats Claude's skill of that name. */
  prefersSharedSkills: boolean;
}

/** What one major version of OpenCode has. */
export interface OpenCodeProfile extends Profile {
  major: 1 | 2;
  /** The oldest release in which every guard was seen to hold. */
  oldest: string;
  /** Its counterparts of Claude's tools. */
  tools: readonly OpenCodeTool[];
  /** The tool that GPT models get in place of `edit` and `write`. */
  patchTool: string;
  /** Whether its tools take `~` in a path for the home folder, rather than for a folder's name. */
  expandsHome: boolean;
  /** Whether it asks before a call leaves the project, when its config says nothing. */
  asksOutsideProject: boolean;
  /** Where the paths in its permission rules start. From the start folder, a path outside the repository is absolute. */
  rulePathsFrom: "repository" | "start folder";
  config: ConfigLayout;
  /** Whether its clients share one background service, whose environment hooks then get. */
  sharesService: boolean;
  /** The dialect that its server speaks, and the flags that `opencode serve` needs when a program starts it. */
  server: { dialect: "v1" | "v2"; flags: readonly string[] };
}

/** A name that is the same in both versions, or OpenCode 1's and OpenCode 2's. */
type Names = string | readonly [string, string];

const filePath: Names = ["filePath", "path"];

const TOOLS: { name: ToolName; id: Names; action?: string; fields?: Record<string, Names> }[] = [
  {
    name: "Bash",
    id: ["bash", "shell"],
    fields: { command: "command", timeout: "timeout", run_in_background: "background" },
  },
  { name: "Read", id: "read", fields: { file_path: filePath, offset: "offset", limit: "limit" } },
  { name: "Write", id: "write", action: "edit", fields: { file_path: filePath, content: "content" } },
  {
    name: "Edit",
    id: "edit",
    fields: { file_path: filePath, old_string: "oldString", new_string: "newString", replace_all: "replaceAll" },
  },
  { name: "Glob", id: "glob", fields: { pattern: "pattern", path: "path" } },
  { name: "Grep", id: "grep", fields: { pattern: "pattern", path: "path", glob: "include" } },
  {
    name: "Agent",
    id: ["task", "subagent"],
    fields: { prompt: "prompt", subagent_type: ["subagent_type", "agent"], run_in_background: "background" },
  },
  { name: "Skill", id: "skill", fields: { skill: ["name", "id"], args: "args" } },
  { name: "TodoWrite", id: "todowrite" },
  { name: "AskUserQuestion", id: "question" },
  { name: "WebFetch", id: "webfetch", fields: { url: "url" } },
  { name: "WebSearch", id: "websearch", fields: { query: "query" } },
  { name: "LSP", id: "lsp" },
  { name: "ListMcpResourcesTool", id: ["list_mcp_resources", "opencode_list_mcp_resources"] },
  { name: "ReadMcpResourceTool", id: ["read_mcp_resource", "opencode_read_mcp_resource"] },
];
const PATCH_TOOL = ["apply_patch", "patch"] as const;

/** Both versions' ids for one of Claude's tools, so that a matcher written for one works in the other. */
export const idsOfTool = (name: string): string[] => TOOLS.filter((row) => row.name === name).flatMap(({ id }) => id);

/** The same for the patch tool. */
export const PATCH_IDS: readonly string[] = PATCH_TOOL;

function toolsOf(
  column: 0 | 1,
  lacking?: ToolName,
): Pick<OpenCodeProfile, "tools" | "toolIds" | "toolAliases" | "patchTool"> {
  const own = (names: Names) => typeof names === "string" ? names : names[column];
  const tools = TOOLS.map(({ name, id, action, fields = {} }) => ({
    name,
    id: own(id),
    action: action ?? own(id),
    fields: Object.fromEntries(Object.entries(fields).map(([field, names]) => [field, own(names)])),
  }));
  const toolIds = new Map<string, string>();
  for (const { name, id } of tools) if (name !== lacking) toolIds.set(name, id);
  // A provided tool keeps Claude's name, unless OpenCode has a name for it.
  for (const { name } of PROVIDED_TOOLS) if (!toolIds.has(name)) toolIds.set(name, name);
  return {
    tools,
    toolIds,
    toolAliases: [...TOOLS.flatMap(({ id }) => id), ...PATCH_TOOL],
    patchTool: PATCH_TOOL[column],
  };
}

/** OpenCode 1. */
export const OPENCODE_1: OpenCodeProfile = {
  name: "OpenCode 1",
  major: 1,
  oldest: "1.18.20",
  ...toolsOf(0),
  optionalTools: { LSP: "OPENCODE_EXPERIMENTAL_LSP_TOOL=1", WebSearch: "OPENCODE_ENABLE_EXA=1" },
  events: {
    Stop: {
      level: "differs",
      note:
        "The terminal UI shows the session at rest while the hooks run, and a waiting API caller gets the first answer.",
      concerns: { blocking: true },
    },
    SessionEnd: {
      level: "differs",
      note: "Fires at exit and when a session is deleted, but not when OpenCode is ended by a signal.",
    },
  },
  takesNewItems: false,
  instructionFiles: ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"],
  runsLanguageServers: true,
  ignoredCommandFields: [],
  sharesService: false,
  expandsHome: false,
  asksOutsideProject: true,
  rulePathsFrom: "repository",
  config: {
    pluginKeys: ["plugin"],
    mergesPluginLists: false,
    loadsPluginFiles: true,
    findsTerminalParts: false,
    readsConfigJson: true,
    addsConfigDir: true,
    readsHomeFolder: true,
    readsAboveRepository: false,
    namesFrom: "front matter",
    prefersSharedSkills: false,
  },
  server: { dialect: "v1", flags: [] },
};

/** OpenCode 2. */
export const OPENCODE_2: OpenCodeProfile = {
  name: "OpenCode 2",
  major: 2,
  oldest: "2.2.5",
  ...toolsOf(1, "LSP"),
  optionalTools: {},
  events: {
    SessionEnd: {
      level: "differs",
      note: "Under the shared service a client's exit ends nothing: it fires on deletion or when the service stops.",
    },
  },
  takesNewItems: true,
  instructionFiles: ["AGENTS.md"],
  runsLanguageServers: false,
  ignoredCommandFields: ["handoffs", "argument-hint"],
  sharesService: true,
  expandsHome: true,
  asksOutsideProject: false,
  rulePathsFrom: "start folder",
  config: {
    pluginKeys: ["plugin", "plugins"],
    mergesPluginLists: true,
    loadsPluginFiles: false,
    findsTerminalParts: true,
    readsConfigJson: false,
    addsConfigDir: false,
    readsHomeFolder: false,
    readsAboveRepository: true,
    namesFrom: "path",
    prefersSharedSkills: true,
  },
  server: { dialect: "v2", flags: ["--stdio"] },
};

/** Every OpenCode that the bridge works in. */
export const PROFILES: readonly OpenCodeProfile[] = [OPENCODE_1, OPENCODE_2];

/** The profile for a major version. One that is newer than any known is taken for the newest. */
export const profileOf = (major: number): OpenCodeProfile => major < 2 ? OPENCODE_1 : OPENCODE_2;

/** OpenCode's id for a tool that is named as Claude Code would name it. Any other name stays as it is. */
export function idOfTool({ toolIds }: Profile, name: string): string {
  return toolIds.get(currentToolName(name)) ?? name.replace(/^mcp__(.+?)__/, "$1_");
}

/** The input of the skill tool, with the arguments that Claude's takes and OpenCode's does not. */
export function skillInput({ tools }: OpenCodeProfile): Record<string, unknown> {
  const nameField = tools.find(({ name }) => name === "Skill")!.fields.skill!;
  const properties = {
    [nameField]: { type: "string", description: "One of the available skills" },
    args: { type: "string", description: "Arguments for the skill, if it takes any" },
  };
  return { type: "object", properties, required: [nameField] };
}

/**
 * The most tools that the API behind a provider's package takes in one request. Any package that is not known is
 * taken to speak OpenAI's Chat Completions.
 */
export function toolLimitOf(providerPackage = ""): number {
  if (/[/:](anthropic(-compatible)?|amazon-bedrock|messages|openai|responses)$/.test(providerPackage)) return Infinity;
  return /[/:]google(-vertex)?$/.test(providerPackage) ? 512 : 128;
}

/** Why a release is too old for the bridge, if it is. A development build, numbered 0.0.0, is taken to be new. */
export function tooOld(version: string): string | undefined {
  const release = /^v?(?!0\.0\.0)(\d+)\.\d+\.\d+/.exec(version);
  if (!release) return undefined;
  const { oldest } = profileOf(Number(release[1]));
  if (release[0].replace("v", "").localeCompare(oldest, "en", { numeric: true }) >= 0) return undefined;
  return `OpenCode ${version} is too old: hooks and permission rules hold only from ${oldest} on.`;
}
