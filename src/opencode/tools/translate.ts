import { parse, resolve } from "node:path";
import type { Bridge, HostTool, Recipient, ToolCall, ToolOffer, ToolPlan, ToolUse } from "../../bridge/mod.ts";
import { claudeAgentName, type Folder, hostAgentName } from "../../catalogue/mod.ts";
import { mcpSpelling, mcpToolName } from "../../claude/mod.ts";
import { readSmallText, type Runtime } from "../../runtime/mod.ts";
import { type Fields, isInside, isString, type Setup, stringsOf } from "../../setup/mod.ts";
import { idsOfTool, type OpenCodeProfile, type OpenCodeTool, PATCH_IDS } from "../profile.ts";
import { callsOfPatch } from "./patch.ts";

/** What translating needs to know. */
export interface Translator {
  profile: OpenCodeProfile;
  folder: Folder;
  /** The names of all of OpenCode's MCP servers. */
  servers: readonly string[];
  /** The server of each MCP tool by the tool's id, where OpenCode says. */
  serverOfTool?: Map<string, string>;
  /** The ids of the tools that have been offered under shorter names, by those. Histories hold the shorter ones. */
  fullIds?: Map<string, string>;
  /** Whether the shell tool's lines are ones that the rules can read. */
  shell: ToolCall["shell"];
}

/** One of OpenCode's tools that is no tool of Claude's. Any that has no row is judged by what its input names. */
interface OtherTool {
  /** The calls that it stands for. */
  calls?(translator: Translator, input: Fields): ToolCall[];
  /** The files that it reads and writes on the side. */
  implies?(input: Fields): [tool: "Read" | "Write", path: string][];
  /** Why the user must be asked about it. */
  caution?(setup: Setup): string | undefined;
}

/** The tool that runs a script, whose inner calls are reported one by one. */
export const SCRIPT_TOOL = "execute";
/** What OpenCode 1 calls in place of a tool that does not exist. */
export const INVALID_TOOL = "invalid";

/** What OpenCode 1 adds to a request for its own ends, whatever the agent's tools. */
const PLUMBING_TOOLS = [INVALID_TOOL, "StructuredOutput", "_noop"];

const patchTool: OtherTool = {
  calls: (translator, { patchText }) =>
    callsOfPatch(
      String(patchText),
      (path) => absolute(translator, path),
      (path) => readSmallText(translator.folder.runtime.fs, path) ?? "",
    ),
};

/** It uploads the files in `images`, and writes `path` with the extension of whichever format comes back. */
const generator = (...extensions: string[]): OtherTool => ({
  implies({ images, path }) {
    const stem = isString(path) && path.slice(0, path.length - parse(path).ext.length);
    return [
      ...stringsOf(images).map((image): ["Read", string] => ["Read", image]),
      ...stem ? extensions.map((extension): ["Write", string] => ["Write", stem + extension]) : [],
    ];
  },
});

const OTHER_TOOLS = new Map<string, OtherTool>([
  [SCRIPT_TOOL, { calls: () => [] }],
  [INVALID_TOOL, { calls: () => [] }],
  ...PATCH_IDS.map((id): [string, OtherTool] => [id, patchTool]),
  ["experimental_image_generate", generator(".png", ".jpg", ".jpeg", ".webp")],
  ["opencode_session_move", {
    // Another folder has a bridge of its own, which reads that folder's settings.
    caution: ({ hooks, permissions: { deny, ask }, places }) =>
      [...hooks, ...deny, ...ask].some(({ file }) => isInside(places.root, file))
        ? "This folder's hooks and permission rules will not follow the session."
        : undefined,
  }],
]);

const counterpartOf = ({ profile }: Translator, id: string) => profile.tools.find((tool) => tool.id === id);

function absolute({ profile, folder }: Translator, path: string): string {
  const { project, home } = folder.loaded.setup.places;
  return resolve(project, profile.expandsHome ? path.replace(/^~(?=$|[\\/])/, () => home) : path);
}

/** Each list of servers as they stand in ids, the longest first. Every request asks this of every tool. */
const spelled = new WeakMap<readonly string[], string[]>();

/** What an MCP tool's id may mean, the likeliest first. `a_b_c` may be a tool of server `a_b` or of server `a`. */
function mcpReadings({ servers, serverOfTool }: Translator, id: string): { server: string; name: string }[] {
  const exact = serverOfTool?.get(id);
  if (!spelled.has(servers)) spelled.set(servers, servers.map(mcpSpelling).sort((a, b) => b.length - a.length));
  return (exact ? [mcpSpelling(exact)] : spelled.get(servers)!)
    .filter((server) => id[server.length] === "_" && id.startsWith(server))
    .map((server) => ({ server, name: mcpToolName(server, id.slice(server.length + 1)) }));
}

const mcpNames = (translator: Translator, id: string) => mcpReadings(translator, id).map(({ name }) => name);

/** Whether a tool is kept off a session's list. */
export function withholdsTool(translator: Translator, bridge: Bridge, sessionId: string, id: string): boolean {
  const withheld = (name: string) => bridge.withholds(sessionId, name);
  if (PLUMBING_TOOLS.includes(id)) return false;
  if (PATCH_IDS.includes(id)) return withheld("Edit") && withheld("Write");
  if (id === SCRIPT_TOOL) {
    const agent = bridge.loaded().catalogue.agents.get(bridge.session(sessionId)?.agent ?? "");
    return agent?.tools?.some((tool) => /^(mcp__|\*$)/.test(tool)) === false;
  }
  const counterpart = counterpartOf(translator, id);
  const names = counterpart ? [counterpart.name] : mcpNames(translator, id);
  return (names.length > 0 ? names : [id]).every(withheld);
}

