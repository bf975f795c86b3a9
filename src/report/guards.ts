import { EVENTS, eventSupport } from "../claude/mod.ts";
import { withoutSecrets } from "../runtime/mod.ts";
import type { Diagnostic, Hook, Rule, Setup } from "../setup/mod.ts";
import { withoutPluginEdit } from "./diagnostic.ts";
import { checkUrl } from "./hooks.ts";
import { hookTrigger } from "./labels.ts";
import { checkTrigger } from "./matchers.ts";
import { checkDisallowedTools, checkRuleTool } from "./tool_names.ts";
import type { Examined, Explanation } from "./types.ts";

/** The hooks of settings files and plugins, then those of agents and skills. */
export const everyHook = (setup: Setup): Hook[] =>
  [setup, ...setup.agents, ...setup.skills].flatMap(({ hooks }) => hooks);

/**
 * Every guard that is configured and yet not in force, which must be shown on screen. It runs at a session's first
 * prompt, so it reads no file and parses no shell.
 */
export function inactiveGuards(examined: Examined): Diagnostic[] {
  const { setup, profile } = examined;
  const errors = (item: Pick<Diagnostic, "kind" | "name" | "file">, found: (Explanation | undefined)[]) =>
    found.flatMap((each) => each?.severity === "error" ? { ...each, ...item, unguarded: true } : []);
  // A hook that only observes is no guard, but an event that the host lacks altogether is still worth a line.
  const isShown = ({ event }: Hook) =>
    EVENTS[event].blocks || EVENTS[event].tool || eventSupport(profile, event)?.level === "none";
  const rules: Rule[] = [
    ...setup.permissions.deny,
    ...setup.permissions.ask,
    ...setup.skills.flatMap(({ disallowedTools }) => disallowedTools),
  ];

  const all = [
    ...setup.diagnostics.filter(({ unguarded }) => unguarded),
    ...everyHook(setup).filter(isShown).flatMap((hook) => {
      const found = [...checkTrigger(hook, examined), ...checkUrl(hook, setup)];
      return found.length > 0 ? errors({ kind: "hook", name: hookTrigger(hook), file: hook.file }, found) : [];
    }),
    ...rules.flatMap((rule) => {
      const found = checkRuleTool(rule, profile);
      return found ? errors({ kind: "rule", name: withoutSecrets(rule.text), file: rule.file }, [found]) : [];
    }),
    ...setup.agents.flatMap((agent) =>
      errors({ kind: "agent", name: agent.name, file: agent.file }, checkDisallowedTools(agent, profile))
    ),
  ];
  const distinct = new Map(all.map((found) => [JSON.stringify([found.file, found.name, found.cause]), found]));
  return [...distinct.values()].map((found) => withoutPluginEdit(found, found.file, setup));
}
