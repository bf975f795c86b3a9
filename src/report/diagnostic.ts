import { join, sep } from "node:path";
import { withoutSecrets } from "../runtime/start.ts";
import type { Diagnostic, Setup } from "../setup/mod.ts";
import { printable } from "../text/start.ts";
import type { Explanation, Status } from "./types.ts";

/** Something in the setup that will not work. */
export const fault = (cause: string, remedy: string): Explanation => ({ severity: "error", cause, remedy });

/** Something that runs, with a difference or a doubt. */
export const doubt = (cause: string, remedy: string): Explanation => ({ severity: "warning", cause, remedy });

/** Something that will not work because the host lacks what it needs. */
export const lack = (cause: string, remedy = "Use it in Claude Code."): Explanation =>
  dueTo("host", fault(cause, remedy));

/** Says that the remedy lies outside the item's own file. */
export const dueTo = (source: Diagnostic["dueTo"], found: Explanation): Explanation => ({ ...found, dueTo: source });

/** The word that `doctor` has for a diagnostic. A mere remark leaves its item working. */
export function statusOf({ severity, dueTo }: Explanation): Status {
  if (severity !== "error") return severity === "warning" ? "differs" : "works";
  return dueTo === "trust" ? "waits" : dueTo === "host" ? "skipped" : "fails";
}

/** Whether something will not work, and the user can change that. */
export const isFixable = ({ severity, dueTo }: Explanation): boolean =>
  severity === "error" && dueTo !== "host" && dueTo !== "plugin";

/** Whether a file belongs to a plugin that the user installed, rather than wrote. */
function isInInstalledPlugin(file: string, { plugins, places }: Setup): boolean {
  const roots = plugins.filter(({ id }) => !/@(source|skills-dir)$/.test(id)).map(({ root }) => root);
  // A plugin with a broken manifest is not loaded, so it is known only by where Claude Code keeps its copies.
  return [...roots, join(places.config, "plugins", "cache")].some((root) => (file + sep).startsWith(root + sep));
}

/** Replaces a remedy that asks for an edit to an installed plugin, which its next update would undo. */
export function withoutPluginEdit<T extends Explanation>(found: T, file: string | undefined, setup: Setup): T {
  if (found.dueTo || found.severity === "info" || !file || !isInInstalledPlugin(file, setup)) return found;
  return { ...found, dueTo: "plugin", remedy: "Update the plugin, or tell its author." };
}

/** A diagnostic as one line, for the screen and the log. */
export function describeDiagnostic({ kind, file, line, name, cause, remedy }: Diagnostic): string {
  const item = name && !cause.includes(name) ? `${withoutSecrets(name)}: ` : "";
  return printable(
    `${file}${line ? `:${line}` : ""}: ${item}${cause} ${kind === "rule" ? withoutSecrets(remedy) : remedy}`,
  );
}
