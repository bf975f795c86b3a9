import { basename, dirname, join, sep } from "node:path";
import type { Taken } from "../catalogue/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import {
  ancestry,
  type Fields,
  fieldsOf,
  findPlaces,
  type Found,
  isString,
  kindAt,
  locate,
  markdownFiles,
  parseDocument,
  type Places,
  readText,
  resolveWritten,
  type Search,
  stringsOf,
} from "../setup/start.ts";
import { bothNumbers, configFolders, searchedFolders } from "./config_folders.ts";
import type { OpenCodeProfile } from "./profile.ts";

const SKILL_FILE = "SKILL.md";

/** The Markdown files in and below a folder. Faults in them are OpenCode's to report. */
function filesIn(runtime: Runtime, folder: string): Found[] {
  const search: Search = { reader: { runtime, diagnostics: [] }, kind: "settings", mayFollow: () => true };
  return markdownFiles(search, locate(search, folder));
}

function declaredName(runtime: Runtime, { path }: Found): string | undefined {
  const text = readText({ runtime, diagnostics: [] }, { kind: "settings", file: path });
  const { name } = parseDocument(runtime, text ?? "").fields;
  return isString(name) ? name : undefined;
}

const pathName = ({ names }: Found) => names.join("/").slice(0, -".md".length);

/** Whether a skill's file is one of Claude's, which users often link to or from OpenCode's folders. */
export function isClaudeSkill(
  { fs }: Runtime,
  { config, folders }: Places,
  { path, real }: Pick<Found, "path" | "real">,
): boolean {
  const twins = [config, ...folders.map((folder) => join(folder, ".claude"))]
    .map((folder) => join(folder, "skills", basename(dirname(path)), SKILL_FILE));
  return [path, real].some((each) => each.includes(`${sep}.claude${sep}`)) ||
    twins.some((twin) => fs.realPath(twin) === real);
}

/** The skills of a folder, where paths name them: a loose file at the top, or a folder that no other skill holds. */
function skillsByPath(files: Found[]): string[] {
  const skills = new Set(files.filter(({ path }) => basename(path) === SKILL_FILE).map(({ path }) => dirname(path)));
  const outermost = [...skills].filter((folder) => !ancestry(dirname(folder)).some((parent) => skills.has(parent)));
  const loose = files.filter(({ names }) => names.length === 1 && names[0] !== SKILL_FILE);
  return [...outermost.map((folder) => basename(folder)), ...loose.map(pathName)];
}

/**
 * The names that the user has given to agents, commands, skills and servers in OpenCode itself.
 *
 * @param directory The folder in which OpenCode starts.
 * @param configs The values of OpenCode's config: merged, or one for each file.
 */
export function takenNames(
  runtime: Runtime,
  directory: string,
  { config: layout }: Pick<OpenCodeProfile, "config">,
  configs: readonly object[],
): Taken {
  const places = findPlaces(runtime, directory);
  const isDeclared = layout.namesFrom === "front matter";
  const folders = configFolders(runtime, places, layout).filter((folder) => kindAt(runtime, folder));
  const foldersFor = (noun: string) => folders.flatMap((folder) => bothNumbers(noun).map((name) => join(folder, name)));
  const valuesOf = (key: string) => configs.map((config) => (config as Fields)[key]);

  const defined = (noun: string) => [
    ...bothNumbers(noun).flatMap(valuesOf).flatMap((items) => Object.keys(fieldsOf(items))),
    ...foldersFor(noun).flatMap((folder) => filesIn(runtime, folder))
      .map((file) => isDeclared && declaredName(runtime, file) || pathName(file)),
  ];
  const skillsIn = (folder: string) => {
    const files = filesIn(runtime, folder).filter((file) => !isClaudeSkill(runtime, places, file));
    if (!isDeclared) return skillsByPath(files);
    return files.filter(({ path }) => basename(path) === SKILL_FILE).flatMap((file) =>
      declaredName(runtime, file) ?? []
    );
  };
  // OpenCode 2's own syntax is a plain list of folders, and a map of servers under `servers`.
  const namedSkillFolders = valuesOf("skills").flatMap((skills) => stringsOf(fieldsOf(skills).paths ?? skills))
    .map((path) => resolveWritten(path, places.project, runtime.home));
  const sharedSkillFolders = (layout.prefersSharedSkills ? [runtime.home, ...searchedFolders(places, layout)] : [])
    .map((parent) => join(parent, ".agents", "skills"));
  const servers = valuesOf("mcp").map(fieldsOf)
    .flatMap(({ servers, ...others }) => Object.keys({ ...others, ...fieldsOf(servers) }));
  return {
    // "Mode" is OpenCode's older word for an agent.
    agents: new Set([...defined("agent"), ...defined("mode")]),
    commands: new Set(defined("command")),
    skills: new Set([...foldersFor("skill"), ...namedSkillFolders, ...sharedSkillFolders].flatMap(skillsIn)),
    servers: new Set(servers),
  };
}