/** Asks the bridge which of OpenCode's tools a session's request carries. */
export function offerFor(
  translator: Translator & { bridge: Bridge },
  sessionId: string,
  given: Pick<HostTool, "id" | "description" | "schema">[],
  recipient: Recipient = {},
): ToolOffer {
  const { bridge } = translator;
  const tools = given.map(({ id, description, schema }) => {
    const counterpart = counterpartOf(translator, id);
    const [reading] = counterpart || OTHER_TOOLS.has(id) ? [] : mcpReadings(translator, id);
    const withheld = withholdsTool(translator, bridge, sessionId, id);
    return {
      id,
      name: counterpart?.name ?? reading?.name ?? id,
      server: reading?.server,
      description,
      schema,
      withheld,
    };
  });
  const offer = bridge.offerTools(sessionId, tools, recipient);
  for (const [id, { calledAs }] of offer) if (calledAs !== id) (translator.fullIds ??= new Map()).set(calledAs, id);
  return offer;
}

function toClaudeInput(translator: Translator, { name, fields }: OpenCodeTool, given: Fields): Fields {
  const input = { ...given };
  for (const [field, own] of Object.entries(fields)) {
    if (own === field || !(own in given)) continue;
    input[field] = given[own];
    delete input[own];
  }
  for (const field of ["file_path", "path", "workdir"]) {
    if (isString(input[field])) input[field] = absolute(translator, input[field]);
  }
  if (name === "Edit") input.replace_all ??= false;
  if (name === "Agent") {
    input.subagent_type = claudeAgentName(translator.folder.loaded.catalogue, String(input.subagent_type ?? "general"));
  }
  return input;
}

/** The calls, in Claude's vocabulary, that a use of one of OpenCode's tools stands for. */
export function toCalls(translator: Translator, id: string, given: Fields): ToolCall[] {
  const counterpart = counterpartOf(translator, id);
  if (counterpart) {
    const { name: tool } = counterpart;
    const input = toClaudeInput(translator, counterpart, given);
    const where = tool === "Bash" && { cwd: input.workdir as string | undefined, shell: translator.shell };
    return [{ tool, input, aliases: idsOfTool(tool), ...where }];
  }
  const other = OTHER_TOOLS.get(id);
  if (other?.calls) return other.calls(translator, given);
  // OpenCode 1 calls its own copy of the input, which a rewrite changes in place.
  const own = { input: { ...given }, aliases: [id] };
  const [tool, ...couldAlsoBe] = other ? [] : mcpNames(translator, id);
  if (tool) return [{ ...own, tool, couldAlsoBe }];
  if (translator.profile.toolIds.has(id)) return [{ ...own, tool: id }];

  const implied = other?.implies?.(given).map(([tool, path]): ToolCall => ({
    tool,
    input: { file_path: absolute(translator, path), ...tool === "Write" && { content: "" } },
    aliases: [],
    implied: true,
  }));
  return [implied ? { ...own, tool: id } : { ...own, tool: id, foreign: true }, ...implied ?? []];
}

/** A use of one of OpenCode's tools, for the bridge. */
export function toUse(translator: Translator, useId: string, id: string, input: Fields): ToolUse {
  const other = OTHER_TOOLS.get(id);
  return {
    id: useId,
    calls: toCalls(translator, id, input),
    rewritable: !other?.calls && !other?.implies,
    caution: other?.caution?.(translator.folder.loaded.setup),
  };
}

/**
 * OpenCode's input for a call that is about to run, or nothing when the model's own will do. Besides a hook's
 * rewrite, this makes a call land that uses Claude's names for fields, agents or skills.
 */
export function toHostInput(
  translator: Translator,
  id: string,
  given: Fields,
  { input: wanted, rewritten }: Extract<ToolPlan, { kind: "run" }>,
): Fields | undefined {
  const counterpart = counterpartOf(translator, id);
  if (!counterpart) return rewritten ? wanted : undefined;
  const fields = Object.entries(counterpart.fields);
  const usesClaudeNames = fields.some(([field, own]) => field !== own && field in given);
  if (!rewritten && !usesClaudeNames && counterpart.name !== "Agent" && counterpart.name !== "Skill") return undefined;

  // A rewrite is the whole input as Claude knows it, so only fields that Claude lacks are kept from the original.
  const input = { ...given, ...wanted };
  for (const [field, own] of fields) {
    delete input[field];
    delete input[own];
    const value = wanted[field];
    if (value === undefined) continue;
    input[own] = field === "subagent_type" ? hostAgentName(translator.folder.loaded.catalogue, String(value)) : value;
  }
  return input;
}

/** Whether the rules can read the lines of this shell program. */
export const shellKind = (program: string): ToolCall["shell"] =>
  /(^|[\\/])(pwsh|powershell|cmd)(\.exe)?$/i.test(program) ? "other" : "posix";

/** The kind of shell that OpenCode starts when its config names none. */
export const usualShellKind = ({ env, platform }: Runtime): ToolCall["shell"] =>
  shellKind(env.SHELL ?? (platform === "win32" ? "powershell" : "sh"));
