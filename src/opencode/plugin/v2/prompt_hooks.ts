import type { SessionHooks } from "./api.ts";
import { EXPANSION, type Mark } from "./marks.ts";
import { addNoticeCards, flushNotices, noteClient, notify } from "./notices.ts";
import { dropRefusedFiles } from "./pasted_files.ts";
import { awaitServers } from "./servers_ready.ts";
import { type V2, v2Notes } from "./state.ts";
import { restoreChoice, toModelRef, useModel } from "./turn_model.ts";

/** Puts a prompt to the bridge before it is stored, and applies the plan. */
export async function onPrompt(v2: V2, event: SessionHooks["prompt"]): Promise<void> {
  const { ctx, bridge } = v2;
  const { sessionID, prompt } = event;
  noteClient(v2, event);
  const [{ parentId, turn }] = await Promise.all([bridge.open(sessionID), awaitServers(v2)]);
  await restoreChoice(v2, sessionID);
  const info = await ctx.session.get({ sessionID });
  const agent = info.agent ?? (await ctx.agent.list()).data[0]?.id ?? "build";
  const selected = info.model ?? (await ctx.model.default()).data ?? undefined;
  const model = selected && toModelRef(selected);
  const notes = v2Notes(v2, sessionID);
  notes.model = model;

  // First, so that neither a hook nor a command's arguments get a denied file's content.
  dropRefusedFiles(v2, event);
  const skills = prompt.skills?.map(({ id }) => id);
  const plan = await bridge.beforePrompt(sessionID, { text: prompt.text, agent, model, skills });
  if (plan.kind === "block") {
    if (turn.busy) notify(v2, sessionID, plan.reason);
    // The text must not even be stored, because OpenCode has many ways of sending a conversation.
    event.prompt = { text: "(not sent)" };
    const mark: Mark = { claudeBridge: "blocked", reason: turn.busy ? "" : plan.reason };
    event.metadata = { ...event.metadata, ...mark };
    return flushNotices(v2, sessionID);
  }

  const { command, context, loadedSkills } = plan;
  // OpenCode would paste a skill that is picked with `@` as it is, without its shell, variables and hooks.
  if (loadedSkills.length > 0) prompt.skills = prompt.skills?.filter(({ id }) => !loadedSkills.includes(id));
  notes.fork = command && "fork" in command ? command.fork : undefined;
  if (command) prompt.text = command.typed;
  if (command && "text" in command) event.metadata = { ...event.metadata, [EXPANSION]: command };
  if (plan.agent && plan.agent !== agent) {
    notes.ownAgent = agent;
    await ctx.session.switchAgent({ sessionID, agent: plan.agent });
  }
  await useModel(v2, sessionID, plan.model);
  if (parentId) return void (prompt.text = [prompt.text, ...context].join("\n\n"));
  if (context.length > 0) await ctx.session.synthetic({ sessionID, text: context.join("\n\n"), resume: false });
  addNoticeCards(v2, event);
  await flushNotices(v2, sessionID);
}
