import { isSameModel, type SendPlan } from "../../../bridge/mod.ts";
import { withholdsTool } from "../../tools/translate.ts";
import { type ArgumentsOf, dataOf, EMPTY_TEMPLATE, type Part, type V1Message } from "./api.ts";
import { collectNotices, noticeParts } from "./kept_notices.ts";
import { blockedPart, hiddenPart, isMarked, partIds, TYPED } from "./parts.ts";
import { type V1, v1Notes } from "./state.ts";
import { applyChoice, showOwnChoice, turnChoice, type UserInfo } from "./turn_model.ts";

/** The first of the parts into which OpenCode turns an attached file. The last is the file part itself. */
const ATTACHMENT = /^Called the Read tool with the following input: \{"filePath":"(.*?)"[,}]/s;

/** Passes a command on as it was typed. One of ours is expanded in `chat.message`, where it can also be blocked. */
export async function onCommand(
  v1: V1,
  ...[{ command, sessionID: id, arguments: args }, { parts }]: ArgumentsOf<"command.execute.before">
): Promise<void> {
  const { folder, config } = v1;
  const typed = `/${command} ${args}`.trim();
  if (folder.loaded.catalogue.commands.has(command) || config.command?.[command]?.template === EMPTY_TEMPLATE) {
    parts.splice(0, Infinity, { type: "text", text: typed } as Part, ...parts.filter(({ type }) => type === "file"));
  }
  const text = parts.find((part) => part.type === "text");
  if (text) text.metadata = { ...text.metadata, [TYPED]: typed };
  if (!folder.loaded.catalogue.commands.has(command) || !config.command?.[command]?.agent) return;
  const { agent } = await dataOf(v1.client.session.get({ path: { id } })) as { agent?: string };
  v1Notes(v1, id).agentBeforeCommand = agent ?? config.default_agent ?? "build";
}

function typedText(part: Part): string[] {
  if (part.type === "subtask") return [part.prompt];
  return part.type === "text" && !part.synthetic ? [part.metadata?.[TYPED] as string ?? part.text] : [];
}

function withoutRefusedFiles({ bridge }: V1, id: string, parts: Part[]): Part[] {
  let dropping = false;
  return parts.filter((part) => {
    const path = part.type === "text" && part.synthetic ? ATTACHMENT.exec(part.text)?.[1] : undefined;
    if (path !== undefined) dropping = !bridge.mayAttach(id, path.replace(/\\(["\\])/g, "$1"));
    if (!dropping || (part.type === "text" && !part.synthetic)) return true;
    dropping = part.type !== "file";
    return false;
  });
}

/** Tools are withheld by id here, which tells `edit` from `write` and follows edits to the settings. */
async function withheldTools(v1: V1, id: string): Promise<Record<string, boolean>> {
  const { bridge, profile, folder } = v1;
  const hasList = folder.loaded.catalogue.agents.get(bridge.session(id)?.agent ?? "")?.tools;
  const ids = hasList ? await dataOf(v1.client.tool.ids()) : [...profile.toolIds.values(), profile.patchTool];
  return Object.fromEntries(ids.filter((tool) => withholdsTool(v1, bridge, id, tool)).map((tool) => [tool, false]));
}

/** A command shows as the line that was typed, which no model sees. Its text follows, which the user does not see. */
function plannedParts(v1: V1, message: V1Message["info"], given: Part[], { command, context }: SendPlan): Part[] {
  const hidden = (texts: string[]) => texts.map((text) => hiddenPart(v1, message, text));
  if (!command) return [...given, ...hidden(context)];
  const others = given.filter((part) => part.type !== "text" || part.synthetic);
  const ids = { ...partIds(v1, message), ...given[0] && !others.includes(given[0]) && { id: given[0].id } };
  const typed: Part = {
    ...ids,
    type: "text",
    text: command.typed,
    ignored: true,
    metadata: { [TYPED]: command.typed },
  };
  if ("text" in command) return [typed, ...others, ...hidden([command.text, ...context])];
  const { agent, title, prompt } = command.fork;
  const extra = { command: title };
  const task: Part = { ...partIds(v1, message), type: "subtask", agent, description: title, prompt, ...extra };
  return [typed, task, ...hidden(context)];
}

/** Gives a message the turn's agent and model, and sees to it that a command's own last for that turn alone. */
async function chooseForTurn(
  v1: V1,
  message: UserInfo,
  parts: Part[],
  usersAgent: string,
  plan: SendPlan,
): Promise<void> {
  const { model } = plan;
  const { selected } = v1.bridge.session(message.sessionID)!;
  const notes = v1Notes(v1, message.sessionID);
  if (!model || !selected) return;
  applyChoice(message, notes.turn = turnChoice(plan.agent ?? message.agent, model));
  const differs = message.agent !== usersAgent || !isSameModel(model, selected) || model.variant !== selected.variant;
  notes.own = plan.command && differs ? turnChoice(usersAgent, selected) : undefined;
  if (notes.own) await showOwnChoice(v1, message, notes.own, parts.slice(0, 1));
}

/** Puts a prompt to the bridge before it is stored, and applies the plan to its message. */
export async function onMessage(
  v1: V1,
  ...[{ sessionID: id }, { message, parts }]: ArgumentsOf<"chat.message">
): Promise<void> {
  const notes = v1Notes(v1, id);
  if (notes.restated?.id === message.id) {
    Object.assign(message, notes.restated);
    return void (notes.restated = undefined);
  }
  if (!isMarked(parts, "follow-up")) {
    const text = parts.flatMap(typedText).join("\n");
    const { providerID, modelID, variant } = message.model as UserInfo["model"];
    const usersAgent = notes.agentBeforeCommand ?? message.agent;
    notes.gate = notes.agentBeforeCommand = undefined;
    notes.turn = { agent: message.agent, model: { providerID, modelID }, variant };

    const model = { provider: providerID, id: modelID, variant: variant === "default" ? undefined : variant };
    collectNotices(v1, id, message.id);
    const plan = await v1.bridge.beforePrompt(id, { text, agent: message.agent, model });
    if (plan.kind === "block") {
      if (v1.headless) v1.notify(plan.reason);
      else notes.unsent = message.id;
      const blocked = blockedPart(v1, message, `${text}\n\n${plan.reason}`);
      return void parts.splice(0, Infinity, blocked, ...await noticeParts(v1, id, plan.reason));
    }
    parts.splice(0, Infinity, ...plannedParts(v1, message, withoutRefusedFiles(v1, id, parts), plan));
    await chooseForTurn(v1, message, parts, usersAgent, plan);
    parts.push(...await noticeParts(v1, id));
  }
  const withheld = await withheldTools(v1, id);
  if (Object.keys(withheld).length > 0) message.tools = { ...message.tools, ...withheld };
}
