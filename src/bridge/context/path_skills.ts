import { dirname, join, relative, sep } from "node:path";
import { kindAt } from "../../setup/files.ts";
import { globMatcher, globsOf } from "../../setup/memory/globs.ts";
import { ancestry } from "../../setup/paths.ts";
import type { Skill } from "../../setup/types.ts";
import { reload } from "../loading/reload.ts";
import type { Bridge, Session } from "../state.ts";

const matchers = new WeakMap<Skill, (path: string) => boolean>();

function appliesTo(skill: Skill, path: string): boolean {
  if (!matchers.has(skill)) matchers.set(skill, globMatcher(globsOf(skill.paths)));
  return matchers.get(skill)!(path);
}

/**
 * Tells the model of the skills that a touched file brings in: those whose `paths` match it, and those in its
 * folders' own `.claude/skills`. They stay off the system prompt's list, which must not change.
 */
export async function skillsForTouch(bridge: Bridge, session: Session, file: string): Promise<string[]> {
  const { runtime, subfolders, setup: { places: { project } } } = bridge;
  if (!file.startsWith(project + sep)) return [];
  const found = ancestry(dirname(file)).filter((folder) =>
    folder.startsWith(project + sep) && !subfolders.has(folder) && !folder.includes(`${sep}node_modules`) &&
    kindAt(runtime, join(folder, ".claude", "skills")) === "directory"
  );
  for (const folder of found) subfolders.add(folder);
  if (found.length > 0) await reload(bridge);

  const fresh = [...bridge.catalogue.skills].filter(([name, skill]) =>
    skill.paths && skill.modelInvocable && !skill.aliases.includes(name) && !session.offered.has(name) &&
    appliesTo(skill, relative(project, file))
  );
  for (const [name] of fresh) session.offered.add(name);
  const lines = fresh.map(([name, { description }]) => `- ${name}: ${description}`);
  return lines.length > 0 ? [`These skills are now available through the skill tool:\n${lines.join("\n")}`] : [];
}
