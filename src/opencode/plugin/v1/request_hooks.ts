import { toolLimitOf } from "../../profile.ts";
import { skillPermission } from "../../tools/rules.ts";
import { nativeFilesIn, withoutNativeCopies } from "../native_memory.ts";
import type { ArgumentsOf, V1Message } from "./api.ts";
import { appendToHistory, fillMissingAnswers, isMarked, replaceParts, savePart } from "./parts.ts";
import { withoutOurSkills } from "./skills.ts";
import { configRules, type V1, v1Notes } from "./state.ts";
import { followEffort } from "./turn_model.ts";

/** Whether the only thing left to answer is a prompt that was blocked while the turn before it ran. */
function onlyBlockedIsNew(messages: V1Message[]): boolean {
  const last = messages.findLast(({ parts }) => !isMarked(parts, "blocked"));
  return last !== messages.at(-1) && last?.info.role === "assistant" && last.info.finish !== "tool-calls";
}

/** OpenCode stores a rewritten call as the model's own, and the model would then copy the hook's wrapper. */
async function restoreCalls(v1: V1, id: string, messages: V1Message[]): Promise<void> {
  for (const { messageId, callId, input } of v1Notes(v1, id).asWritten?.splice(0) ?? []) {
    const part = messages.findLast(({ info }) => info.id === messageId)?.parts
      .find((each) => each.type === "tool" && each.callID === callId);
    if (part?.type !== "tool") continue;
    part.state.input = input;
    await savePart(v1.client, part);
  }
}

/** Runs before each request: ends the turn quietly, or adds the texts that have been waiting. */
export async function onMessages(
  v1: V1,
  ...[, { messages }]: ArgumentsOf<"experimental.chat.messages.transform">
): Promise<void> {
  const { bridge, client } = v1;
  const prompt = messages.findLast(({ info }) => info.role === "user")?.info;
  if (prompt?.role !== "user" || v1.ghost.sessions.has(prompt.sessionID)) return;
  const { sessionID: id, agent } = prompt;
  const notes = v1Notes(v1, id);
  await restoreCalls(v1, id, messages);
  if (notes.compacting) return void (notes.compacting = false);
  await notes.catchingUp;
  replaceParts(messages, notes.redone?.splice(0) ?? []);
  followEffort(v1, prompt);

  const plan = await bridge.beforeRequest(id, { agent, needless: onlyBlockedIsNew(messages) });
  if (plan.kind === "halt") await client.session.abort({ path: { id } });
  else if (plan.context.length > 0) await appendToHistory(v1, messages, plan.context.join("\n\n"));
  fillMissingAnswers(messages);
}

/** A system prompt that opens with an agent's prompt as its file now has it. */
function withEditedPrompt({ registeredPrompts, folder }: V1, agent: string, system: string): string {
  const [registered, current] = [registeredPrompts.get(agent), folder.loaded.catalogue.agents.get(agent)?.prompt];
  return registered && current && system.startsWith(registered) ? current + system.slice(registered.length) : system;
}

/** Puts Claude's memory files and skills into the system prompt, in place of OpenCode's own reading of them. */
export function onSystem(
  v1: V1,
  ...[{ sessionID, model }, { system }]: ArgumentsOf<"experimental.chat.system.transform">
): void {
  const session = v1.bridge.session(sessionID ?? "");
  // Only the agent's own requests describe the environment; those for titles and summaries do not.
  if (!session || !system[0]?.includes("<env>")) return;
  const { id, agent } = session;
  const own = withoutOurSkills(v1, withoutNativeCopies(v1, withEditedPrompt(v1, agent, system[0])));
  const recipient = v1Notes(v1, id).recipient = {
    window: model.limit?.context,
    toolLimit: toolLimitOf(model.api.npm),
    mayLoad: skillPermission(configRules(v1, agent)),
  };
  system[0] = [own, ...v1.bridge.systemTexts(id, nativeFilesIn(own), recipient)].join("\n\n");
}

/** Runs PreCompact hooks. */
export async function onCompacting(
  v1: V1,
  ...[{ sessionID: id }, output]: ArgumentsOf<"experimental.session.compacting">
): Promise<void> {
  const notes = v1Notes(v1, id);
  const plan = await v1.bridge.beforeCompaction(id, notes.trigger ?? "auto");
  notes.compacting = plan.kind === "compact";
  if (plan.kind === "compact") return void output.context.push(...plan.instructions);
  v1.notify(plan.reason);
  await v1.client.session.abort({ path: { id } });
}
