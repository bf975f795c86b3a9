import { join } from "node:path";
import { xdgFolder } from "../../runtime/start.ts";
import { readJson, report } from "../files.ts";
import type { Loading } from "../progress.ts";
import type { Hook, Scope } from "../types.ts";
import { fieldsOf, stringsOf } from "../values.ts";
import { describeHandler, hold } from "../waiting.ts";
import { isLocked } from "./managed.ts";
import { managedFiles, merged, type SettingsFile, winning } from "./scopes.ts";

const SWITCH_FILE = "opencode-cc-plugin.json";

/** The `disabledHooks` patterns of one file, each with its event. */
function disabledHooks(loading: Loading, file: string, trusted: boolean): [string, RegExp][] {
  loading.watched.push({ file });
  const patterns: [string, RegExp][] = [];
  for (const [event, list] of Object.entries(fieldsOf(readJson(loading, "hook", file)?.disabledHooks))) {
    for (const pattern of stringsOf(list)) {
      try {
        if (trusted) patterns.push([event, new RegExp(pattern)]);
        else hold(loading, { kind: "settings", name: "disabledHooks", file, effect: `${event}: ${pattern}` });
      } catch {
        const cause = `The disabledHooks pattern "${pattern}" is not a regular expression.`;
        report(loading, "error", { kind: "hook", name: event, file }, cause, "Escape its special characters.");
      }
    }
  }
  return patterns;
}

/** Whether `disableAllHooks` or `allowManagedHooksOnly` switches off the organisation's hooks, or everyone else's. */
export function areHooksOff(files: SettingsFile[], isManaged: boolean): boolean {
  const setting = (scope: Scope, key = "disableAllHooks") => winning(files.filter((file) => file.scope === scope), key);
  if (isManaged || setting("managed")) return !!setting("managed");
  // Where the user has switched hooks off, settings.local.json can switch them on again, but the shared file cannot.
  return !!(setting("managed", "allowManagedHooksOnly") ||
    (setting("local") ?? (setting("project") || setting("user"))));
}

/** Reads `disableAllHooks`, `allowManagedHooksOnly` and `disabledHooks` into a test of whether a hook is on. */
export function hookSwitches(loading: Loading, files: SettingsFile[]): (hook: Hook) => boolean {
  const { runtime, places, trust } = loading;
  const patterns = [
    ...disabledHooks(loading, join(xdgFolder(runtime, "config", "opencode"), SWITCH_FILE), true),
    ...[...new Set([places.project, places.root])]
      .flatMap((folder) => disabledHooks(loading, join(folder, ".opencode", SWITCH_FILE), !!trust.by)),
  ];
  const forced = merged(managedFiles(files), "enabledPlugins");

  const switchOf = ({ scope, plugin, event, handler }: Hook) => {
    const isManaged = scope === "managed" || !!plugin && forced[plugin.id] === true;
    if (areHooksOff(files, isManaged)) return "disableAllHooks or allowManagedHooksOnly";
    if (isLocked(files, "hooks", scope)) return "strictPluginOnlyCustomization";
    const disabled = patterns.some(([name, pattern]) => name === event && pattern.test(describeHandler(handler)));
    return disabled && !isManaged ? `disabledHooks in ${SWITCH_FILE}` : undefined;
  };
  return (hook) => {
    const off = switchOf(hook);
    const subject = { kind: "hook", name: hook.event, file: hook.file } as const;
    if (off) report(loading, "info", subject, `It is switched off by ${off}.`, "Remove that setting to run it.");
    return !off;
  };
}
