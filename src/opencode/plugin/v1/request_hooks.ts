import { withoutNativeCopies } from "../../../bridge/context/memory.ts";
import { beforeCompaction } from "../../../bridge/moments/compaction.ts";
import { beforeRequest } from "../../../bridge/moments/request.ts";
import { haltTurn, openSession } from "../../../bridge/sessions.ts";
import { systemTexts } from "../system_prompt.ts";
import type { ArgumentsOf, Message } from "./api.ts";
import { appendToHistory, isMarked } from "./parts.ts";
import { withOurSkills } from "./skills.ts";
import { notesOf, type V1 } from "./state.ts";

/** Whether the only thing left to answer is a prompt that was blocked while the turn before it ran. */
function onlyBlockedIsNew(messages: Message[]): boolean {
  const last = messages.findLast(({ parts }) => !isMarked(parts, "blocked"));
  return last !== messages.at(-1) && last?.info.role === "assistant" && last.info.finish !== "tool-calls";
}

/** Runs before each request: ends the turn quietly, or adds the texts that have been waiting. */
export async function onMessages(
  v1: V1,
  ...[, { messages }]: ArgumentsOf<"experimental.chat.messages.transform">
): Promise<void> {
  const { bridge, client } = v1;
  const prompt = messages.findLast(({ info }) => info.role === "user")?.info;
  if (prompt?.role !== "user" || v1.ghost.sessions.has(prompt.sessionID)) return;
  const session = await openSession(bridge, prompt.sessionID);
  const notes = notesOf(v1, session);
  if (notes.compacting) return void (notes.compacting = false);
  await notes.settling;

  if (onlyBlockedIsNew(messages)) haltTurn(session);
  const { halt, context } = await beforeRequest(bridge, session, prompt.agent);
  if (halt) await client.session.abort({ path: { id: session.id } });
  else if (context.length > 0) await appendToHistory(client, messages, context.join("\n\n"));
}

/** Puts Claude's memory files and skills into the system prompt, in place of OpenCode's own reading of them. */
export function onSystem(
  v1: V1,
  ...[{ sessionID }, { system }]: ArgumentsOf<"experimental.chat.system.transform">
): void {
  const { bridge } = v1;
  const session = bridge.sessions.get(sessionID ?? "");
  // Only the agent's own requests describe the environment; those for titles and summaries do not.
  if (!session || !system[0]?.includes("<env>")) return;
  const own = withOurSkills(v1, session, withoutNativeCopies(bridge, system[0]));
  system[0] = [own, ...systemTexts(bridge, session, own)].join("\n\n");
}

/** Runs PreCompact hooks. */
export async function onCompacting(
  v1: V1,
  ...[{ sessionID }, output]: ArgumentsOf<"experimental.session.compacting">
): Promise<void> {
  const session = await openSession(v1.bridge, sessionID);
  const notes = notesOf(v1, session);
  const { blocked, instructions } = await beforeCompaction(v1.bridge, session, notes.trigger ?? "auto");
  output.context.push(...instructions);
  notes.compacting = blocked === undefined;
  if (blocked === undefined) return;
  v1.bridge.host.notify(sessionID, blocked);
  await v1.client.session.abort({ path: { id: sessionID } });
}
