import { dirname, isAbsolute, join, relative } from "node:path";
import type { OfferedAgent, ReadyServer } from "../../opencode/client/mod.ts";
import { decidingRule, type HostRule, OUTSIDE } from "../../opencode/mod.ts";
import { ancestry, isHarmlessLink, isInside } from "../../setup/mod.ts";
import type { Companion } from "../companion.ts";
import { loadGuards, whyUnguarded } from "../guards.ts";
import { type Attachment, readAttachments } from "../input/attachments.ts";
import type { Asking } from "./turn.ts";

/** What a consulted model may do: nothing, read the project, or whatever its agent may do without approval. */
export type ToolAccess = { kind: "none"; reason: string } | { kind: "read" } | { kind: "write" };

const NO_PLUGIN = "the claude-bridge plugin, which decides what the model may read, is not at work in OpenCode. " +
  "It failed to load, or an older copy came first: run claude-bridge doctor, and update each copy that it lists.";

const READING = ["read", "grep", "glob"];
/** Tools that wait for a person. */
const INTERACTIVE = ["question", "plan_enter", "plan_exit"];

const deny = (permission: string): HostRule => ({ permission, pattern: "*", action: "deny" });

/** The access that a call gets. Tools are given only where the plugin enforces every one of the user's guards. */
export function accessFor(companion: Companion, { bridged }: ReadyServer, mayWrite = false): ToolAccess {
  const reason = bridged ? whyUnguarded(companion.runtime, companion.directory) : NO_PLUGIN;
  if (reason) return { kind: "none", reason };
  return { kind: mayWrite && companion.options.write ? "write" : "read" };
}

/**
 * The rules of a consultation's session. Those beat the user's config, so they are made from the agent's own rules
 * and never allow what it does not. Nobody is there to approve, so each `ask` becomes a `deny`.
 */
export function rulesFor(agent: OfferedAgent, access: ToolAccess): HostRule[] {
  const own = agent.rules.map((rule): HostRule => ({ ...rule, action: rule.action === "allow" ? "allow" : "deny" }));
  const about = (permission: string) =>
    own.filter((rule) => decidingRule([{ ...rule, pattern: "*" }], permission)).map((rule) => ({
      ...rule,
      permission,
    }));
  const granted = { none: [], read: READING.flatMap(about), write: [...own, ...INTERACTIVE.map(deny)] };
  return [deny("*"), ...granted[access.kind]];
}

/** The rule that keeps a path from an agent. Naming an outside file is approval enough, unless a rule denies it. */
function barrier({ rules }: OfferedAgent, path: string): HostRule | undefined {
  // A rule for every call only says which tools an agent has. One without tools can still be shown an attachment.
  const specific = rules.filter(({ permission, pattern }) => permission !== "*" || pattern !== "*");
  const outside = isAbsolute(path) ? decidingRule(specific, OUTSIDE, path) : undefined;
  const read = decidingRule(specific, "read", path);
  return outside?.action === "deny" ? outside : read?.action === "allow" ? undefined : read;
}

/** Throws on a file that OpenCode's own rules keep from the agent, as they do `.env` by default. */
function checkReadable(agent: OfferedAgent, files: Attachment[]): void {
  for (const { name, resources } of files) {
    const rule = resources.map((path) => barrier(agent, path)).find(Boolean);
    if (!rule) continue;
    const verdict = rule.action === "deny" ? "denies it" : "asks for approval, which cannot be given here";
    throw new Error(
      `Cannot attach "${name}": OpenCode's ${rule.permission} rule "${rule.pattern}" ${verdict}. Nothing was sent.`,
    );
  }
}

/**
 * Throws when one of the instruction files that OpenCode sends with every prompt is a link to a file that could not be
 * attached, or leads out of a folder that is not trusted. OpenCode follows such a link without asking.
 */
async function checkInstructions({ companion, opencode, call }: Asking, agent: OfferedAgent): Promise<void> {
  const { runtime, directory } = companion;
  const { fs, home } = runtime;
  const names = opencode.profile.instructionFiles;
  // What lies in the home folder or above it is the user's own.
  const folders = ancestry(directory).filter((folder) => !isInside(folder, fs.realPath(home) ?? home));
  for (const link of folders.flatMap((folder) => names.map((name) => join(folder, name)))) {
    const target = fs.readLink(link) && fs.realPath(link);
    // A link to the instructions beside it, as from `CLAUDE.md` to `AGENTS.md`, shows nothing new.
    if (!target || ["CLAUDE.md", ...names].includes(relative(dirname(link), target))) continue;
    const problem = `${link} is a link to ${target}, which OpenCode would send as instructions.`;
    const { trusted, places } = loadGuards(runtime, directory);
    if (!trusted && !isHarmlessLink(places, link, target)) {
      throw new Error(`${problem} Remove the link, or run claude-bridge trust. Nothing was sent.`);
    }
    try {
      checkReadable(agent, await readAttachments(runtime, directory, [target], call.signal));
    } catch (error) {
      throw new Error(`${problem} ${(error as Error).message}`);
    }
  }
}

/** Throws unless an agent may be shown all that goes with a question: its attachments, and the project's instructions. */
export function checkMaterial(asking: Asking, agent: OfferedAgent, files: Attachment[]): Promise<void> {
  checkReadable(agent, files);
  return checkInstructions(asking, agent);
}
