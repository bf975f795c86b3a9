import { shareOfWindow } from "../../catalogue/mod.ts";
import { namesTool } from "../../claude/mod.ts";
import { recordServerWeights } from "../../report/mod.ts";
import { counted } from "../../text/mod.ts";
import { type Recipient, skillsFor } from "../context/system_prompt.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";
import { PROVIDED_TOOLS } from "./provided.ts";
import { shelfOf } from "./shelf.ts";
import { shortNames } from "./short_names.ts";
import { toolSearch } from "./tool_search.ts";
import { lateServers, waitForServers } from "./wait_for_servers.ts";

/** Up to this many MCP tools weigh less than the extra request that a search costs. */
const HANDFUL = 10;
const LIST_HEADING = "Deferred tools, where a_{b,c} is a_b and a_c:";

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

const alwaysLoads = ({ catalogue }: BridgeState, { server }: ServerTool) => catalogue.servers.get(server)?.alwaysLoad;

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

/** How many tools each session had when they were last weighed. */
const weighed = new WeakMap<Session, number>();

/** Tells `doctor`, which starts no server, what each adds to a request: at the first, and when a slow one has joined. */
function noteWeights(bridge: BridgeState, session: Session, tools: ServerTool[], waiting: Set<HostTool>): void {
  if (session.parent || tools.length <= (weighed.get(session) ?? 0)) return;
  weighed.set(session, tools.length);
  const weights = new Map<string, number>();
  for (const tool of tools) {
    const weight = waiting.has(tool) ? tool.id.length - tool.server.length : weightOf(tool);
    weights.set(tool.server, (weights.get(tool.server) ?? 0) + weight);
  }
  recordServerWeights(bridge.runtime, bridge.setup, weights);
}

const toldOfLost = new WeakSet<Session>();

/** Tells the user, once a conversation, of tools that the model can neither see nor search for. */
function tellOfLost({ host }: BridgeState, session: Session, count: number, { toolLimit }: Recipient): void {
  const root = rootOf(session);
  if (count === 0 || toldOfLost.has(root)) return;
  toldOfLost.add(root);
  host.notify(
    root.id,
    `This provider takes ${toolLimit} tools, which leaves out ${counted(count, "MCP tool")}. ` +
      "ToolSearch would find the rest, but it is denied or has no room itself.",
  );
}

/**
 * Fills the room that a provider's limit leaves: with loaded tools, the latest first, then with `alwaysLoad` ones, then
 * with the others that are not deferred. So past the limit, tools wait even with the search off.
 */
function fill(
  bridge: BridgeState,
  session: Session,
  tools: ServerTool[],
  deferred: ReadonlySet<HostTool>,
  room: number,
): Set<HostTool> {
  if (deferred.size === 0 && tools.length <= room) return new Set(tools);
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const inOrder = new Set([
    ...[...shelfOf(bridge, session).loaded()].reverse().flatMap((name) => byName.get(name) ?? []),
    ...tools.filter((tool) => alwaysLoads(bridge, tool)),
    ...tools.filter((tool) => !deferred.has(tool)),
  ]);
  return new Set([...inOrder].slice(0, room));
}

/**
 * Decides which of a host's tools a request carries, and under which names. Only the tools of the setup's own servers
 * ever wait or get another name, and the tools that the bridge provides give way to the user's own at a provider's
 * limit. The result changes only when a tool is loaded, or the tools or the setup change.
 */
export function offerTools(bridge: BridgeState, session: Session, given: HostTool[], recipient: Recipient): ToolOffer {
  const isOurs = (tool: HostTool): tool is ServerTool => bridge.catalogue.servers.has(tool.server ?? "");
  const renamed = shortNames(given.filter(isOurs), given.map(({ id }) => id));
  const calledAs = ({ id }: HostTool) => renamed.get(id) ?? id;
  const late = lateServers(bridge, session);
  const tools = given.filter(({ name, withheld }) => !withheld && (name !== waitForServers.name || late.length > 0))
    .sort((a, b) => a.id < b.id ? -1 : 1);
  const ours = tools.filter(isOurs);
  const skills = skillsFor(bridge, session, recipient).entries;

  const search = tools.find(({ name }) => name === toolSearch.name);
  const provided = tools.filter((tool) => PROVIDED_TOOLS.some(({ name }) => name === tool.name));
  const others = provided.filter((tool) => tool !== search);
  // An agent whose list leaves the search out gets it only for tools that do not fit.
  const isListed = bridge.catalogue.agents.get(session.agent)?.tools?.some((each) => namesTool(each, toolSearch.name));
  const wantsSearch = search && isListed !== false;
  const deferrable = ours.filter((tool) => !alwaysLoads(bridge, tool));
  const deferred = new Set<HostTool>(wantsSearch && defers(bridge, deferrable, recipient.window) ? deferrable : []);
  const room = Math.max(0, (recipient.toolLimit ?? Infinity) - (tools.length - ours.length - provided.length));
  const needsSearch = deferred.size > 0 || ours.length > Math.max(0, room - others.length) ||
    (wantsSearch && skills.some(({ form }) => form === "trimmed"));
  const fitting = [...search && needsSearch ? [search] : [], ...others].slice(0, room);
  const carried = new Set([...fitting, ...fill(bridge, session, ours, deferred, room - fitting.length)]);
  const leftOut = ours.filter((tool) => !carried.has(tool));
  for (const tool of leftOut) deferred.add(tool);
  if (!search || !carried.has(search)) tellOfLost(bridge, session, leftOut.length, recipient);
  noteWeights(bridge, session, ours, deferred);

  // A loaded tool stays on this list, so that loading it changes nothing else in the request.
  const names = nameList(ours.filter((tool) => deferred.has(tool)), calledAs);
  const additions = new Map<string, string>([
    [toolSearch.name, names && `\n\n${LIST_HEADING}${names}`],
    [waitForServers.name, ` Servers: ${late.join(", ")}`],
  ]);
  const shelf = shelfOf(bridge, session);
  shelf.skills = skills.map(({ name: calledAs, skill: { name, description } }) => ({ name, calledAs, description }));
  return shelf.tools = new Map(tools.map((tool) => [tool.id, {
    name: tool.name,
    calledAs: calledAs(tool),
    description: tool.description + (additions.get(tool.name) ?? ""),
    deferred: deferred.has(tool),
    waits: (isOurs(tool) || provided.includes(tool)) && !carried.has(tool),
  }]));
}
