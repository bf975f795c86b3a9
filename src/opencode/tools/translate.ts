import { resolve } from "node:path";
import { withholds } from "../../bridge/guards/grants.ts";
import type { ToolCall, ToolUse } from "../../bridge/host.ts";
import { claudeAgentName, hostAgentName } from "../../catalogue/catalogue.ts";
import type { Bridge, Session } from "../../bridge/state.ts";
import { readSmallText } from "../../runtime/small_text.ts";
import { callsOfPatch } from "./patch.ts";
import { inToolId, inVersion, PATCH_TOOL, SCRIPT_TOOL, type ToolRow, TOOLS } from "./table.ts";

/** A tool's input. */
export type Input = Record<string, unknown>;

/** What translating needs to know. */
export interface Translator {
  bridge: Bridge;
  /** The names of all of OpenCode's MCP servers. */
  servers: string[];
}

const rowOf = (id: string, version: 1 | 2) => TOOLS.find((row) => inVersion(row.id, version) === id);

/** The row of a tool that a model has called by Claude's name. */
export const rowNamed = (name: string): ToolRow | undefined =>
  TOOLS.find((row) => row.name === (name === "Task" ? "Agent" : name));

/** Claude's name for a tool. One without a counterpart keeps its id. */
function claudeToolName({ bridge, servers }: Translator, id: string): string {
  const row = rowOf(id, bridge.host.version);
  if (row) return row.name;
  const server =
    servers.map(inToolId).filter((name) => id.startsWith(`${name}_`)).sort((a, b) => b.length - a.length)[0];
  return server ? `mcp__${server}__${id.slice(server.length + 1)}` : id;
}

/** OpenCode's id for an MCP tool. */
export const mcpToolId = (name: string): string => name.replace(/^mcp__(.+?)__/, "$1_");

/** Whether a tool is kept off a session's list. */
export function withholdsTool(translator: Translator, session: Session, id: string): boolean {
  const { bridge } = translator;
  const withheld = (name: string) => withholds(bridge, session, name);
  if (id === inVersion(PATCH_TOOL, bridge.host.version)) return withheld("Edit") && withheld("Write");
  if (id !== SCRIPT_TOOL) return id !== "invalid" && withheld(claudeToolName(translator, id));
  return bridge.catalogue.agents.get(session.agent)?.tools?.some((tool) => /^(mcp__|\*$)/.test(tool)) === false;
}

function toClaudeInput({ catalogue, setup, host }: Bridge, { name, fields }: ToolRow, given: Input): Input {
  const input = { ...given };
  for (const [field, names] of Object.entries(fields)) {
    const own = inVersion(names, host.version);
    if (own === field || !(own in given)) continue;
    input[field] = given[own];
    delete input[own];
  }
  const { project, home } = setup.places;
  // OpenCode 2 expands `~` in a path, and OpenCode 1 takes it for a folder's name.
  const absolute = (path: string) =>
    resolve(project, host.version === 2 ? path.replace(/^~(?=$|[\\/])/, () => home) : path);
  for (const field of ["file_path", "path", "workdir"]) {
    if (typeof input[field] === "string") input[field] = absolute(input[field]);
  }
  if (name === "Edit") input.replace_all ??= false;
  if (name === "Agent") input.subagent_type = claudeAgentName(catalogue, String(input.subagent_type ?? "general"));
  if (name === "Skill") {
    const skill = String(input.skill).replace(/^\//, "");
    input.skill = catalogue.skills.get(skill)?.aliases.includes(skill) ? catalogue.skills.get(skill)!.name : skill;
  }
  return input;
}

/** The calls, in Claude's vocabulary, that a use of one of OpenCode's tools stands for. */
export function toCalls(translator: Translator, id: string, given: Input): ToolCall[] {
  const { bridge } = translator;
  const { version } = bridge.host;
  if (id === SCRIPT_TOOL || id === "invalid") return [];
  if (id === inVersion(PATCH_TOOL, version)) {
    const locate = (path: string) => toClaudeInput(bridge, rowNamed("Read")!, { file_path: path }).file_path as string;
    return callsOfPatch(String(given.patchText), locate, (path) => readSmallText(bridge.runtime.fs, path) ?? "");
  }
  const row = rowOf(id, version);
  if (!row) return [{ tool: claudeToolName(translator, id), input: given, aliases: [id] }];
  const input = toClaudeInput(bridge, row, given);
  return [{ tool: row.name, input, cwd: input.workdir as string | undefined, aliases: [...row.id] }];
}

/** A use of one of OpenCode's tools, for the bridge. */
export function toUse(translator: Translator, id: string, tool: string, input: Input): ToolUse {
  return { id, calls: toCalls(translator, tool, input), rewritable: !PATCH_TOOL.includes(tool) };
}

/**
 * OpenCode's input for a call that is about to run, or nothing when the model's own will do. Besides a hook's
 * rewrite, this makes a call land that uses Claude's names for fields, agents or skills.
 */
export function toHostInput(
  { bridge }: Translator,
  id: string,
  given: Input,
  use: ToolUse,
  rewritten?: Input,
): Input | undefined {
  const { version } = bridge.host;
  const row = rowOf(id, version);
  if (!row) return rewritten;
  const fields = Object.entries(row.fields).map(([field, names]) => [field, inVersion(names, version)] as const);
  const usesClaudeNames = fields.some(([field, own]) => field !== own && field in given);
  if (!rewritten && !usesClaudeNames && row.name !== "Agent" && row.name !== "Skill") return undefined;

  const wanted = use.calls[0]!.input;
  // A rewrite is the whole input as Claude knows it, so only fields that Claude lacks are kept from the original.
  const input = { ...given, ...wanted };
  for (const [field, own] of fields) {
    delete input[field];
    delete input[own];
    if (wanted[field] === undefined) continue;
    input[own] = field === "subagent_type" ? hostAgentName(bridge.catalogue, String(wanted[field])) : wanted[field];
  }
  return input;
}
