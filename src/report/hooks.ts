import { eventSupport, type Profile } from "../claude/mod.ts";
import { inheritedEnv } from "../hooks/mod.ts";
import { matchesWildcard } from "../text/wildcard.ts";
import type { Env } from "../runtime/ports.ts";
import type { Handler, Hook } from "../setup/types.ts";
import { fillVariables, pluginVariables } from "../setup/variables.ts";
import { finding } from "./item.ts";
import { checkMatcher } from "./matchers.ts";
import { checkProgram } from "./programs.ts";
import { checkShellLine } from "./shell.ts";
import type { Examined, Finding } from "./types.ts";

/** The variables that a command hook gets. Those that differ from run to run have a stand-in value. */
function environmentOf({ plugin, skillFolder }: Hook, examined: Examined): Env {
  const options = Object.keys(plugin?.options ?? {}).map((key) => `CLAUDE_PLUGIN_OPTION_${key.replace(/\W/g, "_")}`);
  const varying = ["CLAUDE_CODE_SESSION_ID", "CLAUDE_ENV_FILE", "CLAUDE_CODE_REMOTE", ...options];
  return {
    ...inheritedEnv(examined),
    ...Object.fromEntries(varying.map((name) => [name.toUpperCase(), ""])),
    ...skillFolder && { CLAUDE_SKILL_DIR: skillFolder, CLAUDE_PLUGIN_ROOT: skillFolder },
    ...plugin && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data },
  };
}

function checkCommand(hook: Hook, handler: Extract<Handler, { type: "command" }>, examined: Examined): Finding[] {
  const { runtime, setup: { places: { project } } } = examined;
  const env = environmentOf(hook, examined);
  if (!handler.args && handler.shell !== "powershell") return checkShellLine(runtime, handler.command, project, env);
  const paths = { CLAUDE_PROJECT_DIR: project, ...pluginVariables(hook.plugin) };
  const argv = handler.args
    ? [handler.command, ...handler.args].map((word) => fillVariables(word, paths))
    : [runtime.platform === "win32" ? "powershell.exe" : "pwsh"];
  return [checkProgram(runtime, argv, project, env) ?? []].flat();
}

function checkHttp(handler: Extract<Handler, { type: "http" }>, examined: Examined): Finding[] {
  if (examined.setup.settings.allowedHttpHookUrls?.some((pattern) => matchesWildcard(pattern, handler.url)) === false) {
    return [finding("fails", "Its URL is not in allowedHttpHookUrls.", "Add it to that list.")];
  }
  const names = Object.values(handler.headers ?? {}).join(" ").match(/(?<=\$\{?)[A-Z_][A-Z\d_]*\b/g) ?? [];
  return [...new Set(names)].flatMap((name) =>
    !handler.allowedEnvVars?.includes(name)
      ? finding("fails", `Its headers may not read the variable ${name}.`, 'Add it to "allowedEnvVars".')
      : inheritedEnv(examined)[name] === undefined
      ? finding("fails", `The variable ${name} is not set.`, 'Export it, or add it to "env" in the settings.')
      : []
  );
}

/** How an event falls short on one OpenCode, if it does. */
export function checkEvent(event: string, profile: Profile): Finding | undefined {
  const support = eventSupport(profile, event);
  if (!support || support.level === "works") return undefined;
  return support.level === "none"
    ? finding("skipped", `${event} never fires. ${support.note}`, "Use it in Claude Code.")
    : finding("differs", support.note, "Check that the hook does not rely on more.");
}

/** What stands between a hook and working as it does in Claude Code. */
export function checkHook(hook: Hook, examined: Examined): Finding[] {
  const { handler } = hook;
  const difference = checkEvent(hook.event, examined.profile);
  if (difference?.status === "skipped") return [difference];
  return [
    ...checkMatcher(hook, examined),
    ...handler.type === "command" ? checkCommand(hook, handler, examined) : [],
    ...handler.type === "http" ? checkHttp(handler, examined) : [],
    ...difference ? [difference] : [],
  ];
}
