import { agentWithholds } from "../../catalogue/mod.ts";
import { namesTool } from "../../claude/mod.ts";
import type { Grants } from "../../permissions/mod.ts";
import type { PermissionMode, Rule } from "../../setup/mod.ts";
import { type BridgeState, lineage, rootOf, type Session } from "./state.ts";

/** The mode that the user's settings, an agent or a hook has chosen. Absent when none has. */
export function chosenMode({ setup, catalogue }: BridgeState, session: Session): PermissionMode | undefined {
  const root = rootOf(session);
  const { defaultMode } = setup.permissions;
  // `plan` starts OpenCode in its plan agent, and leaving that agent leaves the mode.
  const fromSettings = defaultMode === "plan" && root.agent !== "plan" ? "default" : defaultMode;
  const [own, inherited] = [catalogue.agents.get(session.agent)?.permissionMode, root.granted.mode ?? fromSettings];
  // Accepted edits stay accepted under an agent that only names the default mode.
  const mode = own === "default" && inherited === "acceptEdits" ? inherited : own ?? inherited;
  return mode === "acceptEdits" && root.agent === "plan" ? "plan" : mode;
}

/** What holds in a session on top of the settings. */
export function grantsOf(bridge: BridgeState, session: Session): Grants {
  const sessions = lineage(session);
  return {
    allow: sessions.flatMap(({ turn, granted }) => [...turn.allow, ...granted.allow]),
    deny: sessions.flatMap(({ turn, granted }) => [...turn.deny, ...granted.deny]),
    // The model is sent to these for the rest of a long output.
    readable: [
      ...bridge.host.outputFolders,
      session.hooks.folder,
      ...sessions.flatMap(({ skills }) => skills.readable),
    ],
    mode: chosenMode(bridge, session),
  };
}

/** Whether a tool is kept off the model's list: by the agent's tool lists, or by a deny rule that names it bare. */
export function withholds(bridge: BridgeState, session: Session, tool: string): boolean {
  const agent = bridge.catalogue.agents.get(session.agent);
  const removes = (rule: Rule) => rule.specifier === undefined && namesTool(rule.tool, tool);
  return agentWithholds(bridge.catalogue, agent, tool) || bridge.setup.permissions.deny.some(removes) ||
    session.turn.deny.some(removes);
}
