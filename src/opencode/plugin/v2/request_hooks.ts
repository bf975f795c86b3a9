import { LONGEST_TOOL_NAME, type Recipient, type ToolOffer } from "../../../bridge/mod.ts";
import { idOfTool, toolLimitOf } from "../../profile.ts";
import { rulesOfConfig, skillPermission } from "../../tools/rules.ts";
import { offerFor } from "../../tools/translate.ts";
import { withModelFields } from "../agents.ts";
import { holdsOnlyInstructions, nativeFilesIn, withoutDeniedFiles, withoutNativeCopies } from "../native_memory.ts";
import type { SessionHooks } from "./api.ts";
import { screenBackgroundShells } from "./background_shells.ts";
import { insertLateContext, joinUserMessages, noteHalt } from "./late_context.ts";
import { expansionOf, markOf } from "./marks.ts";
import { flushNotices } from "./notices.ts";
import { type V2, v2Notes } from "./state.ts";
import { restoreChoice } from "./turn_model.ts";
import { routeCalls } from "./waiting_calls.ts";

/** Takes notices and blocked prompts out of a request, and puts each command's text in place of its typed line. */
function asTheModelSeesIt(request: SessionHooks["title"]): void {
  request.messages = request.messages.filter((message) => !markOf(message)).map((message) => {
    const command = expansionOf(message);
    if (!command) return message;
    const content = message.content.map((part) =>
      part.type === "text" ? { ...part, text: part.text.replace(command.typed, () => command.text) } : part
    );
    return { ...message, content } as typeof message;
  });
}

/** Takes the AGENTS.md files that a Read deny covers out of a request. */
function dropDeniedInstructions(v2: V2, request: SessionHooks["context"]): void {
  if (v2.folder.loaded.setup.permissions.deny.length === 0) return;
  request.system.forEach((part, index, all) => all[index] = { ...part, text: withoutNativeCopies(v2, part.text) });
  request.messages = request.messages.map((message) => {
    if (!message.content.some((part) => part.type === "text" && holdsOnlyInstructions(part.text))) return message;
    const content = message.content.map((part) =>
      part.type === "text" ? { ...part, text: withoutDeniedFiles(v2.bridge, part.text) } : part
    );
    return { ...message, content } as typeof message;
  });
}

/** Says what a request's model and agent can take, where that can matter. */
async function recipientOf(v2: V2, request: SessionHooks["context"]): Promise<Recipient> {
  const { model: { providerID, id }, agent, tools } = request;
  const { ctx, folder: { loaded: { catalogue: { skills, servers } } } } = v2;
  const fitsAnyProvider = Object.keys(tools).length <= toolLimitOf();
  if (skills.size + servers.size === 0 && fitsAnyProvider) return {};
  const known = v2.recipients ??= new Map();
  const key = `${providerID}/${id}`;
  if (!known.has(key)) {
    const model = (await ctx.model.list()).data.find((each) => each.providerID === providerID && each.id === id);
    known.set(key, { window: model?.limit?.context, toolLimit: toolLimitOf(model?.package) });
  }
  const permissions = skills.size > 0 ? (await ctx.agent.get({ agentID: agent })).data.permissions : [];
  return { ...known.get(key), mayLoad: skillPermission(rulesOfConfig({ permissions })) };
}

/** Leaves in a request the tools that the bridge offers. OpenCode knows each by its object, whatever its name. */
function chooseTools(v2: V2, { sessionID, tools }: SessionHooks["context"], recipient: Recipient): ToolOffer {
  const given = Object.entries(tools);
  const described = given.map(([id, { description, input }]) => ({ id, description, schema: input }));
  const offer = offerFor(v2, sessionID, described, recipient);
  for (const [id] of given) delete tools[id];
  for (const [id, tool] of given) {
    const offered = offer.get(id);
    if (offered && !offered.waits) tools[offered.calledAs] = Object.assign(tool, { description: offered.description });
  }
  return offer;
}

/** A call is stored under the name that the model gave, and Bedrock refuses one that is too long in the history too. */
function shortenCalls({ profile }: V2, request: SessionHooks["context"], offer: ToolOffer): void {
  const isTooLong = (part: object): part is { name: string } =>
    "name" in part && String(part.name).length > LONGEST_TOOL_NAME;
  const shorter = (name: string) => (offer.get(idOfTool(profile, name))?.calledAs ?? name).slice(0, LONGEST_TOOL_NAME);
  request.messages = request.messages.map((message) => {
    if (message.role === "user" || !message.content.some(isTooLong)) return message;
    const content = message.content.map((part) => isTooLong(part) ? { ...part, name: shorter(part.name) } : part);
    return { ...message, content } as typeof message;
  });
}

