import { claudeAgentName } from "../../catalogue/mod.ts";
import { effortOf } from "../../claude/mod.ts";
import { isString } from "../../setup/mod.ts";
import type { BridgeState, RunningUse, Session } from "../session/state.ts";
import { grantWish, isAvailable, type ModelWish, usualSubagentModel } from "./choose.ts";
import { isSameModel } from "./pick.ts";

/** What the call or the forked skill behind a subagent's task asks for. OpenCode does not say which call that is. */
function callersWish({ catalogue }: BridgeState, { agent, title }: Session, parent: Session, task: string): ModelWish {
  const inputOf = (use: RunningUse) => use.calls[0]!.input;
  const candidates = [...parent.calls.running.values()].filter((use) =>
    !use.delegated && use.calls[0]?.tool === "Agent" && task.endsWith(String(inputOf(use).prompt)) &&
    inputOf(use).subagent_type === claudeAgentName(catalogue, agent)
  );
  // Several models are often given the same task at once. OpenCode 1 adds the agent's name to the title.
  const use = candidates.find((each) => title?.replace(/ \(@\S+ subagent\)$/, "") === inputOf(each).description) ??
    candidates[0];
  if (use) use.delegated = true;
  const { model, effort } = use ? inputOf(use) : {};
  const { forkWish } = parent.turn;
  parent.turn.forkWish = undefined;
  return { model: isString(model) ? model : forkWish?.model, effort: effortOf(effort) ?? forkWish?.effort };
}

/** Gives a subagent its model and effort: the call's, else its file's, else the variable's, else its caller's. */
export async function chooseForSubagent(
  bridge: BridgeState,
  session: Session,
  parent: Session,
  task: string,
): Promise<void> {
  const call = callersWish(bridge, session, parent, task);
  const file = bridge.catalogue.agents.get(session.agent);
  // A model that is not the caller's comes from OpenCode's config of the agent, or from an earlier task of this session.
  const hasOwn = session.model && !isSameModel(session.model, parent.model) && isAvailable(bridge, session.model);
  if (!hasOwn || call.model) Object.assign(session, { model: parent.model, effort: parent.effort });
  const standing = hasOwn ? {} : file?.model ? { model: file.model } : usualSubagentModel(bridge);
  const wish = call.model ? { model: call.model } : standing;
  await grantWish(bridge, session, { ...wish, effort: call.effort ?? file?.effort });
}
