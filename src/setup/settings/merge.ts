import { effortOf } from "../../claude/mod.ts";
import type { ClaudeState } from "../claude_state.ts";
import { report } from "../files.ts";
import { resolveWritten } from "../paths.ts";
import type { Loading } from "../progress.ts";
import type { Settings } from "../types.ts";
import { flagOf, isString, textMapOf, textOf } from "../values.ts";
import { hold } from "../waiting.ts";
import { contextSettings } from "./context.ts";
import { managedFiles, pooled, type SettingsFile, winning } from "./scopes.ts";
import { readStatusLine } from "./status_line.ts";

/** The merged `env`, less any entry that would keep every hook and command from starting. */
function mergeEnv(loading: Loading, files: SettingsFile[]): Record<string, string> {
  const entries = files.flatMap(({ file, values }) =>
    Object.entries(textMapOf(values.env)).filter(([name, value]) => {
      if (name && !name.includes("=") && !(name + value).includes("\0")) return true;
      const cause = 'An "env" entry has a zero byte or a name that no variable can have, so it is skipped.';
      report(loading, "error", { kind: "settings", name: "env", file }, cause, "Correct that entry.");
    })
  );
  return Object.fromEntries(entries);
}

/** A list of all that is allowed, or `undefined` for no limit. Trusted files add up; an untrusted one can only narrow. */
function allowList(files: SettingsFile[], key: string): string[] | undefined {
  const listOfFiles = (from: SettingsFile[]) => winning(from, key) ? pooled(from, key) : undefined;
  const allowed = listOfFiles(files.filter(({ trusted }) => trusted));
  const narrowed = listOfFiles(files.filter(({ trusted }) => !trusted));
  return allowed?.filter((entry) => narrowed?.includes(entry) ?? true) ?? narrowed;
}

/** Merges the settings that are not items of their own. */
export function mergeSettings(loading: Loading, files: SettingsFile[], state: ClaudeState): Settings {
  const { runtime, places, trust } = loading;
  const env = mergeEnv(loading, files);
  const flag = (name: string) => flagOf(env[name] ?? runtime.env[name]);
  const memoryFolder = textOf(winning(files.filter(({ scope }) => scope !== "project"), "autoMemoryDirectory"));
  const managed = managedFiles(files);
  return {
    env,
    ...contextSettings(loading, files, env, state),
    statusLine: readStatusLine(loading, files),
    outputStyle: textOf(winning(files, "outputStyle")),
    claudeMd: managed.flatMap(({ file, values }) => isString(values.claudeMd) ? { file, text: values.claudeMd } : [])
      .at(-1),
    disableMemoryFiles: flag("CLAUDE_CODE_DISABLE_CLAUDE_MDS"),
    claudeMdExcludes: pooled(files, "claudeMdExcludes"),
    externalImports: trust.by === "home" || state.project.hasClaudeMdExternalIncludesApproved === true,
    autoMemory: !(flag("CLAUDE_CODE_DISABLE_AUTO_MEMORY") ?? winning(files, "autoMemoryEnabled") === false),
    autoMemoryFolder: memoryFolder && resolveWritten(memoryFolder, places.project, places.home),
    disableSkillShellExecution: winning(files, "disableSkillShellExecution") === true,
    allowedHttpHookUrls: allowList(files, "allowedHttpHookUrls"),
    httpHookAllowedEnvVars: allowList(files, "httpHookAllowedEnvVars"),
    availableModels: allowList(
      managed.some(({ values }) => values.availableModels) ? managed : files,
      "availableModels",
    ),
    effortLevel: effortOf(winning(files, "effortLevel")),
  };
}

/**
 * The agent that runs the main conversation. An untrusted repository may choose one, but may not replace the user's
 * choice, since that agent's hooks and tool list would go with it.
 *
 * @param ofPlugins The choice of a plugin, which ranks lowest.
 */
export function mainAgent(loading: Loading, files: SettingsFile[], ofPlugins: string | undefined): string | undefined {
  const chosen = textOf(winning(files.filter(({ trusted }) => trusted), "agent")) ?? ofPlugins;
  const last = files.findLast(({ values }) => values.agent !== undefined);
  const wanted = textOf(last?.values.agent);
  if (chosen && wanted && wanted !== chosen) {
    hold(loading, { kind: "settings", name: "agent", file: last!.file, effect: `${wanted} in place of ${chosen}` });
  }
  return chosen ?? wanted;
}
