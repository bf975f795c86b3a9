import { EVENTS, type HookEvent, TOOLS } from "../claude/mod.ts";
import type { Hook, Rule } from "../setup/mod.ts";
import { boundedRegExp } from "../text/mod.ts";

/** What an event is about, for matchers and `if`. */
export interface MatchTarget {
  /** The value of the event's matcher field. */
  name?: string;
  /** Further names that only a plain matcher answers to, such as OpenCode's own for a tool. */
  aliases?: readonly string[];
  /** Tries an `if` rule. Absent on events without a tool. */
  satisfies?(rule: Rule): boolean;
}

/** A matcher as Claude Code reads it: everything, a list of exact names, or a regular expression. */
export type Matcher = "any" | string[] | Pick<RegExp, "test"> | "invalid";

/** Reads a group's matcher. */
export function parseMatcher(text: string | undefined): Matcher {
  if (!text || text === "*") return "any";
  if (/^[\w\- ,|]+$/.test(text)) return text.split(/[|,]/).map((name) => name.trim()).filter(Boolean);
  try {
    return boundedRegExp(text);
  } catch {
    return "invalid";
  }
}

/** Whether a matcher selects a subject. */
export function matcherSelects(matcher: Matcher, { name = "", aliases = [] }: MatchTarget): boolean {
  if (typeof matcher === "string") return matcher === "any";
  const names = [name, TOOLS.get(name)?.formerName ?? []].flat();
  if (!Array.isArray(matcher)) return names.some((candidate) => matcher.test(candidate));
  return matcher.some((listed) => names.includes(listed) || aliases.includes(listed));
}

const matchers = new WeakMap<Hook, Matcher>();

function applies(hook: Hook, event: HookEvent, target: MatchTarget): boolean {
  if (hook.event !== event) return false;
  if (!matchers.has(hook)) matchers.set(hook, EVENTS[event].matchOn ? parseMatcher(hook.matcher) : "any");
  return matcherSelects(matchers.get(hook)!, target) && (!hook.condition || !!target.satisfies?.(hook.condition));
}

/** The hooks that an event runs. Identical handlers from the same kind of source count once. */
export function selectHooks(hooks: readonly Hook[], event: HookEvent, target: MatchTarget): Hook[] {
  const selected = hooks.filter((hook) => applies(hook, event, target));
  if (selected.length < 2) return selected;
  const identity = (hook: Hook) =>
    JSON.stringify([hook.handler, hook.condition?.text, hook.blockOnFailure, hook.plugin?.id, hook.skillFolder]);
  return [...new Map(selected.map((hook) => [identity(hook), hook])).values()];
}
