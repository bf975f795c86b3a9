// OpenCode 1 takes a turn's agent and model from its user message, and so does its terminal UI on opening a session.
import type { ModelRef } from "../../../bridge/mod.ts";
import { dataOf, type Part, type TurnChoice, type V1Message } from "./api.ts";
import { type V1, v1Notes } from "./state.ts";

/** A user's message. The SDK's type lacks the variant. */
export type UserInfo = Extract<V1Message["info"], { role: "user" }> & { model: { variant?: string } };

/** How long the terminal UI is given to open a new session. Nothing tells a plugin that it has. */
const OPENING_MS = 1500;

/** An agent and a model as a prompt's body names them. */
export function turnChoice(agent: string, { provider, id, variant }: ModelRef): TurnChoice {
  return { agent, model: { providerID: provider, modelID: id }, variant };
}

/** Gives a message an agent and a model. */
export function applyChoice(message: UserInfo, { agent, model, variant }: TurnChoice): UserInfo {
  return Object.assign(message, { agent, model: { ...model, ...variant && { variant } } });
}

/** The latest user message of a session. */
async function latestPrompt({ client }: V1, id: string): Promise<UserInfo | undefined> {
  const messages = await dataOf(client.session.messages({ path: { id } }));
  return messages.map(({ info }) => info).findLast((info) => info.role === "user");
}

/** Stores a message under another choice, by sending it again with no parts. With `reply`, the model answers it. */
async function restate(
  v1: V1,
  message: UserInfo,
  choice: TurnChoice,
  then: "reply" | "rest",
  parts: Part[] = [],
): Promise<V1Message> {
  const { sessionID: id, id: messageID } = message;
  v1Notes(v1, id).restated = applyChoice({ ...message }, choice);
  const body = { ...choice, messageID, noReply: then === "rest", parts: parts as [] };
  return await dataOf(v1.client.session.prompt({ path: { id }, body }));
}

/** Lets the terminal UI see the user's own choice on a session's first message, before the command's replaces it. */
export async function showOwnChoice(v1: V1, message: UserInfo, own: TurnChoice, typed: Part[]): Promise<void> {
  if (v1.headless || await latestPrompt(v1, message.sessionID)) return;
  await restate(v1, message, own, "rest", typed);
  await new Promise((done) => setTimeout(done, OPENING_MS));
}

/** Leaves the user's own choice on the latest message once a command's turn is over, for when the session is reopened. */
export async function restoreOwnChoice(v1: V1, id: string): Promise<void> {
  const notes = v1Notes(v1, id);
  const isOver = () => notes.own && !v1.bridge.session(id)?.turn.busy;
  const message = isOver() && await latestPrompt(v1, id);
  if (!message || !isOver()) return;
  const own = notes.turn = notes.own!;
  notes.own = undefined;
  await restate(v1, message, own, "rest");
}

/** Runs a subagent again on its caller's model, if the provider has refused its own. Gives the new reply. */
export async function retryRefused(v1: V1, id: string): Promise<V1Message | undefined> {
  const notes = v1Notes(v1, id);
  const model = await v1.bridge.fallBack(id, notes.refusal);
  const message = model && await latestPrompt(v1, id);
  if (!model || !message) return undefined;
  notes.refusal = undefined;
  return await restate(v1, message, notes.turn = turnChoice(message.agent, model), "reply");
}

/** Follows a skill that has changed the effort in the middle of a turn. */
export function followEffort(v1: V1, prompt: UserInfo): void {
  const { model } = v1.bridge.session(prompt.sessionID) ?? {};
  if (model?.id === prompt.model.modelID) applyChoice(prompt, turnChoice(prompt.agent, model));
}
