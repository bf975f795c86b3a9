import { runFork } from "../../../bridge/context/fork.ts";
import { beforeCompaction } from "../../../bridge/moments/compaction.ts";
import { beforeRequest } from "../../../bridge/moments/request.ts";
import { beforeStop } from "../../../bridge/moments/stop.ts";
import { haltTurn, openSession } from "../../../bridge/sessions.ts";
import { reminder, type Session } from "../../../bridge/state.ts";
import { systemTexts } from "../system_prompt.ts";
import { withholdsTool } from "../../tools/translate.ts";
import type { SessionHooks } from "./api.ts";
import { insertLateContext } from "./late_context.ts";
import { flushNotices } from "./notices.ts";
import { restoreModel } from "./prompt_hook.ts";
import { markOf, notesOf, type V2 } from "./state.ts";

/** Takes notices and blocked prompts out of a request. */
function withoutOurs(request: SessionHooks["title"]): void {
  request.messages = request.messages.filter((message) => !markOf(message));
}

/** Every request that carries the conversation gets the same prefix, so that the provider's cache serves them all. */
async function shape(
  v2: V2,
  session: Session,
  request: SessionHooks["context"],
  context: string[] = [],
): Promise<void> {
  withoutOurs(request);
  await insertLateContext(v2, session, request, context);
  for (const id of Object.keys(request.tools)) if (withholdsTool(v2, session, id)) delete request.tools[id];
  const system = request.system.map(({ text }) => text).join("\n");
  const texts = systemTexts(v2.bridge, session, system);
  if (texts.length > 0) request.system.push({ type: "text", text: texts.join("\n\n") });
}

/** Runs before each request of the agent's loop. */
export async function onContext(v2: V2, request: SessionHooks["context"]): Promise<void> {
  const { bridge, ctx } = v2;
  const { sessionID, messages } = request;
  const session = await openSession(bridge, sessionID);
  const notes = notesOf(v2, session);
  const mark = markOf(messages.findLast((message) => markOf(message)?.claudeBridge !== "notice"));
  // Failing the turn is the one way to show the reason under `opencode run` too.
  if (mark?.claudeBridge === "blocked" && mark.reason) throw new Error(mark.reason);
  if (messages.findLast((message) => !markOf(message))?.role === "assistant" && markOf(messages.at(-1))) {
    haltTurn(session);
  }
  await notes.compaction?.done;

  const { halt, context } = await beforeRequest(bridge, session, request.agent);
  if (halt) return void await ctx.session.interrupt({ sessionID });
  const { fork } = notes;
  notes.fork = undefined;
  if (fork) context.push(reminder(await runFork(bridge, session, fork)));
  await shape(v2, session, request, context);
}

/** Runs before a request that a plugin or the user makes on top of the conversation. */
export async function onGenerate(v2: V2, request: SessionHooks["generate"]): Promise<void> {
  await shape(v2, await openSession(v2.bridge, request.sessionID), request);
}

/** A session whose only prompt was blocked has nothing to make a title from. */
export function onTitle(v2: V2, request: SessionHooks["title"]): void {
  if (v2.bridge.sessions.get(request.sessionID)?.turn.halted) request.result = "New session";
  withoutOurs(request);
}

/** Runs PreCompact hooks. OpenCode does not say why it compacts, but it does so by itself only during a turn. */
export async function onCompaction(v2: V2, request: SessionHooks["compaction"]): Promise<void> {
  const session = await openSession(v2.bridge, request.sessionID);
  const notes = notesOf(v2, session);
  if (!notes.compaction) {
    const { blocked, instructions } = await beforeCompaction(v2.bridge, session, session.busy ? "auto" : "manual");
    if (blocked !== undefined) throw new Error(blocked);
    let finish = () => {};
    notes.compaction = { done: new Promise((resolve) => finish = resolve), finish, instructions };
  }
  await shape(v2, session, request);
  request.system.push(...notes.compaction.instructions.map((text) => ({ type: "text" as const, text })));
}

/** The Stop gate: a message sent from here keeps the same turn going. */
export async function onIdle(v2: V2, { sessionID, background }: SessionHooks["experimental.idle"]): Promise<void> {
  const session = v2.bridge.sessions.get(sessionID);
  if (!session) return;
  const text = await beforeStop(v2.bridge, session, [...background]);
  if (!text) return restoreModel(v2, session);
  await flushNotices(v2, session);
  await v2.ctx.session.synthetic({ sessionID, text, description: "Stop hook" });
}
