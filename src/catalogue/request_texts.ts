import type { Profile } from "../claude/mod.ts";
import type { Memory, MemoryFile, Skill } from "../setup/mod.ts";
import type { Loaded } from "./catalogue.ts";

// The texts that a setup adds to every request. A session sends them, and `doctor` weighs them.

const CHARACTERS_PER_TOKEN = 4;
const USUAL_WINDOW = 200_000;
const DESCRIBED = "Load one of these skills with the skill tool when a task matches it:";
const NAMED = "By name only:";

const KINDS: Record<MemoryFile["type"], string> = {
  Managed: "the organisation's instructions",
  User: "the user's instructions for all projects",
  Project: "the project's instructions",
  Local: "the user's own instructions for this project",
  AutoMem: "notes kept from earlier conversations",
};

/** A memory file as the model reads it. */
export const memoryText = ({ file, type, text }: MemoryFile): string =>
  `Contents of ${file} (${KINDS[type]}):\n\n${text.trim()}`;

/** An output style as the model reads it. */
export const styleText = ({ name, text }: NonNullable<Memory["style"]>): string =>
  `# Output style: ${name}\n\n${text.trim()}`;

/** A skill or an agent on the model's list. OpenCode lists agents in this form by itself. */
export const listedLine = (name: string, description: string): string => `- ${name}: ${description}`;

/** Tells the model what the tools that Claude's prompts name are called here, if the setup has such prompts. */
export function toolNameNote({ setup }: Loaded, { toolIds }: Profile): string | undefined {
  if (setup.agents.length === 0 && !setup.skills.some(({ modelInvocable }) => modelInvocable)) return undefined;
  const names = ["Agent", "AskUserQuestion", "Bash"].map((name) => `${name} is \`${toolIds.get(name)}\``);
  return `Some instructions were written for Claude Code and use its tool names. Here ${names.join(", ")}, ` +
    "Task means Agent, mcp__server__tool is `server_tool`, and the others are in lower case.";
}

/** The characters in a share of a model's context window, which is given in tokens where it is known. */
export const shareOfWindow = (share: number, window?: number): number =>
  Math.floor(share * (window || USUAL_WINDOW) * CHARACTERS_PER_TOKEN);

/** What the model is told of the skills. */
export interface SkillListing {
  /** Empty when there is no skill to tell of. */
  text: string;
  /** Each skill with its part of the text. `trimmed` means that the budget had no room for its description. */
  entries: { name: string; skill: Skill; text: string; form: "described" | "trimmed" | "name-only" }[];
}

/**
 * Lists the skills within Claude Code's budget. Every name stays, even past it. What is left goes to descriptions: of
 * the skills most used in Claude Code first, and otherwise by rank.
 *
 * @param isAllowed Whether the model may load the skill that has this name in OpenCode.
 */
export function skillListing(
  { setup: { settings }, catalogue }: Loaded,
  window?: number,
  isAllowed: (name: string) => boolean = () => true,
): SkillListing {
  const { characters, share, uses } = settings.skillListing;
  const entries: SkillListing["entries"] = [];
  let room = (characters ?? shareOfWindow(share, window)) - `${DESCRIBED}\n${NAMED}`.length;
  for (const [name, skill] of catalogue.skills) {
    if (!skill.modelInvocable || skill.unlisted || skill.aliases.includes(name) || !isAllowed(name)) continue;
    entries.push({ name, skill, text: ` ${name},`, form: skill.nameOnly ? "name-only" : "trimmed" });
    room -= entries.at(-1)!.text.length;
  }
  const usesOf = ({ skill }: typeof entries[number]) => uses.get(skill.name) ?? 0;
  for (const entry of entries.filter(({ form }) => form === "trimmed").sort((a, b) => usesOf(b) - usesOf(a))) {
    const text = `\n${listedLine(entry.name, entry.skill.description)}`;
    if (text.length - entry.text.length > room) continue;
    room -= text.length - entry.text.length;
    Object.assign(entry, { text, form: "described" });
  }
  const part = (described: boolean) =>
    entries.filter(({ form }) => (form === "described") === described).map(({ text }) => text).join("");
  const named = part(false) && `\n${NAMED}${part(false).slice(0, -1)}`;
  return { entries, text: entries.length > 0 ? DESCRIBED + part(true) + named : "" };
}
