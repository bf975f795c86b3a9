import { refusesAttachment } from "../../../bridge/context/attachments.ts";
import { STATUS_COMMAND } from "../../../catalogue/catalogue.ts";
import { beforePrompt, type Changes } from "../../../bridge/moments/prompt.ts";
import { openSession } from "../../../bridge/sessions.ts";
import type { Session } from "../../../bridge/state.ts";
import { consoleLog } from "../../../runtime/system.ts";
import { inVersion, PATCH_TOOL, TOOLS } from "../../tools/table.ts";
import { withholdsTool } from "../../tools/translate.ts";
import { type ArgumentsOf, dataOf, type Message, type Part } from "./api.ts";
import { blockedPart, hiddenPart, isMarked, partIds } from "./parts.ts";
import { notesOf, type V1 } from "./state.ts";

/** The first of the parts into which OpenCode turns an attached file. The last is the file part itself. */
const ATTACHMENT = /^Called the Read tool with the following input: \{"filePath":"(.*?)"[,}]/s;

/** Passes a command on as it was typed. One of ours is expanded in `chat.message`, where it can also be blocked. */
export function onCommand(
  { bridge }: V1,
  ...[{ command, arguments: args }, { parts }]: ArgumentsOf<"command.execute.before">
): void {
  const typed = `/${command} ${args}`.trim();
  if (bridge.catalogue.commands.has(command) || command === STATUS_COMMAND) {
    parts.splice(0, Infinity, { type: "text", text: typed } as Part, ...parts.filter(({ type }) => type === "file"));
  }
  const text = parts.find((part) => part.type === "text");
  if (text) text.metadata = { ...text.metadata, claudeBridgeTyped: typed };
}

function typedText(part: Part): string[] {
  if (part.type === "subtask") return [part.prompt];
  return part.type === "text" && !part.synthetic ? [part.metadata?.claudeBridgeTyped as string ?? part.text] : [];
}

function withoutRefusedFiles({ bridge }: V1, session: Session, parts: Part[]): Part[] {
  let dropping = false;
  return parts.filter((part) => {
    const path = part.type === "text" && part.synthetic ? ATTACHMENT.exec(part.text)?.[1] : undefined;
    if (path !== undefined) dropping = refusesAttachment(bridge, session, path.replace(/\\(["\\])/g, "$1"));
    if (!dropping || (part.type === "text" && !part.synthetic)) return true;
    dropping = part.type !== "file";
    return false;
  });
}

/** Tools are withheld by id here, which tells `edit` from `write` and follows edits to the settings. */
async function withheldTools(v1: V1, session: Session): Promise<Record<string, boolean>> {
  const hasList = v1.bridge.catalogue.agents.get(session.agent)?.tools;
  const ids = hasList
    ? await dataOf(v1.client.tool.ids())
    : [...TOOLS.map(({ id }) => id[0]), inVersion(PATCH_TOOL, 1)];
  return Object.fromEntries(ids.filter((id) => withholdsTool(v1, session, id)).map((id) => [id, false]));
}

function plannedParts(
  message: Message["info"],
  given: Part[],
  { text, fork, context }: Changes,
): Part[] {
  const hidden = context.map((each) => hiddenPart(message, each));
  const others = given.filter((part) => part.type !== "text" || part.synthetic);
  const first = { ...partIds(message), ...given[0] && !others.includes(given[0]) && { id: given[0].id } };
  if (text !== undefined) return [{ ...first, type: "text", text }, ...others, ...hidden];
  if (!fork) return [...given, ...hidden];
  const { agent, title, prompt, model } = fork;
  const extra = { command: title, model: model && { providerID: model.provider, modelID: model.id } };
  return [{ ...first, type: "subtask", agent, description: title, prompt, ...extra }, ...hidden];
}

/** Puts a prompt to the bridge before it is stored, and applies the plan to its message. */
export async function onMessage(
  v1: V1,
  ...[{ sessionID }, { message, parts }]: ArgumentsOf<"chat.message">
): Promise<void> {
  const { bridge } = v1;
  const session = await openSession(bridge, sessionID);
  const notes = notesOf(v1, session);
  if (!isMarked(parts, "follow-up")) {
    const text = parts.flatMap(typedText).join("\n");
    const { providerID, modelID, variant } = message.model as typeof message.model & { variant?: string };
    Object.assign(notes, {
      gate: undefined,
      turn: { agent: message.agent, model: { providerID, modelID }, variant },
    });

    const plan = await beforePrompt(bridge, session, {
      text,
      agent: message.agent,
      model: { provider: providerID, id: modelID },
    });
    if (plan.blocked !== undefined) {
      if (v1.headless) consoleLog("warn", plan.blocked);
      return void parts.splice(0, Infinity, blockedPart(message, `${text}\n\n${plan.blocked}`));
    }
    parts.splice(0, Infinity, ...plannedParts(message, withoutRefusedFiles(v1, session, parts), plan));
    if (plan.agent) message.agent = plan.agent;
    if (plan.model) message.model = { providerID: plan.model.provider, modelID: plan.model.id };
    if (plan.agent || plan.model) notes.turn = { agent: message.agent, model: message.model };
  }
  const withheld = await withheldTools(v1, session);
  if (Object.keys(withheld).length > 0) message.tools = { ...message.tools, ...withheld };
}
