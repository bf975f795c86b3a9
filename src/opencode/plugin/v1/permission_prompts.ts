import type { PromptAnswer } from "../../../bridge/mod.ts";
import { foldersAskedFor } from "../../tools/rules.ts";
import { request } from "./api.ts";
import type { V1 } from "./state.ts";

/** The `permission.asked` event. */
export interface Asked {
  id: string;
  sessionID: string;
  permission: string;
  patterns: string[];
  always: string[];
  tool?: { callID: string };
}

/** The `permission.replied` event. */
export interface Replied {
  sessionID: string;
  requestID: string;
  reply: string;
}

/** Answers one of OpenCode's permission requests. */
export function reply({ client }: V1, id: string, answer: "once" | "reject", message?: string): Promise<unknown> {
  return request(client, "post", `/permission/${id}/reply`, { reply: answer, ...message && { message } });
}

/**
 * Answers one of OpenCode's prompts in the user's place, where a rule or a hook does. `opencode run` rejects a prompt
 * as soon as it sees one for its sessions, so there the event is changed in place, before the first await.
 */
export async function onAsked(v1: V1, asked: Asked): Promise<void> {
  const { bridge, headless } = v1;
  const { id, sessionID, permission, patterns, always, tool } = asked;
  const ours = v1.dialogs.get(sessionID);
  if (ours) return ours.opened(id);
  v1.offered.set(id, always.map((pattern) => ({ permission, pattern, action: "allow" })));

  const prompt = { useId: tool?.callID ?? "", folders: foldersAskedFor(permission, patterns) };
  const pending = bridge.beforeHostPrompt(sessionID, prompt);
  const isHidden = headless && (pending instanceof Promise || pending.kind !== "leave");
  if (isHidden) asked.sessionID = `ses_hidden_${id}`;
  const answer = await Promise.resolve(pending)
    .catch((error: Error): PromptAnswer => ({ kind: "deny", reason: error.message }));

  if (answer.kind === "allow") await reply(v1, id, "once");
  else if (answer.kind === "deny") await reply(v1, id, "reject", answer.reason);
  else if (isHidden) {
    const approvesAll = v1.folder.runtime.args.some((arg) => /^--(auto|yolo|dangerously-skip-permissions)$/.test(arg));
    await reply(v1, id, approvesAll ? "once" : "reject");
  } else if (v1.offered.has(id)) bridge.dialogOpened(sessionID, id, permission);
}

/** Notes that a dialog has closed, and what an "always" has approved. */
export function onReplied(v1: V1, { sessionID, requestID, reply }: Replied): void {
  const ours = v1.dialogs.get(sessionID);
  if (ours) ours.reply = reply;
  if (reply === "always") v1.approved.push(...v1.offered.get(requestID) ?? []);
  v1.offered.delete(requestID);
  v1.bridge.dialogClosed(sessionID, requestID);
}
