import { basename, dirname, isAbsolute, join } from "node:path";
import { matchesWildcard } from "../../text/wildcard.ts";
import { credentialFiles } from "../../runtime/credentials.ts";
import { ancestry, isInside } from "../../setup/paths.ts";
import { findPlaces } from "../../setup/places.ts";
import { INSTRUCTION_FILES } from "../../opencode/profile.ts";
import type { Companion } from "../companion.ts";
import { loadGuards, lostGuards } from "../guards.ts";
import { type Attachment, readAttachments } from "../input/attachments.ts";
import type { OfferedAgent, OpenCodeRule, ReadyServer } from "../../opencode/client/mod.ts";

/** What a consulted model may do: nothing, read the project, or whatever its agent may do without approval. */
export type ToolAccess = { kind: "none"; reason: string } | { kind: "read" } | { kind: "write" };

const NO_PLUGIN = "the claude-bridge plugin, which decides what the model may read, is not at work in OpenCode. " +
  "It failed to load, or an older copy came first: run claude-bridge doctor, and update each copy that it lists.";

const READING = ["read", "grep", "glob"];
/** The permission for paths outside the project, where OpenCode keeps the user's keys. */
const OUTSIDE = "external_directory";
/** Tools that wait for a person. */
const INTERACTIVE = ["question", "plan_enter", "plan_exit"];

const deny = (action: string): OpenCodeRule => ({ action, resource: "*", effect: "deny" });

/** OpenCode's `?` stands for one character. Taking it for any text errs towards refusing. */
function covers(pattern: string, text: string, effect: OpenCodeRule["effect"]): boolean {
  return matchesWildcard(effect === "allow" ? pattern : pattern.replaceAll("?", "*"), text);
}

/** Why a model cannot safely be given tools, if it cannot. */
function dangerOfTools({ runtime, directory }: Companion, { bridged }: ReadyServer): string | undefined {
  if (!bridged) return NO_PLUGIN;
  const exposed = credentialFiles(runtime).find((file) => isInside(directory, runtime.fs.realPath(file) ?? file));
  return exposed ? `the project's folder holds your credentials in ${exposed}.` : lostGuards(runtime, directory);
}

/** The access that a call gets. */
export function accessFor(companion: Companion, opencode: ReadyServer, mayWrite = false): ToolAccess {
  const reason = dangerOfTools(companion, opencode);
  if (reason) return { kind: "none", reason };
  return { kind: mayWrite && companion.options.write ? "write" : "read" };
}

/**
 * The rules of a consultation's session. Those beat the user's config, so they are made from the agent's own rules
 * and never allow what it does not. Nobody is there to approve, so each `ask` becomes a `deny`.
 */
export function rulesFor(agent: OfferedAgent, access: ToolAccess): OpenCodeRule[] {
  const own = agent.rules.map(({ action, resource, effect }): OpenCodeRule => (
    { action, resource, effect: effect === "allow" ? "allow" : "deny" }
  ));
  const narrowed = (action: string) =>
    own.filter((rule) => covers(rule.action, action, rule.effect))
      .map((rule) => ({ ...rule, action }));
  const granted = {
    none: [],
    read: READING.flatMap(narrowed),
    write: [...own, ...INTERACTIVE.map(deny)],
  };
  return [deny("*"), ...granted[access.kind]];
}

/** The rule that keeps a path from an agent. Naming an outside file is approval enough, unless a rule denies it. */
function barrier({ rules }: OfferedAgent, path: string): OpenCodeRule | undefined {
  const deciding = (action: string) =>
    rules.findLast((rule) => rule.action === action && covers(rule.resource, path, rule.effect));
  const outside = isAbsolute(path) ? deciding(OUTSIDE) : undefined;
  const read = deciding("read");
  return outside?.effect === "deny" ? outside : read?.effect === "allow" ? undefined : read;
}

/** Throws on a file that OpenCode's own rules keep from the agent, as they do `.env` by default. */
function checkReadable(agent: OfferedAgent, files: Attachment[]): void {
  for (const { name, resources } of files) {
    const rule = resources.map((path) => barrier(agent, path)).find(Boolean);
    if (!rule) continue;
    const verdict = rule.effect === "deny" ? "denies it" : "asks for approval, which cannot be given here";
    throw new Error(
      `Cannot attach "${name}": OpenCode's ${rule.action} rule "${rule.resource}" ${verdict}. Nothing was sent.`,
    );
  }
}

/**
 * Throws when one of the instruction files that OpenCode sends with every prompt is a link to a file that could not be
 * attached, or leads out of a folder that is not trusted. OpenCode follows such a link without asking.
 */
async function checkInstructions({ runtime, directory }: Companion, agent: OfferedAgent): Promise<void> {
  const { fs } = runtime;
  const { root, home } = findPlaces(runtime, directory);
  // What lies in the home folder or above it is the user's own.
  const folders = ancestry(directory).filter((folder) => !isInside(folder, fs.realPath(home) ?? home));
  for (const link of folders.flatMap((folder) => INSTRUCTION_FILES.map((name) => join(folder, name)))) {
    const target = fs.readLink(link) && fs.realPath(link);
    if (!target) continue;
    const isOwn = isInside(root, target) || isInside(dirname(link), target);
    if (isOwn && INSTRUCTION_FILES.includes(basename(target))) continue;
    const problem = `${link} is a link to ${target}, which OpenCode would send as instructions.`;
    if (!isOwn && !loadGuards(runtime, directory).trusted) {
      throw new Error(`${problem} Remove the link, or run claude-bridge trust. Nothing was sent.`);
    }
    await readAttachments(runtime, directory, [target]).then((files) => checkReadable(agent, files)).catch((error) => {
      throw new Error(`${problem} ${error.message}`);
    });
  }
}

/** Throws unless an agent may be shown all that goes with a question: its attachments, and the project's instructions. */
export function checkMaterial(companion: Companion, agent: OfferedAgent, files: Attachment[]): Promise<void> {
  checkReadable(agent, files);
  return checkInstructions(companion, agent);
}
