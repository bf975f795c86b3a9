import { basename, join } from "node:path";
import { readText, report } from "../files.ts";
import { parseDocument } from "../front_matter.ts";
import type { Memory, Plugin } from "../types.ts";
import { flagOf, textOf } from "../values.ts";
import { fillVariables, pluginVariables } from "../variables.ts";
import { locate, markdownFiles } from "../walk.ts";
import { isRefused, memorySearch, type Reading } from "./reading.ts";

type Style = NonNullable<Memory["style"]>;

/** The styles that Claude Code has without files, in our own words. */
const BUILT_IN = new Map([
  ["concise", "Lead with the result. Keep replies short, with no preamble or recap, unless the user asks for detail."],
  [
    "proactive",
    "Start on the work at once. Settle routine choices yourself, and ask only before a step that is hard to undo.",
  ],
  [
    "explanatory",
    "Teach as you work. Around each change, add a short note headed Insight on why it is done this way in this codebase.",
  ],
  [
    "learning",
    "Help the user learn by doing. Explain your choices, and where a few lines hold a real design decision, mark the " +
    "place with TODO(human), say what is needed, and wait for the user to write them.",
  ],
]);

function stylesAt(
  reader: Reading,
  path: string,
  type: "User" | "Project",
  plugin?: Plugin,
): (Style & { forced: boolean })[] {
  const search = memorySearch(reader, type);
  const top = locate(search, path);
  return (top?.kind === "file" ? [top] : markdownFiles(search, top)).flatMap(({ path: file, real }) => {
    reader.visited?.push(file);
    if (file !== real && isRefused(reader, file, [real])) return [];
    const source = readText(reader, { kind: "memory", file });
    if (source === undefined) return [];
    const { fields, body } = parseDocument(reader.runtime, source);
    const name = textOf(fields.name) ?? basename(file).slice(0, -".md".length);
    return {
      name: plugin ? `${plugin.name}:${name}` : name,
      file,
      text: fillVariables(body, pluginVariables(plugin)),
      forced: !!plugin && !!flagOf(fields["force-for-plugin"]),
    };
  });
}

/** The output style in force: one that a plugin forces, else the one that the settings name. */
export function chooseStyle(reader: Reading): Style | undefined {
  const { places, plugins, settings: { outputStyle: chosen = "default" } } = reader.setup;
  const ofPlugins = plugins.flatMap((plugin) =>
    (plugin.outputStyles ?? []).flatMap((path) => stylesAt(reader, path, "User", plugin))
  );
  const isDefault = chosen.toLowerCase() === "default";
  const style = ofPlugins.find(({ forced }) => forced) ?? (isDefault ? undefined : [
    ...stylesAt(reader, join(places.managed, ".claude", "output-styles"), "User"),
    ...places.folders.flatMap((folder) => stylesAt(reader, join(folder, ".claude", "output-styles"), "Project")),
    ...stylesAt(reader, join(places.config, "output-styles"), "User"),
    ...ofPlugins,
  ].find(({ name }) => name === chosen));
  if (style || isDefault) return style && { name: style.name, file: style.file, text: style.text };

  const text = BUILT_IN.get(chosen.toLowerCase());
  if (text) return { name: chosen, file: "built-in", text };
  const subject = { kind: "memory", name: chosen, file: join(places.config, "output-styles") } as const;
  return report(reader, "error", subject, `There is no output style named "${chosen}".`, 'Correct "outputStyle".');
}
