import { resolveWritten } from "../setup/mod.ts";
import { markdownBlocks, mentionsIn } from "../text/mod.ts";

/** What `@file` needs from its surroundings. */
export interface Files {
  /** The folder at which a relative path starts. */
  project: string;
  /** The folder that `~` stands for. */
  home: string;
  /** The text at an absolute path, or `undefined` when it is missing, denied or not text. */
  attach(path: string): Promise<string | undefined>;
}

/** What follows each `@` that starts a word outside fences and spans of code. */
export function findMentions(text: string): string[] {
  if (!text.includes("@")) return [];
  return markdownBlocks(text, { html: false }).flatMap((block) => block.kind === "fence" ? [] : mentionsIn(block.text));
}

async function attachment(mention: string, { project, home, attach }: Files): Promise<string | undefined> {
  const [range = "", first, last = first] = /#L(\d+)(?:-L?(\d+))?$/.exec(mention) ?? [];
  const name = mention.slice(0, mention.length - range.length);
  const path = resolveWritten(name, project, home);
  const whole = name ? await attach(path) : undefined;
  if (whole === undefined) return undefined;
  const text = range ? whole.split("\n").slice(Math.max(0, Number(first) - 1), Number(last)).join("\n") : whole;
  return `<file path=${JSON.stringify(path)}${range && ` lines="${first}-${last}"`}>\n${text.trimEnd()}\n</file>`;
}

/** Each mentioned file once, as a block of text. `#L2-5` picks lines. */
export async function attachMentions(mentions: string[], files: Files): Promise<string[]> {
  const blocks = await Promise.all([...new Set(mentions)].map(async (mention) => {
    // The sentence may go on after the name: with punctuation, or with more of the arguments.
    const names = [mention, mention.split(/\s/, 1)[0]!]
      .flatMap((name) => [name, name.replace(/[.,;:!?'"`*)\]}>]{1,8}$/, "")]);
    for (const name of new Set(names)) {
      const block = await attachment(name, files);
      if (block) return block;
    }
    return [];
  }));
  return [...new Set(blocks.flat())];
}
