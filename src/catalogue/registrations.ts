import type { Runtime } from "../runtime/mod.ts";
import { loadSetup, type Running, type Setup, type SetupOptions } from "../setup/start.ts";

/** Options of the bridge. With none, everything that Claude Code would load is found. */
export interface BridgeOptions extends SetupOptions {
  /** `false` switches CLAUDE.md, rules and output styles off. */
  memory?: boolean;
  /** The `provider/model` that an alias or a model id stands for, such as `{ haiku: "openai/gpt-5-mini" }`. */
  models?: Record<string, string>;
  /** Where OpenCode 1's skill files are kept. Default `$XDG_CACHE_HOME/claude-bridge/skills`. */
  cacheRoot?: string;
}

/** One registration of the plugin. `repository` is a converted plugin: the project's own hooks and nothing else. */
export type Registration = BridgeOptions | "repository";

/** A converted plugin is already the repository's running code, so its hooks wait for no trust. */
function repositoryHooks(runtime: Runtime, directory: string, running?: Running): Setup {
  const env = { ...runtime.env, CLAUDE_BRIDGE_TRUST: directory };
  const setup = loadSetup({ ...runtime, env }, directory, { sources: [], permissions: false }, running);
  return {
    ...setup,
    settings: { ...setup.settings, agent: undefined, statusLine: undefined },
    hooks: setup.hooks.filter(({ scope }) => scope === "project" || scope === "local"),
    diagnostics: setup.diagnostics.filter(({ kind, file }) =>
      /^(hook|settings)$/.test(kind) && file.startsWith(setup.places.root)
    ),
    waiting: [],
  };
}

function merge(first: Setup, second: Setup): Setup {
  const union = <T>(a: T[], b: T[], key: (item: T) => unknown): T[] => {
    const seen = new Set(a.map(key));
    return [...a, ...b.filter((item) => !seen.has(key(item)))];
  };
  const byName = <T extends { name: string }>(a: T[], b: T[]) => union(a, b, (item) => item.name);
  const byValue = <T>(a: T[], b: T[]) => union(a, b, (item) => JSON.stringify(item));
  const hooks = byValue(first.hooks, second.hooks);
  const { allow, ask, deny, defaultMode } = first.permissions;
  return {
    ...first,
    permissions: allow.length + ask.length + deny.length > 0 || defaultMode ? first.permissions : second.permissions,
    hooks,
    agents: byName(first.agents, second.agents),
    skills: byName(first.skills, second.skills),
    servers: byName(first.servers, second.servers),
    languageServers: byName(first.languageServers, second.languageServers),
    plugins: byName(first.plugins, second.plugins),
    shadowed: [...first.shadowed, ...second.shadowed],
    waiting: byValue(first.waiting, second.waiting)
      .filter(({ kind, file }) => kind !== "hook" || !hooks.some((hook) => hook.file === file)),
    watched: byValue(first.watched, second.watched),
    itemPaths: union(first.itemPaths, second.itemPaths, (path) => path),
    diagnostics: byValue(first.diagnostics, second.diagnostics),
  };
}

/** The registrations that are whole bridges. */
export function optionsOf(registrations: readonly Registration[]): BridgeOptions[] {
  return registrations.filter((registration) => registration !== "repository");
}

/** One setup for all the registrations of a folder, so that one bridge serves them and no hook fires twice. */
export function loadRegistered(
  runtime: Runtime,
  directory: string,
  registrations: readonly Registration[],
  running?: Running,
): Setup {
  const distinct = new Map(optionsOf(registrations).map((options) => [JSON.stringify(options), options]));
  const setups = [...distinct.values()].map((options) => loadSetup(runtime, directory, options, running));
  if (registrations.includes("repository")) setups.push(repositoryHooks(runtime, directory, running));
  return setups.reduce(merge);
}
