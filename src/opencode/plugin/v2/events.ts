import { afterCompaction } from "../../../bridge/moments/compaction.ts";
import { endSession } from "../../../bridge/moments/lifecycle.ts";
import { answeredByUser, waitingForPermission } from "../../../bridge/moments/notifications.ts";
import { afterText, noteReply } from "../../../bridge/moments/request.ts";
import { afterApiError, afterInterrupt, afterTurn } from "../../../bridge/moments/stop.ts";
import type { Session } from "../../../bridge/state.ts";
import { usageOf } from "../history.ts";
import { type Event, QUESTION_END } from "./api.ts";
import { textKey } from "./history.ts";
import { storageKey } from "./late_context.ts";
import { flushNotices } from "./notices.ts";
import { restoreModel } from "./prompt_hook.ts";
import { notesOf, type V2 } from "./state.ts";

function endCompaction(v2: V2, session: Session): void {
  const notes = notesOf(v2, session);
  notes.compaction?.finish();
  notes.compaction = undefined;
}

async function endTurn(v2: V2, session: Session): Promise<void> {
  const { scripts, inner } = notesOf(v2, session);
  scripts.clear();
  inner.clear();
  afterTurn(v2.bridge, session);
  await restoreModel(v2, session);
  await flushNotices(v2, session);
}

/** Passes on an event. OpenCode sends those of every folder, so only sessions that our hooks have met count. */
export async function onEvent(v2: V2, event: Event): Promise<void> {
  const { bridge, ctx } = v2;
  const sessionId = (event.data as { sessionID?: string } | undefined)?.sessionID ?? "";
  if (event.type === "session.deleted") await ctx.storage.remove(storageKey(sessionId));
  const session = bridge.sessions.get(sessionId);
  if (!session) return;
  switch (event.type) {
    case "session.step.ended":
      return noteReply(session, event.data.assistantMessageID, usageOf(event.data.tokens));
    case "session.text.ended": {
      const { assistantMessageID: id, ordinal, text } = event.data;
      return afterText(bridge, session, id, textKey(id, ordinal), text);
    }
    case "permission.asked":
      if (event.data.action.endsWith(QUESTION_END)) return;
      return waitingForPermission(bridge, session, event.data.id, event.data.action);
    case "permission.replied":
      return answeredByUser(session, event.data.requestID);
    case "session.compaction.ended":
      return await afterCompaction(bridge, session, event.data.reason, event.data.text).finally(() =>
        endCompaction(v2, session)
      );
    case "session.compaction.failed":
      return endCompaction(v2, session);
    case "session.execution.failed":
      afterApiError(bridge, session, event.data.error.status, event.data.error.message);
      return await endTurn(v2, session);
    case "session.execution.interrupted":
      afterInterrupt(bridge, session);
      endCompaction(v2, session);
      return await endTurn(v2, session);
    case "session.execution.succeeded":
      return await endTurn(v2, session);
    case "session.deleted":
      return await endSession(bridge, session, "other");
  }
}
