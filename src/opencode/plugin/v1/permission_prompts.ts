import { beforeHostPrompt } from "../../../bridge/moments/approval.ts";
import { answeredByUser, waitingForPermission } from "../../../bridge/moments/notifications.ts";
import { foldersAskedFor } from "../../tools/own_policy.ts";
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

/**
 * Answers one of OpenCode's prompts in the user's place, where a rule or a hook does. `opencode run` rejects a prompt
 * as soon as it sees one for its sessions, so there the event is changed in place, before the first await.
 */
export async function onAsked(v1: V1, asked: Asked): Promise<void> {
  const { bridge, client, headless } = v1;
  const { id, permission, patterns, always, tool } = asked;
  v1.offered.set(id, (always.length > 0 ? always : [""]).map((pattern) => ({ permission, pattern, action: "allow" })));
  const session = bridge.sessions.get(asked.sessionID);
  if (!session) return;

  const folders = foldersAskedFor(permission, patterns);
  const pending = tool && beforeHostPrompt(bridge, session, { useId: tool.callID, folders });
  if (pending && headless) asked.sessionID = `ses_hidden_${id}`;
  const answer = await Promise.resolve(pending).catch((error: Error) => ({ deny: error.message }));

  const reply = (body: object) => request(client, "post", `/permission/${id}/reply`, body);
  if (answer) await reply(answer === "allow" ? { reply: "once" } : { reply: "reject", message: answer.deny });
  else if (pending && headless) {
    const approvesAll = bridge.runtime.args.some((arg) => /^--(auto|yolo|dangerously-skip-permissions)$/.test(arg));
    await reply({ reply: approvesAll ? "once" : "reject" });
  } else if (v1.offered.has(id)) {
    waitingForPermission(bridge, session, id, permission);
  }
}

/** Notes that a dialog has closed, and what an "always" has approved. */
export function onReplied(v1: V1, { sessionID, requestID, reply }: Replied): void {
  if (reply === "always") v1.approved.push(...v1.offered.get(requestID) ?? []);
  v1.offered.delete(requestID);
  const session = v1.bridge.sessions.get(sessionID);
  if (session) answeredByUser(session, requestID);
}
