import { agentWithholds, hostAgentName, type Loaded } from "../../../catalogue/mod.ts";
import { mcpSpelling, namesTool, serverOf } from "../../../claude/mod.ts";
import type { Agent } from "../../../setup/mod.ts";
import { OPENCODE_1 } from "../../profile.ts";
import { effectOf, rulesOf } from "../../tools/rules.ts";
import type { Config, PermissionConfig } from "./api.ts";

/**
 * Makes the permission rules that keep tools off an agent's list, or with no agent off every list. They only
 * take away: a tool that stays is given whatever the user's config says. Calls are refused by the bridge in any case.
 */
export function withholding(
  { setup, catalogue }: Loaded,
  config: Config,
): (agent: Agent | undefined) => PermissionConfig {
  const users = rulesOf(config.permission);
  const servers = Object.keys(config.mcp ?? {}).map(mcpSpelling);
  const bareDenies = setup.permissions.deny.flatMap(({ tool, specifier }) => specifier === undefined ? tool : []);
  const hasOwners = setup.servers.some(({ agent }) => agent);

  function rulesFor(agent: Agent | undefined): PermissionConfig {
    const withheld = (tool: string) =>
      agentWithholds(catalogue, agent, tool) || bareDenies.some((name) => namesTool(name, tool));
    const rules: PermissionConfig = {};
    for (const { action } of agent ? OPENCODE_1.tools : []) {
      if (OPENCODE_1.tools.every((tool) => tool.action !== action || withheld(tool.name))) rules[action] = "deny";
    }
    // OpenCode gives a subagent its to-do tool only if a rule of the agent's names it.
    if (agent?.tools?.includes("TodoWrite")) rules.todowrite ??= effectOf(users, "todowrite");
    if (agent?.callableAgents && !rules.task) {
      const callable = agent.callableAgents.map((name) => hostAgentName(catalogue, name));
      rules.task = {
        "*": "deny",
        ...Object.fromEntries(callable.map((name) => [name, effectOf(users, "task", name)])),
      };
    }
    const named = [...agent?.tools ?? [], ...agent?.disallowedTools ?? [], ...bareDenies].filter((tool) =>
      !tool.includes("*")
    );
    for (const server of servers) {
      const prefix = `${server}_`;
      // The pattern must not catch another server's tools, or one of OpenCode's own permissions.
      const distinct = ![...servers, "external_directory", "doom_loop"].some((other) => other.startsWith(prefix));
      const whole = distinct && withheld(`mcp__${server}__?`);
      if (whole) rules[`${prefix}*`] = "deny";
      else if (agent && catalogue.servers.get(server)?.agent === agent.name) {
        rules[`${prefix}*`] = effectOf(users, `${prefix}?`);
      }
      for (const tool of named.filter((tool) => serverOf(tool) === server)) {
        const id = prefix + tool.slice(`mcp__${server}__`.length);
        if (withheld(tool)) rules[id] = "deny";
        else if (whole) rules[id] = effectOf(users, id);
      }
    }
    return rules;
  }

  // Large libraries repeat a few tool lists.
  const known = new Map<string, PermissionConfig>();
  return (agent) => {
    const key = `${agent?.tools}/${agent?.disallowedTools}/${agent?.callableAgents}/${
      !agent || (hasOwners && agent.name)
    }`;
    if (!known.has(key)) known.set(key, rulesFor(agent));
    return { ...known.get(key) };
  };
}
