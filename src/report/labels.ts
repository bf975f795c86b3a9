import { sep } from "node:path";
import { describeHook } from "../hooks/mod.ts";
import { withoutSecrets } from "../runtime/mod.ts";
import type { Hook, Places } from "../setup/mod.ts";
import { printable } from "../text/mod.ts";

/** Colours a text, or leaves it as it is. */
export type Style = (colour: "red" | "yellow" | "green" | "gray" | "bold", text: string) => string;

/** The style that adds nothing. */
export const PLAIN: Style = (_, text) => text;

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
