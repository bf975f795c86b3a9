import { dirname, join, relative, sep } from "node:path";
import { ancestry, globMatcher, globsOf, kindAt, type Skill } from "../../setup/mod.ts";
import { tellEveryone } from "../reload/problems.ts";
import { refresh } from "../reload/reload.ts";
import type { BridgeState, Session } from "../session/state.ts";

const matchers = new WeakMap<Skill, (path: string) => boolean>();

function appliesTo(bridge: BridgeState, skill: Skill, path: string): boolean {
  const tell = (cause: string, remedy: string) => tellEveryone(bridge, `${skill.file}: ${cause} ${remedy}`);
  if (!matchers.has(skill)) matchers.set(skill, globMatcher(globsOf(skill.paths), tell));
  return matchers.get(skill)!(path);
}

/**
 * Tells the model of the skills that a touched file brings in: those whose `paths` match it, and those in its
 * folders' own `.claude/skills`. They stay off the system prompt's list, which must not change.
 */
export async function skillsForTouch(bridge: BridgeState, session: Session, file: string): Promise<string[]> {
  const { runtime, host, setup: { places: { project } } } = bridge;
  const { subfolders } = host.folder.running;
  if (!file.startsWith(project + sep)) return [];
  const found = ancestry(dirname(file)).filter((folder) =>
    folder.startsWith(project + sep) && !subfolders.includes(folder) && !folder.includes(`${sep}node_modules`) &&
    kindAt(runtime, join(folder, ".claude", "skills")) === "directory"
  );
  subfolders.push(...found);
  if (found.length > 0) await refresh(bridge, true);

  const fresh = [...bridge.catalogue.skills].filter(([name, skill]) =>
    skill.paths && skill.modelInvocable && !skill.aliases.includes(name) && !session.skills.offered.has(name) &&
    appliesTo(bridge, skill, relative(project, file))
  );
  for (const [name] of fresh) session.skills.offered.add(name);
  const lines = fresh.map(([name, { description }]) => `- ${name}: ${description}`);
  return lines.length > 0 ? [`These skills are now available through the skill tool:\n${lines.join("\n")}`] : [];
}
