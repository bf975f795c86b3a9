import { basename, join, sep } from "node:path";
import { type Folder, folderOptions } from "../../../catalogue/mod.ts";
import { type FileSystem, xdgFolder } from "../../../runtime/start.ts";
import { fillVariables, type Skill } from "../../../setup/start.ts";
import { shortHash } from "../../../text/start.ts";

/** Opens every file that we write, which is how pruning tells them from anyone else's. */
const MARK = "---\n# Written by claude-bridge.\n";
/** OpenCode gives every agent a rule for every skill folder, and past this many rules its start-up crawls. */
const MOST_RULES = 50_000;

const NATIVE_FOLDER = `${sep}.claude${sep}skills${sep}`;

function isFoundNatively({ scope, declaredName, file }: Skill, name: string): boolean {
  return scope !== "plugin" && declaredName === name && file.includes(NATIVE_FOLDER);
}

function cachedText(name: string, { description, body, plugin }: Skill): string {
  const text = plugin ? fillVariables(body, { CLAUDE_PLUGIN_ROOT: plugin.root }) : body;
  return `${MARK}name: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n${text}`;
}

function synchronize(fs: FileSystem, root: string, wanted: Map<string, string>): void {
  const textIn = (folder: string) =>
    fs.stat(join(folder, "SKILL.md"))?.kind === "file" ? fs.readText(join(folder, "SKILL.md")) : "";
  for (const [name, text] of wanted) {
    if (textIn(join(root, name)) !== text) fs.writeText(join(root, name, "SKILL.md"), text);
  }
  for (const { name, kind } of fs.stat(root) ? fs.list(root) : []) {
    const folder = join(root, name);
    if (wanted.has(name) || kind !== "directory" || !textIn(folder).startsWith(MARK)) continue;
    fs.remove(fs.list(folder).length === 1 ? folder : join(folder, "SKILL.md"));
  }
}

/** Where a project's skill files are kept. Each project has its own, so none prunes another's. */
export function cacheFolder(folder: Folder): string {
  const root = folderOptions(folder).cacheRoot ?? join(xdgFolder(folder.runtime, "cache"), "skills");
  return join(root, `${basename(folder.directory)}-${shortHash(folder.directory)}`);
}

/**
 * Writes the skills that OpenCode 1 does not find by itself, so that its own skill menu lists them.
 * The model's list and the skill tool do not depend on these files. Gives their folder, if there are any.
 */
export function cacheSkills(folder: Folder): string | undefined {
  const { catalogue } = folder.loaded;
  const skills = [...catalogue.skills].filter(([name, skill]) =>
    skill.kind === "skill" && skill.modelInvocable && !isFoundNatively(skill, name) && !skill.aliases.includes(name)
  );
  const fitting = skills.slice(0, MOST_RULES / (catalogue.agents.size + 10));
  if (fitting.length < skills.length) {
    folder.runtime.log(
      "info",
      `${skills.length - fitting.length} skills are left off the /skills menu. They still load by name.`,
    );
  }
  const safe = (name: string) =>
    /^\w[\w-]{0,100}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "-").slice(0, 100)}-${shortHash(name)}`;
  const root = cacheFolder(folder);
  try {
    synchronize(
      folder.runtime.fs,
      root,
      new Map(fitting.map(([name, skill]) => [safe(name), cachedText(name, skill)])),
    );
  } catch (error) {
    folder.runtime.log("warn", `Could not update the skill cache ${root}: ${(error as Error).message}`);
  }
  return fitting.length > 0 ? root : undefined;
}
