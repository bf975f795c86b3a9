import { expandSkill } from "../../prompts/mod.ts";
import type { Skill } from "../../setup/types.ts";
import { type Bridge, rootOf, type Session } from "../state.ts";
import { attachment } from "./attachments.ts";
import { foldersOf, runEmbedded } from "./embedded_shell.ts";
import { forkOf, runFork } from "./fork.ts";

/** Expands a skill, and then puts its grants and hooks in force. Rejects with the message for the user. */
export async function loadSkill(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  args: string,
  by: "user" | "model",
): Promise<string> {
  const { project, home } = bridge.setup.places;
  if (skill.plugin && skill.body.includes("CLAUDE_PLUGIN_DATA")) bridge.runtime.fs.makeFolder(skill.plugin.data);
  const text = await expandSkill(skill, {
    args,
    sessionId: rootOf(session).id,
    project,
    home,
    shell: (command) => runEmbedded(bridge, session, skill, command, by),
    attach: (path) => attachment(bridge, session, skill, path),
  });
  session.turn.allow.push(...skill.allowedTools);
  session.turn.deny.push(...skill.disallowedTools);
  for (const hook of skill.hooks) session.skillHooks.add(hook);
  session.readable = [...new Set([...session.readable, ...foldersOf(skill)])];
  return text;
}

/** What the Skill tool answers. */
export async function loadForModel(bridge: Bridge, session: Session, skill: Skill, args: string): Promise<string> {
  const text = await loadSkill(bridge, session, skill, args, "model");
  const fork = session.parent ? undefined : await forkOf(bridge, session, skill, text);
  return fork ? runFork(bridge, session, fork) : text;
}
