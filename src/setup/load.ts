import { resolve } from "node:path";
import type { Runtime } from "../runtime/mod.ts";
import { type ClaudeState, readClaudeState } from "./claude_state.ts";
import type { Reader } from "./files.ts";
import type { Collection } from "./items/collection.ts";
import { nameSkills, resolveClashes, screenItems } from "./items/names.ts";
import { collectSource, collectSubfolder, collectUsual, type FolderPlugin } from "./items/search.ts";
import { findPlaces } from "./places.ts";
import { collectPlugin, pluginHooks, pluginLanguageServers, pluginMainAgent } from "./plugins/components.ts";
import { enabledPackages } from "./plugins/enabled.ts";
import type { Package } from "./plugins/manifest.ts";
import type { Loading } from "./progress.ts";
import { managedServers, providedServers, scopedServers } from "./servers/declared.ts";
import { resolveServers } from "./servers/resolve.ts";
import { hookSwitches } from "./settings/hook_switches.ts";
import { activeHooks } from "./settings/hooks.ts";
import { dropUnmanagedGrants } from "./settings/managed.ts";
import { mainAgent, mergeSettings } from "./settings/merge.ts";
import { poolPermissions } from "./settings/permissions.ts";
import { merged, readSettingsFiles, type SettingsFile } from "./settings/scopes.ts";
import { readTrust, trustFile } from "./trust.ts";
import type { Running, Setup, SetupOptions } from "./types.ts";
import { stringsOf, textOf } from "./values.ts";

function begin(
  runtime: Runtime,
  directory: string,
  settingsTexts: Loading["settingsTexts"],
): { loading: Loading; state: ClaudeState } {
  const reader: Reader = { runtime, diagnostics: [] };
  const places = findPlaces(runtime, directory);
  const state = readClaudeState(reader, places);
  const trust = readTrust(reader, places, state);
  // Claude Code rewrites its state file all the time, so it is watched only while trust may still arrive there.
  const watched = [{ file: trustFile(runtime) }, ...trust.by ? [] : [{ file: state.file }]];
  return {
    loading: { ...reader, places, trust, waiting: [], watched, visited: [], settingsTexts, isOn: () => false },
    state,
  };
}

function openPlugins(loading: Loading, files: SettingsFile[], loose: FolderPlugin[], options: SetupOptions): Package[] {
  const { claudePlugins: choice = !options.sources } = options;
  if (!choice) return [];
  if (choice === true) return enabledPackages(loading, files, loose);

  const { runtime, places } = loading;
  const env = { ...runtime.env, CLAUDE_CONFIG_DIR: textOf(choice.claudeConfigDir) ?? runtime.env.CLAUDE_CONFIG_DIR };
  const other =
    begin({ ...runtime, env }, resolve(places.project, textOf(choice.cwd) ?? ""), loading.settingsTexts).loading;
  const otherFiles = readSettingsFiles(other);
  const isNews = ({ name, file }: Loading["waiting"][number]) =>
    name === "enabledPlugins" && !files.some((known) => known.file === file);
  loading.waiting.push(...other.waiting.filter(isNews));
  return enabledPackages({ ...loading, places: other.places }, otherFiles, loose);
}

/**
 * Reads everything that Claude Code would load in a folder. It writes nothing and runs nothing, and every problem
 * with a file becomes a diagnostic.
 *
 * @example List a user's agents
 * ```ts
 * import assert from "node:assert/strict";
 * import { createRuntime, loadSetup } from "@scope/claude-bridge";
 *
 * const home = await Deno.makeTempDir();
 * const runtime = await createRuntime({ env: { HOME: home } });
 * runtime.fs.writeText(`${home}/.claude/agents/critic.md`, "---\nname: critic\ndescription: Finds faults\n---\nBe frank.");
 *
 * const { agents, diagnostics } = loadSetup(runtime, home);
 * assert.deepEqual([agents.map(({ name }) => name), diagnostics], [["critic"], []]);
 * runtime.fs.remove(home);
 * ```
 *
 * @param directory The folder in which the session starts.
 */
export function loadSetup(
  runtime: Runtime,
  directory: string,
  options: SetupOptions = {},
  { subfolders = [], settingsTexts = new Map() }: Running = {},
): Setup {
  const { loading, state } = begin(runtime, directory, settingsTexts);
  const { places, trust, waiting, watched, diagnostics } = loading;
  const files = readSettingsFiles(loading);
  const settings = mergeSettings(loading, files, state);
  const permissions = poolPermissions(loading, options.permissions === false ? [] : files);
  if (options.hooks !== false) loading.isOn = hookSwitches(loading, files);

  const found: Collection = { loading, agents: [], skills: [], servers: [], untrusted: new Set(), seen: new Map() };
  for (const source of [options.sources ?? []].flat()) collectSource(found, source);
  const packages = openPlugins(loading, files, options.sources ? [] : collectUsual(found), options);
  for (const pack of packages) collectPlugin(found, pack);
  for (const folder of options.sources ? [] : subfolders) collectSubfolder(found, folder);
  settings.agent = mainAgent(loading, files, packages.map((pack) => pluginMainAgent(loading, pack)).findLast(Boolean));
  const agents = resolveClashes(loading, "agent", screenItems(found, files, "agents", found.agents).eligible).winners
    .sort((a, b) => a.name < b.name ? -1 : 1);
  const { skills, shadowed } = nameSkills(
    loading,
    screenItems(found, files, "skills", found.skills),
    merged(files, "skillOverrides"),
    settings.skillListing.descriptionLength,
  );
  dropUnmanagedGrants(loading, files, skills);
  const hooks = [
    ...files.flatMap(({ hooks, trusted }) => activeHooks(loading, hooks, trusted || trust.inherited)),
    ...packages.flatMap((pack) => pluginHooks(loading, pack)),
  ];

  const inForce = new Set([...agents, ...skills]);
  const managed = managedServers(loading);
  const blocks = managed ? [managed] : [
    ...options.sources ? [] : scopedServers(loading, files, state),
    ...found.servers.filter(({ owner }) => !owner || inForce.has(owner)),
  ];
  const disabled = stringsOf(state.project.disabledMcpServers);

  return {
    places,
    trusted: !!trust.by,
    trustedBy: trust.by,
    settings,
    permissions,
    hooks,
    agents,
    skills,
    shadowed,
    servers: resolveServers(loading, [...providedServers(files), ...blocks], {
      files,
      env: settings.env,
      disabled,
      hooks: hooks.concat([...agents, ...skills].filter((item) => item.hooks.length).flatMap((item) => item.hooks)),
    }),
    languageServers: packages.flatMap((pack) => pluginLanguageServers(loading, pack)),
    plugins: packages.map(({ plugin }) => plugin),
    waiting,
    watched,
    itemPaths: loading.visited,
    diagnostics,
  };
}
