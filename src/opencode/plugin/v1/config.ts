import {
  type Folder,
  hostAgentName,
  type Loaded,
  optionsOf,
  STATUS_COMMAND,
  STATUS_DESCRIPTION,
} from "../../../catalogue/mod.ts";
import { gitBash } from "../../../runtime/start.ts";
import type { LanguageServer, Server, Skill } from "../../../setup/mod.ts";
import { agentFields, startingAgent } from "../agents.ts";
import { connectionOf, timeLimitsOf } from "../servers.ts";
import { ASK_TOOL, type Config, EMPTY_TEMPLATE, JUDGE_AGENT } from "./api.ts";
import { firstAttempt } from "./server_start.ts";
import { cacheSkills } from "./skill_cache.ts";
import { withholding } from "./withholding.ts";

const BUILT_IN_LANGUAGE_SERVERS =
  "deno,typescript,vue,eslint,oxlint,biome,gopls,ruby-lsp,ty,pyright,elixir-ls,zls,csharp,razor,fsharp,sourcekit-lsp," +
  "rust,clangd,svelte,astro,jdtls,kotlin-ls,yaml-ls,lua-ls,php intelephense,prisma,dart,ocaml-lsp,bash,terraform," +
  "texlab,dockerfile,gleam,clojure-lsp,nixd,tinymist,haskell-language-server,julials";

/** Adds plugins' language servers, unless the user has switched OpenCode's support for them off. */
function addLanguageServers(config: Config, servers: LanguageServer[]): void {
  if (servers.length === 0 || config.lsp === false) return;
  // Any entry switches on all of OpenCode's own servers, which download and run programs that nobody asked for.
  const own = config.lsp ??
    Object.fromEntries(BUILT_IN_LANGUAGE_SERVERS.split(",").map((id) => [id, { disabled: true }]));
  const added = servers.map((
    { name, plugin, command, extensions, env, initializationOptions: initialization },
  ) => [`${plugin?.name}:${name}`, { command, extensions, env, ...initialization && { initialization } }]);
  config.lsp = { ...Object.fromEntries(added), ...own === true ? {} : own };
}

function serverConfig(server: Server, { runtime, loaded }: Folder): object {
  const { transport } = server;
  const { scopes: scope, ...oauth } = transport.type !== "stdio" && transport.oauth || {};
  return {
    ...connectionOf(transport),
    ...firstAttempt(runtime, timeLimitsOf(runtime, loaded.setup, server)),
    ...(scope || Object.keys(oauth).length) && { oauth: { ...oauth, scope } },
  };
}

function commandConfig(skill: Skill, { catalogue }: Loaded, config: Config): Record<string, unknown> {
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
export function applyToConfig(folder: Folder, config: Config): void {
  const { runtime, loaded } = folder;
  const { catalogue, setup } = loaded;
  for (const [name, server] of catalogue.servers) (config.mcp ??= {})[name] = serverConfig(server, folder);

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

  // Claude's rules and prompts are written for bash, and OpenCode would choose PowerShell.
  if (runtime.platform === "win32") config.shell ??= gitBash(runtime);
  addLanguageServers(config, setup.languageServers);
  const cache = cacheSkills(folder);
  if (cache) (config.skills ??= {}).paths = [...config.skills.paths ?? [], cache];
}
