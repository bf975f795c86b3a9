import { shareOfWindow } from "../../catalogue/mod.ts";
import { recordServerWeights } from "../../report/mod.ts";
import { type Recipient, skillsFor } from "../context/system_prompt.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { shelfOf } from "./shelf.ts";
import { shortNames } from "./short_names.ts";
import { toolSearch } from "./tool_search.ts";

/** Up to this many MCP tools weigh less than the extra request that a search costs. */
const HANDFUL = 10;

/** A tool that a host is about to put in a request. */
export interface HostTool {
  id: string;
  /** Claude's name, or else the id. */
  name: string;
  /** The MCP server that has it. */
  server?: string;
  description: string;
  schema: unknown;
  /** Whether the agent's tool lists or a deny rule keep it from the model. */
  withheld: boolean;
}

/** The tools that the model may call, by id. One that `waits` is left out of the request, but a call to it runs. */
export type ToolOffer = Map<string, { calledAs: string; description: string; waits: boolean }>;

type ServerTool = HostTool & { server: string };

const weightOf = ({ id, description, schema }: HostTool) => JSON.stringify({ name: id, description, schema }).length;

/** Whether these tools wait for a search, by `ENABLE_TOOL_SEARCH`. */
function defers({ setup }: BridgeState, tools: HostTool[], window?: number): boolean {
  const { toolSearch: setting } = setup.settings;
  if (setting.when !== "heavy") return { never: false, always: true, many: tools.length > HANDFUL }[setting.when];
  return tools.reduce((sum, tool) => sum + weightOf(tool), 0) >= shareOfWindow(setting.share, window);
}

/** Names tools in few characters, with one line for all that start alike. */
function nameList(tools: ServerTool[], calledAs: (tool: HostTool) => string): string {
  const lines = new Map<string, string[]>();
  for (const tool of tools) {
    const [name, own] = [calledAs(tool), tool.id.slice(tool.server.length + 1)];
    const start = name.endsWith(own) ? name.slice(0, name.length - own.length) : "";
    if (!lines.get(start)?.push(name.slice(start.length))) lines.set(start, [name.slice(start.length)]);
  }
  return [...lines].map(([start, names]) => `\n${start}{${names.join(",")}}`).join("");
}

/** Tells `doctor`, which starts no server, what each adds to a conversation's first request. */
function noteWeights(bridge: BridgeState, session: Session, tools: ServerTool[], waiting: Set<HostTool>): void {
  if (session.parent || tools.length === 0 || session.toolState.has("weighed")) return;
  session.toolState.set("weighed", true);
  const weights = new Map<string, number>();
  for (const tool of tools) {
    const weight = waiting.has(tool) ? tool.id.length - tool.server.length : weightOf(tool);
    weights.set(tool.server, (weights.get(tool.server) ?? 0) + weight);
  }
  recordServerWeights(bridge.runtime, bridge.setup, weights);
}

/**
 * Decides which of a host's tools a request carries, and under which names. Only the tools of the setup's own servers
 * ever wait or get another name. The result changes only when a tool is loaded, or the tools or the setup change.
 */
export function offerTools(bridge: BridgeState, session: Session, given: HostTool[], recipient: Recipient): ToolOffer {
  const { servers } = bridge.catalogue;
  const shelf = shelfOf(bridge, session);
  const isOurs = (tool: HostTool): tool is ServerTool => servers.has(tool.server ?? "");
  const renamed = shortNames(given.filter(isOurs), given.map(({ id }) => id));
  const calledAs = ({ id }: HostTool) => renamed.get(id) ?? id;

  const tools = given.filter(({ withheld }) => !withheld).sort((a, b) => a.id < b.id ? -1 : 1);
  const ours = tools.filter(isOurs);
  const search = tools.find(({ name }) => name === toolSearch.name);
  const deferrable = ours.filter(({ server }) => !servers.get(server)!.alwaysLoad);
  const deferred = new Set<HostTool>(search && defers(bridge, deferrable, recipient.window) ? deferrable : []);
  const skills = skillsFor(bridge, session, recipient).entries;

  // Past the provider's limit, tools wait even with the search off: `alwaysLoad` ones last, and loaded ones after those.
  const places = (recipient.toolLimit ?? Infinity) - (tools.length - ours.length - (search ? 1 : 0));
  const needsSearch = deferred.size > 0 || ours.length > places || skills.some(({ form }) => form === "trimmed");
  const offersSearch = !!search && needsSearch && places > 0;
  const room = Math.max(0, places - (offersSearch ? 1 : 0));
  const eager = [...new Set([...ours.filter(({ server }) => servers.get(server)!.alwaysLoad), ...deferrable])]
    .filter((tool) => !deferred.has(tool));
  if (eager.length > room) { for (const tool of eager.slice(room)) deferred.add(tool); }
  const byName = new Map(deferred.size > 0 ? ours.map((tool) => [tool.name, tool]) : []);
  const loaded = byName.size > 0 ? [...shelf.loaded()].reverse().flatMap((name) => byName.get(name) ?? []) : [];
  const carried = new Set<HostTool>([...new Set([...loaded, ...eager])].slice(0, room));
  const waits = (tool: HostTool) => tool === search ? !offersSearch : isOurs(tool) && !carried.has(tool);

  noteWeights(bridge, session, ours, deferred);
  for (const tool of ours) if (waits(tool)) deferred.add(tool);
  shelf.skills = skills.map(({ name, skill }) => ({
    name: skill.name,
    calledAs: name,
    description: skill.description,
  }));
  shelf.tools = new Map(tools.map((tool) => {
    const { id, name, description } = tool;
    return [id, { name, description, calledAs: calledAs(tool), deferred: deferred.has(tool), waits: waits(tool) }];
  }));
  const names = nameList(ours.filter((tool) => deferred.has(tool)), calledAs);
  if (search && names) {
    shelf.tools.get(search.id)!.description += `\n\nDeferred tools, where a_{b,c} is a_b and a_c:${names}`;
  }
  return shelf.tools;
}
