import { type SkillListing, skillListing, toolNameNote } from "../../catalogue/mod.ts";
import { withholds } from "../session/grants.ts";
import type { BridgeState, Session } from "../session/state.ts";
import { memoryForSystem } from "./memory.ts";

/** What a host knows of the model and the agent that a request is for. */
export interface Recipient {
  /** The model's context window, in tokens. */
  window?: number;
  /** The most tools that its API takes. */
  toolLimit?: number;
  /** Whether OpenCode's own rules let the agent load a skill. */
  mayLoad?(skill: string): boolean;
}

/** The skills that a session's model is told about. One that it could not load is left out. */
export function skillsFor(bridge: BridgeState, session: Session, { window, mayLoad }: Recipient): SkillListing {
  return withholds(bridge, session, "Skill") ? { text: "", entries: [] } : skillListing(bridge, window, mayLoad);
}

/**
 * What the bridge adds to a system prompt. It is the same for each request, until one of the setup's files changes.
 *
 * @param native The instruction files that OpenCode has already put there.
 */
export function systemTexts(
  bridge: BridgeState,
  session: Session,
  native: string[],
  recipient: Recipient = {},
): string[] {
  return [
    toolNameNote(bridge, bridge.host.profile) ?? "",
    skillsFor(bridge, session, recipient).text,
    ...memoryForSystem(bridge, session, native),
  ].filter(Boolean);
}
