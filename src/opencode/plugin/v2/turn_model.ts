// OpenCode 2 keeps the agent and the model on the session, so a turn's own must be switched on and off again.
import { isSameModel, type ModelRef } from "../../../bridge/mod.ts";
import { type Fields, fieldsOf } from "../../../setup/mod.ts";
import type { ModelId, SessionHooks, ToolEvent } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

/** A model as OpenCode 2 names it. */
export const toModelId = ({ provider, id, variant }: ModelRef): ModelId => (
  { providerID: provider, id, ...variant && { variant } }
);

/** The same the other way round. */
export const toModelRef = ({ providerID, id, variant }: ModelId): ModelRef => (
  { provider: providerID, id, variant: variant === "default" ? undefined : variant }
);

/** Gives a session a model, unless it has that one. */
export async function useModel(v2: V2, sessionID: string, model: ModelRef | undefined): Promise<void> {
  const notes = v2Notes(v2, sessionID);
  const { model: current } = notes;
  if (!model || !current || isSameModel(model, current) && model.variant === current.variant) return;
  notes.model = model;
  await v2.ctx.session.switchModel({ sessionID, model: toModelId(model) });
}

/** Goes back to the user's model and agent after a turn that had its own. */
export async function restoreChoice(v2: V2, sessionID: string): Promise<void> {
  const { parentId, selected } = v2.bridge.session(sessionID) ?? {};
  if (parentId) return;
  const notes = v2Notes(v2, sessionID);
  const { ownAgent: agent } = notes;
  const switching = useModel(v2, sessionID, selected);
  notes.model = notes.ownAgent = undefined;
  await Promise.all([switching, agent && v2.ctx.session.switchAgent({ sessionID, agent })]);
}

/** Lets a subagent whose model the provider has refused try again on its caller's. */
export async function onRetry(v2: V2, event: SessionHooks["retry"]): Promise<void> {
  const model = event.decision.retry ? undefined : await v2.bridge.fallBack(event.sessionID, event.error.status);
  if (!model) return;
  await useModel(v2, event.sessionID, model);
  event.decision = { retry: true, delay: 0 };
}

/** A subagent call's input with its `effort`, which OpenCode drops before any hook but keeps in the conversation. */
async function withCalledEffort({ ctx }: V2, { sessionID, messageID, id, input }: ToolEvent): Promise<Fields> {
  const reply = (await ctx.session.context({ sessionID })).findLast((message) => message.id === messageID);
  const call = reply?.type === "assistant" && reply.content.find((part) => part.type === "tool" && part.id === id);
  const { effort } = fieldsOf(call && call.type === "tool" && call.state.input);
  return effort === undefined ? input : { ...input, effort };
}

/** A call's whole input. Each waits for the one before it, so that a reply's calls keep their order. */
export function wholeInput(v2: V2, event: ToolEvent): Promise<Fields> {
  const notes = v2Notes(v2, event.sessionID);
  const read = () => event.tool === "subagent" ? withCalledEffort(v2, event) : event.input ?? {};
  return notes.latestInput = Promise.resolve(notes.latestInput).then(read, read);
}
