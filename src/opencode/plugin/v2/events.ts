import { usageOf } from "../history.ts";
import type { V2Event } from "./api.ts";
import { shellsKey } from "./background_shells.ts";
import { textKey } from "./history.ts";
import { storageKey } from "./late_context.ts";
import { flushNotices, notify } from "./notices.ts";
import { type V2, v2Notes } from "./state.ts";
import { restoreChoice } from "./turn_model.ts";

function endCompaction(v2: V2, id: string): void {
  const notes = v2Notes(v2, id);
  notes.compaction?.finish();
  notes.compaction = undefined;
}

/** The idle hook is experimental, and registering it succeeds whether or not it exists. Only a turn's end tells. */
function testIdleHook(v2: V2, id: string): void {
  if (v2.idleHook !== "untested" || !v2Notes(v2, id).awaitsIdle) return;
  v2.idleHook = "missing";
  if (v2.bridge.mayContinue(id)) notify(v2, id, "This OpenCode ended the turn without letting your Stop hooks run.");
}

async function endTurn(v2: V2, id: string): Promise<void> {
  const notes = v2Notes(v2, id);
  notes.awaitsIdle = false;
  notes.inner.clear();
  v2.bridge.afterTurn(id);
  await restoreChoice(v2, id);
  if (!v2.bridge.session(id)?.parentId) await flushNotices(v2, id);
}

/** Passes on an event. OpenCode sends those of every folder, so only sessions that our hooks have met count. */
export async function onV2Event(v2: V2, event: V2Event): Promise<void> {
  const { bridge, ctx } = v2;
  const id = (event.data as { sessionID?: string } | undefined)?.sessionID ?? "";
  if (event.type === "session.deleted") {
    await Promise.all([storageKey, shellsKey].map((key) => ctx.storage.remove(key(id))));
  }
  const session = bridge.session(id);
  if (!session) return;
  switch (event.type) {
    case "session.step.ended":
      return bridge.noteReply(id, event.data.assistantMessageID, usageOf(event.data.tokens));
    case "session.text.ended": {
      const { assistantMessageID: messageId, ordinal, text } = event.data;
      return bridge.afterText(id, messageId, textKey(messageId, ordinal), text);
    }
    case "session.tool.failed":
      // No hook follows a call to an unknown tool, or one that the user or another plugin has stopped.
      if (event.data.assistantMessageID !== session.replyId) return;
      return await bridge.afterUnseenFailure(id, event.data.id, { status: "refused", text: event.data.error.message });
    case "permission.asked": {
      const ours = v2.checks.get(event.data.source?.id ?? "");
      ours?.asked?.(event.data.id);
      return ours ? void (ours.requestId = event.data.id) : bridge.dialogOpened(id, event.data.id, event.data.action);
    }
    case "permission.replied":
      for (const ours of v2.checks.values()) {
        if (ours.requestId === event.data.requestID) ours.replied?.(event.data.reply);
      }
      return bridge.dialogClosed(id, event.data.requestID);
    case "session.compaction.ended":
      return await bridge.afterCompaction(id, event.data.reason, event.data.text).finally(() => endCompaction(v2, id));
    case "session.compaction.failed":
      return endCompaction(v2, id);
    case "session.execution.failed":
      bridge.afterApiError(id, event.data.error.status, event.data.error.message);
      return await endTurn(v2, id);
    case "session.execution.interrupted":
      bridge.afterInterrupt(id);
      endCompaction(v2, id);
      return await endTurn(v2, id);
    case "session.execution.succeeded":
      testIdleHook(v2, id);
      return await endTurn(v2, id);
    case "session.deleted":
      return await bridge.endSession(id);
  }
}
