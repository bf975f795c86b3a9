import { join } from "node:path";
import { kindAt, type ProblemSite, report } from "../files.ts";
import { resolveWritten } from "../paths.ts";
import type { Loading } from "../progress.ts";
import { type Flaw, parseRule, ruleFlaw } from "../rule.ts";
import type { PermissionMode, Permissions, Rule } from "../types.ts";
import { fieldsOf, flagOf, isString, listOf, stringsOf } from "../values.ts";
import { hold } from "../waiting.ts";
import { type SettingsFile, winning } from "./scopes.ts";

/** The modes that we adopt, from the loosest to the strictest. */
const MODES: readonly PermissionMode[] = ["acceptEdits", "default", "dontAsk", "plan"];

/** Settings that only tighten. As in Claude Code, `true` in any file holds, and `false` in another does not undo it. */
const BLOCKS = ["blockReadsOutsideWorkingDirectories", "blockWritesOutsideWorkingDirectories"] as const;

/**
 * Reads a permission mode. One that we never adopt is reported, and one that would loosen waits for trust.
 *
 * @param floor The loosest mode that may be set, or `undefined` when the supplier is trusted.
 */
export function parseMode(
  loading: Loading,
  subject: ProblemSite & { name: string },
  written: unknown,
  floor?: PermissionMode,
): PermissionMode | undefined {
  if (!isString(written)) return undefined;
  const mode = MODES.find((name) => name === (written === "manual" ? "default" : written));
  if (!mode) {
    const remedy = `OpenCode's own policy decides what no rule matches. To change that, use ${MODES.join(", ")}.`;
    return report(loading, "warning", subject, `The permission mode "${written}" is not adopted.`, remedy);
  }
  if (!floor || MODES.indexOf(mode) >= MODES.indexOf(floor)) return mode;
  return hold(loading, { ...subject, effect: `permission mode ${mode}` });
}

/** `/x` starts at the rule's base, which surprises whoever wrote `/home/me/x`. */
function anchorFlaw({ runtime, places }: Loading, { tool, specifier, base }: Rule): Flaw | undefined {
  const top = [places.project, places.home, "/etc"].find((folder) => specifier?.startsWith(`${folder}/`));
  if (!top || tool !== "Read" && tool !== "Edit" || kindAt(runtime, join(base, top))) return undefined;
  return { cause: "A path with one leading slash is not absolute.", remedy: `Write ${tool}(/${specifier}).` };
}

/** Reads a list of rules. A malformed one is reported and costs only itself. */
export function parseRules(loading: Loading, texts: unknown[], base: string, file: string, guards: boolean): Rule[] {
  const rules: Rule[] = [];
  for (const text of texts) {
    const rule = isString(text) ? parseRule(text, base, file) : undefined;
    const flaw = rule
      ? ruleFlaw(rule) ?? anchorFlaw(loading, rule)
      : { cause: "The rule is malformed.", remedy: "Write Tool or Tool(pattern)." };
    if (flaw) {
      const subject = { kind: "rule", name: isString(text) ? text : undefined, file, unguarded: guards } as const;
      report(loading, guards ? "error" : "warning", subject, flaw.cause, flaw.remedy);
    }
    if (rule) rules.push(rule);
  }
  return rules;
}

/** Takes a file's `defaultMode` over that of the files before it. An untrusted file can only make it stricter. */
function poolMode(loading: Loading, pool: Permissions, written: unknown, file: string, trusted: boolean): void {
  const floor = !pool.defaultMode || pool.defaultMode === "acceptEdits" ? "default" : pool.defaultMode;
  const subject = { kind: "settings", name: "defaultMode", file } as const;
  const mode = parseMode(loading, subject, written, trusted ? undefined : floor);
  if (!mode && !trusted) return;
  pool.defaultMode = mode;
  if (written === "bypassPermissions" || written === "auto") pool.unpromptedMode = written;
  else delete pool.unpromptedMode;
}

/** Pools the `permissions` of every settings file. */
export function poolPermissions(loading: Loading, files: SettingsFile[]): Permissions {
  const { project, config, home } = loading.places;
  const managedOnly = winning(files.filter(({ scope }) => scope === "managed"), "allowManagedPermissionRulesOnly");
  const pool: Permissions = { allow: [], ask: [], deny: [], additionalDirectories: [] };
  if (managedOnly) pool.managedRulesOnly = true;

  for (const { scope, file, trusted, values } of files) {
    const written = fieldsOf(values.permissions);
    for (const list of ["allow", "ask", "deny"] as const) {
      const rules = parseRules(
        loading,
        listOf(written[list]),
        scope === "user" ? config : project,
        file,
        list !== "allow",
      );
      if (managedOnly && scope !== "managed") {
        const cause = `Its ${list} rules are ignored, as allowManagedPermissionRulesOnly is set.`;
        if (rules.length) report(loading, "info", { kind: "rule", file }, cause, "Ask your administrator.");
      } else if (trusted || list !== "allow") pool[list] = pool[list].concat(rules);
      else for (const { text } of rules) hold(loading, { kind: "rule", name: text, file, effect: `allow ${text}` });
    }
    for (const folder of stringsOf(written.additionalDirectories)) {
      if (trusted) pool.additionalDirectories.push(resolveWritten(folder, project, home));
      else hold(loading, { kind: "settings", name: "additionalDirectories", file, effect: folder });
    }
    for (const name of BLOCKS) if (flagOf(written[name])) pool[name] = true;
    if (flagOf(written.denyInsteadOfPrompting)) {
      if (scope === "user" || scope === "managed") pool.denyInsteadOfPrompting = true;
      else {
        const subject = { kind: "settings", name: "denyInsteadOfPrompting", file } as const;
        const cause = "Claude Code does not take denyInsteadOfPrompting from a project's settings.";
        report(loading, "warning", subject, cause, "Move it to your user settings.");
      }
    }
    if (written.defaultMode !== undefined) poolMode(loading, pool, written.defaultMode, file, trusted);
  }
  const bypassIsOff = files.some(({ values }) => fieldsOf(values.permissions).disableBypassPermissionsMode);
  const autoIsOff = files.some(({ values }) => values.disableAutoMode ?? fieldsOf(values.permissions).disableAutoMode);
  if (pool.unpromptedMode === "auto" ? autoIsOff : bypassIsOff) delete pool.unpromptedMode;
  return pool;
}
