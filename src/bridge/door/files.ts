import { join, resolve } from "node:path";
import { credentialTest } from "../../runtime/mod.ts";
import { ancestry, isInside } from "../../setup/mod.ts";
import { hooksOnCall } from "../events/fire.ts";
import type { ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";
import { hostPolicy, isRestricted } from "./judge.ts";

// A file can reach a model without a Read call: as an attachment, an import or a search result. As in Claude Code,
// no hook runs for these.
// A file that the user names must pass only Read denies. One that a skill or a model names must pass more.

const readOf = ({ setup }: BridgeState, path: string): ToolCall => (
  { tool: "Read", input: { file_path: resolve(setup.places.project, path) }, aliases: [] }
);

/**
 * Whether a Read deny covers a file. This is all that holds back one that the user attaches, or a memory import.
 *
 * @param session The session whose own denies count too. Memory outlasts those, and is judged without.
 */
export function isHidden(bridge: BridgeState, session: Session | undefined, path: string): boolean {
  return bridge.policy.hides(resolve(bridge.setup.places.project, path), session && grantsOf(bridge, session));
}

/** Whether a file that a skill names with `@` is held back: by any rule that is written for it, here or in OpenCode. */
export async function isKeptFromSkill(bridge: BridgeState, session: Session, path: string): Promise<boolean> {
  const call = readOf(bridge, path);
  return isRestricted(bridge, session, call) || await hostPolicy(bridge, session, call) === "deny";
}

/** Whether a file that a subagent's task names is held back. A model wrote that, so it must pass as a Read would. */
function isKeptFromSubagent(bridge: BridgeState, session: Session, path: string): boolean {
  const call = readOf(bridge, path);
  const { effect } = bridge.policy.decide(call, grantsOf(bridge, session));
  return rootOf(session).turn.forked || effect === "deny" || effect === "ask" ||
    hooksOnCall(bridge, session, "PreToolUse", call).length > 0;
}

/**
 * Whether the companion's model is kept from a path. OpenCode tries its read rules neither on a link's target nor on
 * what a search finds, and here nobody watches what the model does.
 */
export async function isKeptFromConsultant(bridge: BridgeState, session: Session, path: string): Promise<boolean> {
  const { runtime, policy, setup } = bridge;
  if (!runtime.env.CLAUDE_BRIDGE_COMPANION) return false;
  const written = resolve(setup.places.project, path);
  if (!policy.isWorkingPath(written) || credentialTest(runtime)(written)) return true;
  const { effect, byMode } = policy.decide(readOf(bridge, written), grantsOf(bridge, session));
  if (effect === "ask" && !byMode) return true;
  for (const spelling of new Set([written, runtime.fs.realPath(written) ?? written])) {
    if (await hostPolicy(bridge, session, readOf(bridge, spelling)) !== "allow") return true;
  }
  return false;
}

/**
 * Whether reading a path would show the companion's model a file that it is kept from. OpenCode adds the instruction
 * files of the folders on the way to a Read's result, and follows their links wherever they lead.
 */
export async function bringsKeptInstructions(bridge: BridgeState, session: Session, path: string): Promise<boolean> {
  const { runtime: { env, fs }, setup: { places: { project } }, host } = bridge;
  if (!env.CLAUDE_BRIDGE_COMPANION) return false;
  const written = resolve(project, path);
  const files = [written, fs.realPath(written) ?? written].flatMap(ancestry)
    .filter((folder) => folder !== project && isInside(project, folder))
    .flatMap((folder) => host.profile.instructionFiles.map((name) => join(folder, name)));
  for (const file of new Set(files)) {
    if (fs.realPath(file) && !await mayShow(bridge, session, file)) return true;
  }
  return false;
}

/** Whether a search may show a file that it has found. */
export async function mayShow(bridge: BridgeState, session: Session, path: string): Promise<boolean> {
  return !isHidden(bridge, session, path) && !await isKeptFromConsultant(bridge, session, path);
}

/** Whether a file that OpenCode has attached to a prompt may stay there. If not, the user is told. */
export function mayAttach(bridge: BridgeState, session: Session, path: string): boolean {
  const isKept = (session.parent ? isKeptFromSubagent : isHidden)(bridge, session, path);
  if (isKept) bridge.host.notify(session.id, `${path} was not attached, because it may not be read.`);
  return !isKept;
}
