import type { ToolContext } from "@opencode-ai/plugin";
import { dirname, join } from "node:path";
import { request } from "./api.ts";
import { cacheFolder } from "./skill_cache.ts";
import type { V1 } from "./state.ts";

const LISTING = /<available_skills>\n(.*?)<\/available_skills>|No skills are currently available\./s;
const LISTED = / {2}<skill>\n\s*<name>(.*?)<\/name>.*?<location>(.*?)<\/location>\n\s*<\/skill>\n/gs;
const SAMPLED_FILES = 10;

const escaped = (text: string) =>
  text.replace(/[&<>"']/g, (mark) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" })[mark]!);

/** A system prompt whose list of skills has only OpenCode's own. The bridge lists Claude's, within their budget. */
export function withoutOurSkills(v1: V1, system: string): string {
  const { setup, catalogue } = v1.folder.loaded;
  if (catalogue.skills.size + setup.shadowed.length === 0) return system;
  return system.replace(LISTING, (_, native = "") => {
    const files = new Set([...setup.skills, ...setup.shadowed].map(({ file }) => escaped(file)));
    const cache = escaped(cacheFolder(v1.folder));
    const theirs = native.replace(
      LISTED,
      (entry: string, name: string, file: string) =>
        catalogue.skills.has(name) || files.has(file) || file.startsWith(cache) ? "" : entry,
    );
    return theirs && `<available_skills>\n${theirs}</available_skills>`;
  });
}

/**
 * Stands in for OpenCode's skill tool, which takes no arguments and knows only skills that are files of its kind.
 * The text of one of Claude's skills is filled in by the bridge afterwards.
 */
export async function skillTool(
  { folder: { runtime, loaded: { setup, catalogue } }, client }: V1,
  { name }: { name: string },
  context: ToolContext,
): Promise<object> {
  await context.ask({ permission: "skill", patterns: [name], always: [name], metadata: {} });
  const loaded = (file: string, output: string) => ({
    title: `Loaded skill: ${name}`,
    output,
    metadata: { name, dir: dirname(file) },
  });
  const ours = catalogue.skills.get(name);
  if (ours) return loaded(ours.file, "");

  const native = await request<{ name: string; location: string; content: string }[]>(client, "get", "/skill");
  const { location, content } = native.find((skill) => skill.name === name) ?? {};
  if (!location || setup.shadowed.some(({ file }) => file === location)) {
    throw new Error(`There is no skill "${name}".`);
  }
  const { fs } = runtime;
  const folder = dirname(location);
  const files = fs.stat(location)
    ? fs.list(folder).filter((entry) => entry.name !== "SKILL.md").slice(0, SAMPLED_FILES)
    : [];
  const lines = [
    content?.trim(),
    "",
    `Base directory for this skill: ${folder}`,
    ...files.map((entry) => `<file>${join(folder, entry.name)}</file>`),
  ];
  return loaded(location, `<skill_content name="${name}">\n${lines.join("\n")}\n</skill_content>`);
}
