import { CLAUDE_AGENTS, namesTool, serverOf } from "../claude/mod.ts";
import type { Agent, Server, Setup, Skill } from "../setup/mod.ts";

/** A setup's items by their names in OpenCode. */
export interface Catalogue {
  agents: Map<string, Agent>;
  /** Everything that `/name` could mean, those that the user may not invoke included. */
  commands: Map<string, Skill>;
  /** Everything that the Skill tool could be asked for, those that the model may not invoke included. */
  skills: Map<string, Skill>;
  servers: Map<string, Server>;
  /** Items whose name the user had already given to something in OpenCode, and the name that they got, if any. */
  clashes: { item: Agent | Skill | Server; name?: string }[];
}

/** A setup with its names in OpenCode. */
export interface Loaded {
  setup: Setup;
  catalogue: Catalogue;
}

/** The names that the user has defined in OpenCode itself. */
export type Taken = Partial<Record<"agents" | "commands" | "skills" | "servers", ReadonlySet<string>>>;

/** The command that shows the bridge's own report. */
export const STATUS_COMMAND = "claude-bridge";
/** What menus say about it. */
export const STATUS_DESCRIPTION = "problems and latest hook runs, as text";

/** Redefining one of these would break OpenCode itself. */
const BUILT_IN_AGENTS = new Set(["build", "plan", "general", "explore", "title", "summary", "compaction"]);
/** A command may take one of these as its own name, but not as a short form. */
const BUILT_IN_COMMANDS = new Set(
  "init review help new clear exit quit models agents sessions skills compact undo redo share export status debug"
    .split(" "),
);

/** The bridge's own MCP server must not start inside the OpenCode that it drives. */
export function isCompanion({ transport }: Server): boolean {
  return transport.type === "stdio" && /claude-bridge\b.* mcp$|opencode-bridge$/.test(transport.command.join(" "));
}

/** Names each item. What the user defined in OpenCode wins, except over an entry of `sources`. */
export function createCatalogue(setup: Setup, taken: Taken = {}): Catalogue {
  const clashes: Catalogue["clashes"] = [];
  function place<T extends Agent | Skill | Server>(
    items: T[],
    used: Taken["agents"],
    separator: string,
  ): Map<string, T> {
    const placed = new Map<string, T>();
    for (const item of items) {
      // OpenCode 1 keeps its items in plain objects, where a name such as `constructor` is already in use.
      const isReserved = item.name === "__proto__" ||
        (items === setup.agents && (BUILT_IN_AGENTS.has(item.name) || item.name in Object.prototype));
      let name: string | undefined = isReserved ? `claude:${item.name}` : item.name;
      if (used?.has(name)) {
        name = item.scope !== "source" ? undefined : item.namespace ? `${item.namespace}${separator}${name}` : name;
        clashes.push({ item, name });
      }
      if (name) placed.set(name, item);
    }
    return placed;
  }

  const commands = place(setup.skills, taken.commands, "/");
  const skills = place(setup.skills, taken.skills, "/");
  const addCommand = (name: string | undefined, skill: Skill) => {
    if (name && !commands.has(name) && !taken.commands?.has(name) && !BUILT_IN_COMMANDS.has(name)) {
      commands.set(name, skill);
    }
  };
  for (const skill of setup.skills) {
    for (const alias of skill.aliases) {
      addCommand(alias, skill);
      if (!skills.has(alias) && !taken.skills?.has(alias)) skills.set(alias, skill);
    }
  }
  // OpenCode 1 would run these by itself, although Claude Code does not.
  for (const skill of setup.shadowed) addCommand(skill.declaredName, { ...skill, userInvocable: false });
  commands.delete(STATUS_COMMAND);
  return {
    agents: place(setup.agents, taken.agents, "/"),
    commands,
    skills,
    servers: place(setup.servers, taken.servers, "-"),
    clashes,
  };
}

/** OpenCode's name for an agent that a prompt, a skill or a hook names as Claude Code would. */
export function hostAgentName({ agents }: Catalogue, name: string): string {
  if (agents.has(name)) return name;
  return agents.has(`claude:${name}`) ? `claude:${name}` : CLAUDE_AGENTS.get(name) ?? name;
}

/** Claude Code's name for one of OpenCode's agents. */
export function claudeAgentName({ agents }: Catalogue, name: string): string {
  return agents.get(name)?.name ?? [...CLAUDE_AGENTS].find(([, own]) => own === name)?.[0] ?? name;
}

/** Whether an agent's tool lists keep a tool from it. A server that an agent declares is that agent's alone. */
export function agentWithholds({ servers }: Catalogue, agent: Agent | undefined, tool: string): boolean {
  const owner = servers.get(serverOf(tool) ?? "")?.agent;
  const names = (entry: string) => namesTool(entry, tool);
  if (agent?.disallowedTools.some(names)) return true;
  if (owner) return owner !== agent?.name;
  if (!agent?.tools || agent.tools.some(names)) return false;
  // Past a provider's limit on tools, a search is the only way to the MCP tools that an agent was given.
  const hasServers = () =>
    agent.tools!.some((entry) => entry.startsWith("mcp__")) ||
    [...servers.values()].some((server) => server.agent === agent.name);
  return tool !== "ToolSearch" || !hasServers();
}
