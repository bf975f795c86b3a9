import { isAbsolute } from "node:path";
import { matchesWildcard } from "../../permissions/mod.ts";
import { loadSetup } from "../../setup/load.ts";
import type { Companion } from "../companion.ts";
import type { Attachment } from "../input/attachments.ts";
import type { Agent, Rule } from "../../opencode/client/api.ts";
import type { OpenCode } from "../../opencode/client/warm.ts";

/** What a consulted model may do: nothing, read the project, or whatever its agent may do without approval. */
export type Access = "none" | "read" | "write";

const READING = ["read", "grep", "glob", "list"];
/** The permission for paths outside the project, where OpenCode keeps the user's keys. */
const OUTSIDE = "external_directory";
/** Tools that wait for a person. */
const INTERACTIVE = ["question", "plan_enter", "plan_exit"];

const deny = (action: string): Rule => ({ action, resource: "*", effect: "deny" });

/** OpenCode's `?` stands for one character. Taking it for any text errs towards refusing. */
function covers(pattern: string, text: string, effect: Rule["effect"]): boolean {
  return matchesWildcard(effect === "allow" ? pattern : pattern.replaceAll("?", "*"), text);
}

/** The access that a call gets. Without the bridge nothing would enforce Claude Code's rules, so no tool is given. */
export function accessFor({ runtime, directory, options }: Companion, { bridged }: OpenCode, mayWrite = false): Access {
  if (!bridged) {
    const { permissions: { deny, ask }, hooks } = loadSetup(runtime, directory);
    if (deny.length + ask.length > 0 || hooks.some(({ event }) => event === "PreToolUse")) return "none";
  }
  return mayWrite && options.write ? "write" : "read";
}

/**
 * The rules of a consultation's session. Those beat the user's config, so they are made from the agent's own rules
 * and never allow what it does not. Nobody is there to approve, so each `ask` becomes a `deny`.
 */
export function rulesFor(agent: Agent, access: Access): Rule[] {
  const own = agent.rules.map(({ action, resource, effect }): Rule => (
    { action, resource, effect: effect === "allow" ? "allow" : "deny" }
  ));
  const narrowed = (action: string) =>
    own.filter((rule) => covers(rule.action, action, rule.effect))
      .filter((rule) => action !== OUTSIDE || rule.action === OUTSIDE || rule.effect === "deny")
      .map((rule) => ({ ...rule, action }));
  const granted = {
    none: [],
    read: [...READING, OUTSIDE].flatMap(narrowed),
    write: [...own, ...INTERACTIVE.map(deny)],
  };
  return [deny("*"), ...granted[access]];
}

/** The rule that keeps a path from an agent. Naming an outside file is approval enough, unless a rule denies it. */
function barrier({ rules }: Agent, path: string): Rule | undefined {
  const deciding = (action: string) =>
    rules.findLast((rule) => rule.action === action && covers(rule.resource, path, rule.effect));
  const outside = isAbsolute(path) ? deciding(OUTSIDE) : undefined;
  const read = deciding("read");
  return outside?.effect === "deny" ? outside : read?.effect === "allow" ? undefined : read;
}

/** Throws on a file that OpenCode's own rules keep from the agent, as they do `.env` by default. */
export function checkReadable(agent: Agent, files: Attachment[]): void {
  for (const { name, resources } of files) {
    const rule = resources.map((path) => barrier(agent, path)).find(Boolean);
    if (!rule) continue;
    const verdict = rule.effect === "deny" ? "denies it" : "asks for approval, which cannot be given here";
    throw new Error(
      `Cannot attach "${name}": OpenCode's ${rule.action} rule "${rule.resource}" ${verdict}. Nothing was sent.`,
    );
  }
}
