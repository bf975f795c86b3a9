import type { Skill } from "../setup/mod.ts";
import type { Placeholders, Value } from "./placeholders.ts";
import { findQuoting, MARKER, marker, plainOnly, type Quote } from "./quoting.ts";

/** We have no PowerShell parser, so only text that is data in any of its contexts is filled in. */
const forPowerShell: Quote = (value) =>
  plainOnly({ ...value, text: value.text.replaceAll("\\", "/") }) === undefined ? undefined : value.text;

function countEndings(script: string, delimiters: string[]): number {
  return script.split("\n").filter((line) => delimiters.some((end) => line.replace(/^\t+/, "").startsWith(end))).length;
}

/** Fills in an embedded command so that every value stays data. Throws when a value cannot. */
export function fillScript(template: string, placeholders: Placeholders, skill: Skill, home: string): string {
  const values = new Map<string, Value>();
  const marked = placeholders.fill(template, ({ text, words }) => {
    if (!words.length) return "";
    // Quoting would keep the shell from expanding a typed `~/`.
    values.set(marker(values.size), { text, words: words.map((word) => word.replace(/^~(?=\/|$)/, () => home)) });
    return marker(values.size - 1);
  });
  if (!values.size) return marked;

  const refuse = (): never => {
    throw new Error(
      `/${skill.name} was not run: a value filled into \`${template}\` would be read as shell code there. ` +
        `Pass plainer text, or move the placeholder in ${skill.file} into a quoted argument.`,
    );
  };
  const { quotes, delimiters } = findQuoting(marked);
  const script = marked.replace(MARKER, (key) => {
    const quote = skill.shell === "powershell" ? forPowerShell : quotes.get(key);
    return quote && values.has(key) ? quote(values.get(key)!) ?? refuse() : "";
  });
  // No escape keeps a line from ending a heredoc.
  return countEndings(script, delimiters) > countEndings(marked, delimiters) ? refuse() : script;
}