/** Every request that carries the conversation gets the same prefix, so that the provider's cache serves them all. */
async function shape(v2: V2, request: SessionHooks["context"], context: string[] = []): Promise<ToolOffer> {
  const { bridge } = v2;
  const { sessionID, system, tools } = request;
  asTheModelSeesIt(request);
  dropDeniedInstructions(v2, request);
  await screenBackgroundShells(v2, request);
  await insertLateContext(v2, request, context);
  if (tools.subagent) tools.subagent.input = withModelFields(tools.subagent.input);
  const recipient = await recipientOf(v2, request);
  const texts = bridge.systemTexts(sessionID, system.flatMap(({ text }) => nativeFilesIn(text)), recipient);
  if (texts.length > 0) system.push({ type: "text", text: texts.join("\n\n") });
  const offer = chooseTools(v2, request, recipient);
  shortenCalls(v2, request, offer);
  return offer;
}

/** Runs before each request of the agent's loop. */
export async function onContext(v2: V2, request: SessionHooks["context"]): Promise<void> {
  const { bridge, ctx } = v2;
  const { sessionID, messages, agent } = request;
  const notes = v2Notes(v2, sessionID);
  const mark = markOf(messages.findLast((message) => markOf(message)?.claudeBridge !== "notice"));
  // Failing the turn is the one way to show the reason under `opencode run` too.
  if (mark?.claudeBridge === "blocked" && mark.reason) throw new Error(mark.reason);
  await notes.compaction?.done;

  const needless = messages.findLast((message) => !markOf(message))?.role === "assistant" && !!markOf(messages.at(-1));
  const plan = await bridge.beforeRequest(sessionID, { agent, needless });
  if (plan.kind === "halt") {
    await noteHalt(v2, request).finally(() => ctx.session.interrupt({ sessionID }));
    return;
  }
  const { fork } = notes;
  notes.fork = undefined;
  notes.awaitsIdle = true;
  notes.scripts.clear();
  if (v2.folder.loaded.catalogue.servers.size > 0) await routeCalls(v2);
  notes.carried?.clear();
  notes.offer = await shape(
    v2,
    request,
    fork ? [...plan.context, await bridge.runFork(sessionID, fork)] : plan.context,
  );
}

/** Runs before a request that a plugin or the user makes on top of the conversation. */
export async function onGenerate(v2: V2, request: SessionHooks["generate"]): Promise<void> {
  await v2.bridge.open(request.sessionID);
  await shape(v2, request);
}

/** A session whose only prompt was blocked has nothing to make a title from. */
export function onTitle(v2: V2, request: SessionHooks["title"]): void {
  if (v2.bridge.session(request.sessionID)?.turn.halted) request.result = "New session";
  asTheModelSeesIt(request);
  joinUserMessages(request);
}

/** Runs PreCompact hooks. OpenCode does not say why it compacts, but it does so by itself only during a turn. */
export async function onCompaction(v2: V2, request: SessionHooks["compaction"]): Promise<void> {
  const { id, turn } = await v2.bridge.open(request.sessionID);
  const notes = v2Notes(v2, id);
  if (!notes.compaction) {
    const plan = await v2.bridge.beforeCompaction(id, turn.busy ? "auto" : "manual");
    if (plan.kind === "block") throw new Error(plan.reason);
    let finish = () => {};
    notes.compaction = { done: new Promise((resolve) => finish = resolve), finish, instructions: plan.instructions };
  }
  await shape(v2, request);
  request.system.push(...notes.compaction.instructions.map((text) => ({ type: "text" as const, text })));
}

/** The Stop gate: a message sent from here keeps the same turn going. */
export async function onIdle(v2: V2, { sessionID, background }: SessionHooks["experimental.idle"]): Promise<void> {
  v2.idleHook = "works";
  if (!v2.bridge.session(sessionID)) return;
  const plan = await v2.bridge.beforeStop(sessionID, [...background]);
  // `opencode run` exits as soon as the turn is over.
  await v2.notes.get(sessionID)?.printing;
  if (plan.kind === "stop") return restoreChoice(v2, sessionID);
  await flushNotices(v2, sessionID);
  await v2.ctx.session.synthetic({ sessionID, text: plan.text, description: "Stop hook" });
}
