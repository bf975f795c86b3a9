import { fileURLToPath } from "node:url";
import { refusesAttachment } from "../../../bridge/context/attachments.ts";
import { beforePrompt } from "../../../bridge/moments/prompt.ts";
import { openSession } from "../../../bridge/sessions.ts";
import type { Session } from "../../../bridge/state.ts";
import type { SessionHooks } from "./api.ts";
import { flushNotices } from "./notices.ts";
import { awaitServers } from "./servers_ready.ts";
import { type Mark, notesOf, type V2 } from "./state.ts";

type Prompt = SessionHooks["prompt"];

function dropRefusedFiles({ bridge }: V2, session: Session, { prompt }: Prompt): void {
  prompt.files = prompt.files?.filter(({ uri, name }) => {
    const path = uri.startsWith("file:") ? fileURLToPath(uri) : name;
    return !path || !refusesAttachment(bridge, session, path);
  });
}

/** Goes back to the user's model after a command's own. */
export async function restoreModel(v2: V2, session: Session): Promise<void> {
  const notes = notesOf(v2, session);
  const { restore: model } = notes;
  notes.restore = undefined;
  if (model) await v2.ctx.session.switchModel({ sessionID: session.id, model });
}

/** Puts a prompt to the bridge before it is stored, and applies the plan. */
export async function onPrompt(v2: V2, event: Prompt): Promise<void> {
  const { ctx, bridge } = v2;
  const { sessionID } = event;
  const [session] = await Promise.all([openSession(bridge, sessionID), awaitServers(v2)]);
  await restoreModel(v2, session);
  const info = await ctx.session.get({ sessionID });
  const agent = info.agent ?? (await ctx.agent.list()).data[0]?.id ?? "build";
  const selected = info.model ?? (session.parent ? undefined : (await ctx.model.default()).data ?? undefined);
  const model = selected && { provider: selected.providerID, id: selected.id };
  const wasBusy = session.busy;

  // OpenCode would paste a skill that is picked with `@` as it is, without its shell, variables and hooks.
  const picked = event.prompt.skills ?? [];
  const skills = session.parent ? [] : picked.flatMap(({ id }) => bridge.catalogue.skills.get(id) ?? []);
  if (skills.length > 0) event.prompt.skills = picked.filter(({ id }) => !bridge.catalogue.skills.has(id));

  const plan = await beforePrompt(bridge, session, { text: event.prompt.text, agent, model, skills });
  if (plan.blocked !== undefined) {
    if (wasBusy) bridge.host.notify(sessionID, plan.blocked);
    // The text must not even be stored, because OpenCode has many ways of sending a conversation.
    event.prompt = { text: "(not sent)" };
    event.metadata = {
      ...event.metadata,
      ...{ claudeBridge: "blocked", reason: wasBusy ? "" : plan.blocked } satisfies Mark,
    };
    return flushNotices(v2, session);
  }

  const notes = notesOf(v2, session);
  dropRefusedFiles(v2, session, event);
  notes.fork = plan.fork;
  event.prompt.text = plan.text ?? event.prompt.text;
  if (plan.agent) await ctx.session.switchAgent({ sessionID, agent: plan.agent });
  if (plan.model) {
    if (selected && !session.parent) notes.restore = info.model ?? { providerID: selected.providerID, id: selected.id };
    await ctx.session.switchModel({ sessionID, model: { providerID: plan.model.provider, id: plan.model.id } });
  }
  if (session.parent) event.prompt.text = [event.prompt.text, ...plan.context].join("\n\n");
  else if (plan.context.length > 0) {
    await ctx.session.synthetic({ sessionID, text: plan.context.join("\n\n"), resume: false });
  }
  if (!session.parent) await flushNotices(v2, session);
}
