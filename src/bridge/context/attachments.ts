import { resolve } from "node:path";
import { readSmallText } from "../../runtime/small_text.ts";
import type { Skill } from "../../setup/types.ts";
import { hooksFor, subjectOf } from "../guards/fire.ts";
import { grantsOf } from "../guards/grants.ts";
import { type Bridge, rootOf, type Session } from "../state.ts";

const LARGEST_ATTACHMENT = 256 * 1024;

/** The text of a file that a skill names with `@`, unless it is missing or may not be read. */
export async function attachment(
  bridge: Bridge,
  session: Session,
  skill: Skill,
  path: string,
): Promise<string | undefined> {
  const { policy, runtime } = bridge;
  if (!skill.trusted && !policy.isWorkingPath(path)) return undefined;
  const call = { tool: "Read", input: { file_path: path } };
  const { effect, byMode } = policy.decide(call, grantsOf(bridge, session));
  if ((effect === "deny" || effect === "ask") && !byMode) return undefined;
  const text = readSmallText(runtime.fs, path, LARGEST_ATTACHMENT);
  return text === undefined || await bridge.host.policy(session.id, call) === "deny" ? undefined : text;
}

function isForbidden(bridge: Bridge, session: Session, path: string): boolean {
  const call = { tool: "Read", input: { file_path: resolve(bridge.setup.places.project, path) }, aliases: [] };
  if (!session.parent) return bridge.policy.hides(call.input.file_path);
  // OpenCode 1 attaches the `@files` of a subagent's task, which a model or a repository wrote. They must use Read.
  const { effect } = bridge.policy.decide(call, grantsOf(bridge, session));
  return rootOf(session).turn.forked || effect === "deny" || effect === "ask" ||
    hooksFor(bridge, session, "PreToolUse", subjectOf(bridge, call)).length > 0;
}

/** Whether a file that OpenCode has attached to a prompt must be taken out again. If so, the user is told. */
export function refusesAttachment(bridge: Bridge, session: Session, path: string): boolean {
  const refused = isForbidden(bridge, session, path);
  if (refused) bridge.host.notify(session.id, `${path} was not attached, because it may not be read.`);
  return refused;
}
