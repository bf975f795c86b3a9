import { basename, join } from "node:path";
import { kindAt, type Reader, report } from "../files.ts";
import type { Supplier } from "../progress.ts";
import { textOf } from "../values.ts";
import { enter, entriesIfAny, entriesOf, type Found, isMarkdown, locate, markdownFiles, type Search } from "../walk.ts";
import { addAgent } from "./agent.ts";
import { type Collection, readItem, searchOf, stemsOf } from "./collection.ts";
import { addSkill } from "./skill.ts";

/** The Markdown files that a path stands for: itself, or those in and below it. */
function filesAt(search: Search, path: string): Found[] {
  const top = locate(search, path);
  return top?.kind === "file" && isMarkdown(path) ? [{ ...top, names: [basename(path)] }] : markdownFiles(search, top);
}

function isSkillFile(name: string | undefined): boolean {
  return name?.toLowerCase() === "skill.md";
}

/** Collects the agents of a folder, or of one file. */
export function collectAgents(collection: Collection, supplier: Supplier, path: string): void {
  const files = filesAt(searchOf(collection.loading, supplier, "agent"), path);
  // Of two files with one name, Claude Code keeps the later.
  for (const found of files.reverse()) addAgent(collection, supplier, found);
}

/** Collects the commands of a folder, or of one file. A subfolder with a `SKILL.md` is one skill. */
export function collectCommands(collection: Collection, supplier: Supplier, path: string): void {
  const files = filesAt(searchOf(collection.loading, supplier, "command"), path);
  const folderOf = ({ names }: Found) => names.slice(0, -1).join("/");
  const isSkill = ({ names }: Found) => names.length > 1 && isSkillFile(names.at(-1));
  const skillFolders = new Set(files.filter(isSkill).map(folderOf));
  for (const found of files) {
    const kind = isSkill(found) ? "skill" : "command";
    if (kind === "command" && skillFolders.size && skillFolders.has(folderOf(found))) continue;
    const parts = kind === "skill" ? found.names.slice(0, -1) : stemsOf(found);
    const document = readItem(collection, supplier, kind, found);
    if (document) addSkill(collection, supplier, { kind, file: found.path, parts }, document);
  }
}

/** Names the workflows of a folder, which Claude Code offers as commands and only it can run. */
export function reportWorkflows(reader: Reader, folder: string): void {
  for (const { name } of entriesIfAny(reader, "command", folder).filter(({ name }) => name.endsWith(".js"))) {
    const cause = "It is a script for Claude Code's Workflow tool, which OpenCode does not have.";
    report(reader, "error", { kind: "command", name, file: join(folder, name) }, cause, "Run it in Claude Code.");
  }
}

/**
 * Collects the skills of a folder. A plugin may also name the folder of one skill.
 *
 * @param takePlugin Takes a subfolder that has a plugin's manifest.
 */
export function collectSkills(
  collection: Collection,
  supplier: Supplier,
  path: string,
  takePlugin?: (folder: string) => void,
): void {
  const { loading } = collection;
  const search = searchOf(loading, supplier, "skill");
  const top = locate(search, path);
  if (top?.kind !== "directory") return;
  const entries = entriesOf(loading, "skill", path);

  const add = (folder: Found, inside: typeof entries) => {
    const entry = inside.find(({ name }) => isSkillFile(name));
    const found = entry && enter(search, folder, entry);
    const document = found && readItem(collection, supplier, "skill", found);
    if (document) {
      // A skill at a plugin's root cannot go by its folder, whose name is the plugin's version.
      const own = folder.names[0] ?? textOf(document.fields.name) ?? basename(path);
      const parts = [supplier.scope === "plugin" ? own.replace(/[^\w-]/g, "-") : own];
      addSkill(collection, supplier, { kind: "skill", file: found.path, parts }, document);
    }
    return !!entry;
  };
  if (supplier.scope === "plugin" && add(top, entries)) return;

  for (const entry of entries) {
    const folder = enter(search, top, entry);
    if (!folder) continue;
    const inside = folder.kind === "directory" ? entriesOf(loading, "skill", folder.path) : undefined;
    const isPlugin = takePlugin && inside?.some(({ name }) => name === ".claude-plugin") &&
      kindAt(loading.runtime, join(folder.path, ".claude-plugin", "plugin.json"));
    if (isPlugin) takePlugin(folder.path);
    if (inside ? !add(folder, inside) && !isPlugin && entry.name[0] !== "." : isMarkdown(entry.name)) {
      const remedy = "If it is meant as a skill, put it at skills/<name>/SKILL.md.";
      const subject = { kind: "skill", name: entry.name, file: folder.path } as const;
      report(loading, "info", subject, "It is not a folder with a SKILL.md, so it is skipped.", remedy);
    }
  }
}
