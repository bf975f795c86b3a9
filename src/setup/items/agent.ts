import { AGENT_FIELDS, currentToolName, effortOf, mcpSpelling, respelledTool } from "../../claude/mod.ts";
import { type ProblemSite, report } from "../files.ts";
import type { Document } from "../front_matter.ts";
import { reportIgnored } from "../ignored_keys.ts";
import { type Loading, originOf, type Supplier } from "../progress.ts";
import { activeHooks, parseHooks } from "../settings/hooks.ts";
import { parseMode } from "../settings/permissions.ts";
import type { Agent } from "../types.ts";
import { isFields, isString, isStrings, listOf, textOf, wordsOf } from "../values.ts";
import { fillVariables, pluginVariables } from "../variables.ts";
import type { Found } from "../walk.ts";
import { type Collection, fullName, isSafeName, modelOf, readItem, stemsOf } from "./collection.ts";

const MODES = ["primary", "subagent", "all"] as const;

function toolNames(value: unknown): string[] {
  const names: string[] = [];
  for (const word of wordsOf(value)) {
    names.push(currentToolName(word.includes("(") ? word.slice(0, word.indexOf("(")) : word));
  }
  return names;
}

/** The agents in each `Agent(a, b)` of a tool list. A bare `Agent`, `Agent(*)` or `*` beside them lifts the limit. */
function callableAgents(tools: unknown): string[] | undefined {
  const entries = wordsOf(tools).map((word) => word.split(/[()]/))
    .filter(([tool]) => tool === "*" || currentToolName(tool!) === "Agent");
  const names = entries.flatMap(([, inner = "*"]) => inner.split(",")).flatMap((name) => name.trim() || []);
  return entries.length && !names.includes("*") ? names : undefined;
}

/** An agent's tool lists. When either cannot be read, it gets no tools, never all. */
function toolLists(
  loading: Loading,
  subject: ProblemSite,
  { fields, body, fault }: Document,
): Pick<Agent, "tools" | "disallowedTools"> {
  const isList = (value: unknown) => value === undefined || value === null || isString(value) || isStrings(value);
  // Front matter that fell apart can leave a list inside another value, or in the body.
  const isLost = (key: string) =>
    [body, ...Object.values(fields)].some((text) => isString(text) && RegExp(`^[ \\t]*${key} *:`, "m").test(text));
  const isUnreadable = (key: string) => fault && fields[key] === undefined ? isLost(key) : !isList(fields[key]);
  if (isUnreadable("tools") || isUnreadable("disallowedTools")) {
    const remedy = "Write the list as names with commas between them, such as: tools: Read, Grep";
    report(loading, "error", subject, "Its tool list cannot be read, so it gets no tools.", remedy);
    return { tools: [], disallowedTools: [] };
  }
  const tools = fields.tools === undefined ? undefined : toolNames(fields.tools);
  const disallowedTools = toolNames(fields.disallowedTools);
  for (const name of disallowedTools.concat(tools ?? [])) {
    const spelled = respelledTool(name);
    if (spelled) report(loading, "warning", subject, `"${name}" names no tool: case matters.`, `Write ${spelled}.`);
  }
  return { tools: tools?.includes("*") ? undefined : tools, disallowedTools };
}

/** Why Claude Code passes over a file in the user's or the project's agents folder. */
function whySkipped({ fields, fault }: Document): string | undefined {
  if (fault) return fault.cause;
  const missing = ["name", "description"].find((key) => !textOf(fields[key]));
  if (missing) return `It has no "${missing}" in its front matter.`;
  if (/^-|:/.test(String(fields.name))) return 'Its name holds ":" or starts with "-".';
}

/** Adds the hooks, servers and permission mode, which a plugin's agent may not have. */
function addPowers({ loading, servers }: Collection, supplier: Supplier, agent: Agent, { fields }: Document): void {
  const { file, name } = agent;
  if (fields.hooks) {
    const hooks = parseHooks(loading, fields.hooks, originOf(supplier, file)).hooks
      .map((hook) => hook.event === "Stop" ? { ...hook, event: "SubagentStop" as const } : hook);
    agent.hooks = activeHooks(loading, hooks, supplier.trusted);
  }
  const floor = supplier.trusted ? undefined : "dontAsk";
  agent.permissionMode = parseMode(loading, { kind: "agent", name, file }, fields.permissionMode, floor);
  for (const entries of listOf(fields.mcpServers).filter(isFields)) {
    servers.push({ supplier, file, entries, owner: agent });
    // An agent gets its own servers whatever its tool list says.
    if (supplier.trusted) agent.tools?.push(...Object.keys(entries).map((key) => `mcp__${mcpSpelling(key)}`));
  }
}

/** Reads one agent's file into the collection. */
export function addAgent(collection: Collection, supplier: Supplier, found: Found): void {
  const { loading } = collection;
  const { scope, plugin, namespace } = supplier;
  const file = found.path;
  const document = readItem(collection, supplier, "agent", found);
  if (!document) return;
  const { fields, body, fault } = document;

  const stems = stemsOf(found);
  // A plugin's file that Claude Code cannot parse goes by its file name.
  const own = !(fault && scope === "plugin") && textOf(fields.name) || stems.at(-1)!;
  const name = scope === "plugin" ? fullName(supplier, stems.with(-1, own)) : own;
  const subject: ProblemSite = { kind: "agent", name, file, line: fault?.line };
  const skipped = !isSafeName(name) ? "Its name is not a plain name." : plugin ? undefined : whySkipped(document);
  if (skipped) {
    const remedy = "If it is meant as an agent, give it valid front matter with a plain name and a description.";
    return report(loading, fault || fields.name ? "error" : "info", subject, `${skipped} It is skipped.`, remedy);
  }
  if (fault) report(loading, "warning", subject, fault.cause, "Quote or indent the value there.");

  const { tools, disallowedTools } = toolLists(loading, subject, document);
  const maxTurns = Number(textOf(fields.maxTurns));
  const agent: Agent = {
    scope,
    file,
    plugin,
    name,
    description: textOf(fields.description)?.replaceAll("\\n", "\n") ?? `An agent of ${plugin?.name}`,
    prompt: plugin ? fillVariables(body, pluginVariables(plugin)) : body,
    tools,
    callableAgents: tools?.includes("Agent") ? callableAgents(fields.tools) : undefined,
    disallowedTools,
    model: modelOf(fields.model),
    effort: effortOf(fields.effort),
    color: textOf(fields.color),
    maxTurns: Number.isSafeInteger(maxTurns + 1) && maxTurns > 0 ? maxTurns : undefined,
    skills: wordsOf(fields.skills),
    hooks: [],
    mode: MODES.find((mode) => mode === fields.mode),
    namespace,
  };
  collection.agents.push(agent);
  if (scope !== "plugin" && (fields.hooks || fields.mcpServers || fields.permissionMode)) {
    addPowers(collection, supplier, agent, document);
  }
  if (!supplier.trusted) collection.untrusted.add(agent);
  reportIgnored(loading, subject, fields, AGENT_FIELDS, { severity: "info" });
  if (scope !== "plugin") return;
  for (const key in fields) {
    if (!AGENT_FIELDS.get(key)?.notInPlugins) continue;
    const cause = `Claude Code ignores "${key}" in a plugin's agent.`;
    report(loading, "info", subject, cause, "Copy the agent to .claude/agents to use it.");
  }
}
