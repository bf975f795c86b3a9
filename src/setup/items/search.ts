import { basename, join, relative, sep } from "node:path";
import { kindAt, readJson, report } from "../files.ts";
import { isInside, resolveWritten } from "../paths.ts";
import { dataFolder } from "../plugins/installs.ts";
import type { Supplier } from "../progress.ts";
import type { Source } from "../types.ts";
import { textOf } from "../values.ts";
import type { Collection } from "./collection.ts";
import { collectAgents, collectCommands, collectSkills, reportWorkflows } from "./folders.ts";

const COLLECTORS = [["agents", collectAgents], ["skills", collectSkills], ["commands", collectCommands]] as const;

/** A plugin that lies in a skills folder. */
export interface FolderPlugin {
  /** Its folder. */
  root: string;
  /** Whether what it supplies may execute. */
  trusted: boolean;
}

/** Collects the items of the organisation, the user and the project, and gives the plugins found among the skills. */
export function collectUsual(collection: Collection): FolderPlugin[] {
  const { places, trust, runtime, visited } = collection.loading;
  type Place = [folder: string, Supplier];
  const present = (list: Place[]) =>
    list.filter(([folder]) => {
      if (kindAt(runtime, folder) === "directory") return true;
      visited.push(...COLLECTORS.map(([name]) => join(folder, name)));
    });
  const managed = present([[join(places.managed, ".claude"), { scope: "managed", trusted: true }]]);
  const user = present([[places.config, { scope: "user", trusted: true }]]);
  const project = present(
    places.folders.map((folder) => [join(folder, ".claude"), { scope: "project", trusted: !!trust.by }]),
  ).filter(([folder]) => folder !== runtime.fs.realPath(places.config));

  // The project's agents beat the user's, but the user's skills beat the project's.
  for (const [folder, supplier] of [...managed, ...project, ...user]) {
    collectAgents(collection, supplier, join(folder, "agents"));
  }
  const ranked = [...managed, ...user, ...project];
  const plugins: FolderPlugin[] = [];
  for (const [folder, supplier] of ranked) {
    const takePlugin = (root: string) => plugins.push({ root, trusted: supplier.trusted });
    collectSkills(collection, supplier, join(folder, "skills"), takePlugin);
  }
  for (const [folder, supplier] of ranked) {
    collectCommands(collection, supplier, join(folder, "commands"));
    reportWorkflows(collection.loading, join(folder, "workflows"));
  }
  return plugins;
}

/** Collects the skills of a folder below the start folder. They apply to its files, and take its path on a clash. */
export function collectSubfolder(collection: Collection, folder: string): void {
  const { loading: { places, trust }, skills } = collection;
  const taken = new Set(skills.map(({ name }) => name));
  const path = relative(places.project, folder).replaceAll(sep, "/");
  const known = skills.length;
  collectSkills(collection, { scope: "project", trusted: !!trust.by }, join(folder, ".claude", "skills"));
  for (const skill of skills.slice(known)) {
    if (taken.has(skill.name)) skill.name = `${path}:${skill.name}`;
    Object.assign(skill, { unlisted: true, paths: [`/${path.replace(/[*?[\]{},]/g, "?")}/`] });
  }
}

/** Collects the items of one entry of the `sources` option. */
export function collectSource(collection: Collection, source: Source): void {
  const { loading } = collection;
  const { project, home } = loading.places;
  const dir = textOf(source?.dir);
  const root = dir && resolveWritten(dir, project, home);
  if (!root || kindAt(loading.runtime, root) !== "directory") {
    if (root) loading.visited.push(root);
    const subject = { kind: "plugin", name: dir, file: root || project } as const;
    return report(loading, "warning", subject, "This entry of sources is not a folder.", 'Correct its "dir".');
  }
  // A relative path leads into whichever project is open, so what it holds needs that project's trust.
  const isRelative = root !== resolveWritten(dir, join(project, "other"), home);
  const namespace = textOf(source.namespace);
  const name = namespace ?? basename(root);
  const id = `${name}@source`;
  const plugin = { id, name, root, data: dataFolder(loading, id), options: {} };
  const supplier: Supplier = { scope: "source", trusted: !isRelative || !!loading.trust.by, plugin, namespace };

  for (const [key, collect] of COLLECTORS) {
    const written = source[key] ?? key;
    if (written === false) continue;
    const folder = join(root, textOf(written) ?? key);
    if (isInside(root, folder)) collect(collection, supplier, folder);
    else report(loading, "error", { kind: "plugin", name, file: root }, `"${key}" leaves its folder.`, "Correct it.");
  }
  const file = join(root, ".mcp.json");
  loading.visited.push(file);
  const servers = readJson(loading, "server", file);
  if (servers) collection.servers.push({ supplier, file, entries: servers.mcpServers ?? servers });
}
