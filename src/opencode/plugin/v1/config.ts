import { join } from "node:path";
import { hostAgentName, STATUS_COMMAND, STATUS_DESCRIPTION, type Taken } from "../../../catalogue/catalogue.ts";
import { optionsOf } from "../../../catalogue/registrations.ts";
import type { Loaded } from "../../../catalogue/catalogue.ts";
import { xdgFolder } from "../../../runtime/folders.ts";
import type { Server, Skill } from "../../../setup/types.ts";
import { agentFields, startingAgent } from "../agents.ts";
import type { Folder } from "../folder.ts";
import { connectionOf } from "../servers.ts";
import { ASK_TOOL, type Config, EMPTY_TEMPLATE, JUDGE_AGENT } from "./api.ts";
import { addLanguageServers } from "./language_servers.ts";
import { cacheSkills } from "./skill_cache.ts";
import { withholding } from "./withholding.ts";

/** What the user has defined in OpenCode itself. */
export function takenNames({ runtime, directory }: Folder, config: Config): Taken {
  const skills = [join(directory, ".opencode"), xdgFolder(runtime, "config", "opencode")]
    .flatMap((folder) => [join(folder, "skill"), join(folder, "skills")])
    .flatMap((folder) => {
      try {
        // A link there usually leads back to one of Claude's skills.
        return runtime.fs.stat(folder) && !runtime.fs.readLink(folder) ? runtime.fs.list(folder) : [];
      } catch {
        return [];
      }
    });
  const names = (map: object = {}) => new Set(Object.keys(map));
  return {
    agents: names(config.agent),
    commands: names(config.command),
    servers: names(config.mcp),
    skills: new Set(skills.flatMap(({ name, kind }) => kind === "directory" ? name : [])),
  };
}

function serverConfig({ transport, timeout }: Server): object {
  const { scopes: scope, ...oauth } = transport.type !== "stdio" && transport.oauth || {};
  return {
    ...connectionOf(transport),
    ...timeout && { timeout },
    ...(scope || Object.keys(oauth).length) && { oauth: { ...oauth, scope } },
  };
}

function commandConfig(skill: Skill, { catalogue }: Loaded, config: Config): object {
  const { description, argumentHint, kind, fork, handoffs } = skill;
  const agent = skill.agent && (fork || kind === "command") ? hostAgentName(catalogue, skill.agent) : undefined;
  const command: Record<string, unknown> = {
    template: EMPTY_TEMPLATE,
    description: argumentHint ? `${description} ${argumentHint}` : description,
  };
  if (agent && (config.agent?.[agent] || /^(build|plan|general|explore)$/.test(agent))) command.agent = agent;
  if (fork) command.subtask = true;
  if (handoffs !== undefined) command.handoffs = handoffs;
  return command;
}

/** Adds a setup's agents, commands, skills and servers to OpenCode 1's config. */
export function applyToConfig(folder: Folder, loaded: Loaded, config: Config): void {
  const { catalogue, setup } = loaded;
  for (const [name, server] of catalogue.servers) (config.mcp ??= {})[name] = serverConfig(server);

  const rulesFor = withholding(loaded, config);
  const agents = config.agent ??= {};
  for (const [name, agent] of catalogue.agents) {
    agents[name] = Object.assign(agentFields(agent, loaded), { prompt: agent.prompt, permission: rulesFor(agent) });
  }
  agents[JUDGE_AGENT] = {
    mode: "primary",
    hidden: true,
    prompt: "You judge conditions for a hook.",
    permission: { "*": "deny" },
  };
  config.permission = { ...config.permission, ...rulesFor(undefined), [ASK_TOOL]: "deny" };
  const starting = startingAgent(loaded);
  if (starting && !agents[starting]?.disable) config.default_agent ??= starting;

  const commands = config.command ??= {};
  for (const [name, skill] of catalogue.commands) {
    // OpenCode makes every skill a command, and would run its embedded shell before we could refuse.
    if (skill.userInvocable || (skill.kind === "skill" && skill.body.includes("!`"))) {
      commands[name] = commandConfig(skill, loaded, config);
    }
  }
  if (optionsOf(folder.registrations).length === 0) return;
  commands[STATUS_COMMAND] ??= {
    template: EMPTY_TEMPLATE,
    description: STATUS_DESCRIPTION,
  };

  addLanguageServers(config, setup.languageServers);
  const cache = cacheSkills(folder, loaded);
  if (cache) (config.skills ??= {}).paths = [...config.skills.paths ?? [], cache];
}
