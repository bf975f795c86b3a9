/**
 * Finds all that trusting a repository would release. That is more than waits in one start folder: trust covers the
 * whole repository, and lets in links and plugins that have powers of their own.
 *
 * @module
 */
import { join } from "node:path";
import { collectSecrets, type Runtime, secretsIn } from "../runtime/mod.ts";
import {
  describeHandler,
  describePowers,
  describeServer,
  entriesIfAny,
  loadMemory,
  type Origin,
  realOr,
  type Setup,
  type Waiting,
} from "../setup/mod.ts";

/** Loads the setup of a start folder. */
export type LoadFolder = (runtime: Runtime, directory: string) => Setup;

const MOST_FOLDERS = 50_000;

/** The folders in and below `top` that have Claude Code's files, leaving out repositories that need their own trust. */
function startFolders(runtime: Runtime, top: string): { folders: string[]; complete: boolean } {
  const folders: string[] = [];
  const queue = [top];
  for (const [count, folder] of queue.entries()) {
    if (count === MOST_FOLDERS) return { folders, complete: false };
    const entries = entriesIfAny({ runtime, diagnostics: [] }, "settings", folder);
    const has = (wanted: string) => entries.some(({ name }) => name === wanted);
    if (folder !== top && has(".git")) continue;
    if (has(".claude") || has(".mcp.json")) folders.push(folder);
    for (const { name, kind } of entries) {
      if (kind === "directory" && ![".git", ".claude", "node_modules"].includes(name)) queue.push(join(folder, name));
    }
  }
  return { folders, complete: true };
}

/** The powers that only a trusted load shows: those of the plugins and the linked files that it lets in. */
function broughtIn(runtime: Runtime, now: Setup, trusted: Setup): Waiting[] {
  const known = new Set([...now.agents, ...now.skills, ...now.shadowed].map(({ file }) => file));
  const isOfNewPlugin = ({ scope, plugin }: Origin) =>
    scope === "plugin" && !now.plugins.some(({ id }) => id === plugin?.id);
  const skills = trusted.skills.filter(({ file }) => !known.has(file));
  const items = [...trusted.agents.filter(({ file }) => !known.has(file)), ...skills];
  const servers = trusted.servers.filter((server) =>
    isOfNewPlugin(server) || items.some(({ file }) => file === server.file)
  );
  const memoryOf = (setup: Setup) => {
    const { always, conditional, style } = loadMemory(runtime, setup);
    return [...always, ...conditional, ...style ? [style] : []].map(({ file }) => file);
  };
  const knownMemory = new Set(memoryOf(now));
  // A server that has been loaded has its variables filled in.
  const { redact } = collectSecrets(
    secretsIn([runtime.env, trusted.settings.env, trusted.plugins.map(({ options }) => options)]),
  );

  const entry = (kind: Waiting["kind"], name: string, file: string, effect: string): Waiting => ({
    kind,
    name,
    file,
    effect,
    needs: "trust",
  });
  return [
    ...[...trusted.hooks.filter(isOfNewPlugin), ...items.flatMap(({ hooks }) => hooks)]
      .map(({ event, file, handler }) => entry("hook", event, file, describeHandler(handler))),
    ...skills.map((skill) =>
      entry(skill.kind, skill.name, skill.file, describePowers({ runtime, places: now.places }, skill).join("\n"))
    ),
    ...servers.map(({ name, file, transport }) =>
      entry("server", name, file, redact(describeServer({ ...transport })))
    ),
    ...trusted.languageServers.filter(isOfNewPlugin).map(({ name, file, command, env }) =>
      entry("lsp", name, file, redact(describeServer({ command, env })))
    ),
    ...memoryOf(trusted).filter((file) => !knownMemory.has(file) && realOr(runtime, file) !== file)
      .map((file) => entry("memory", "link", file, `reads ${realOr(runtime, file)}`)),
  ].filter(({ effect }) => effect);
}

/** All that a yes would release, and whether the whole repository was searched for it. */
export function releasedByTrust(
  runtime: Runtime,
  setup: Setup,
  load: LoadFolder,
): { waiting: Waiting[]; complete: boolean } {
  const { project, root, checkout } = setup.places;
  if (setup.trusted) return { waiting: setup.waiting, complete: true };
  const { folders, complete } = startFolders(runtime, root);
  const trusting = { ...runtime, env: { ...runtime.env, CLAUDE_BRIDGE_TRUST: checkout } };
  const all = [...new Set([project, ...folders])].flatMap((folder) => {
    const now = folder === project ? setup : load(runtime, folder);
    return [...now.waiting, ...broughtIn(runtime, now, load(trusting, folder))];
  });
  return { waiting: [...new Map(all.map((held) => [JSON.stringify(held), held])).values()], complete };
}
