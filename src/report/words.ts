import { sep } from "node:path";
import { describeHook } from "../hooks/mod.ts";
import { withoutSecrets } from "../runtime/secrets.ts";
import type { Hook, Places } from "../setup/types.ts";

/** Colours a text, or leaves it as it is. */
export type Style = (colour: "red" | "yellow" | "green" | "gray" | "bold", text: string) => string;

/** The style that adds nothing. */
export const PLAIN: Style = (_, text) => text;

/** One line in which the characters that could steer a terminal, or hide text on it, are spelled out. */
export function printable(text: string): string {
  return text.replace(
    // deno-lint-ignore no-control-regex
    /[\0-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (mark) => mark < " " ? JSON.stringify(mark).slice(1, -1) : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Gives the function that makes a line printable, with its paths starting at the project or at `~`. */
export function shortener({ project, home }: Pick<Places, "project" | "home">): (text: string) => string {
  const from = (folder: string) => new RegExp(`(?<![\\w./-])${(folder + sep).replace(/\W/g, "\\$&")}`, "g");
  const [inProject, inHome] = [from(project), from(home)];
  return (text) => printable(text.replace(inProject, "").replace(inHome, `~${sep}`));
}

/** When a hook runs. */
export function hookTrigger({ event, matcher, condition }: Hook): string {
  return withoutSecrets(`${event}${matcher ? `[${matcher}]` : ""}${condition ? ` if ${condition.text}` : ""}`);
}

/** When a hook runs, and what. */
export const hookTitle = (hook: Hook): string => `${hookTrigger(hook)}: ${describeHook(hook)}`;
