import { reloadMemory } from "../context/memory.ts";
import { fire } from "../guards/fire.ts";
import type { Bridge, Session } from "../state.ts";
import { announceStart } from "./lifecycle.ts";

/** Why a conversation is compacted. */
export type Trigger = "auto" | "manual";

/** The moment before compaction. Gives further instructions for the summary, or the reason not to compact. */
export async function beforeCompaction(
  bridge: Bridge,
  session: Session,
  trigger: Trigger,
): Promise<{ blocked?: string; instructions: string[] }> {
  const fields = { trigger, custom_instructions: trigger === "auto" ? null : "" };
  const { block, context } = await fire(bridge, session, "PreCompact", fields);
  if (block !== undefined) session.turn.halted = true;
  return { blocked: block, instructions: context };
}

/** The moment after compaction. The next request must wait for it, because that carries the hooks' context. */
export async function afterCompaction(
  bridge: Bridge,
  session: Session,
  trigger: Trigger,
  summary: string,
): Promise<void> {
  reloadMemory(bridge, session, "compact");
  session.offered.clear();
  if (!session.parent) await announceStart(bridge, session, "compact");
  await fire(bridge, session, "PostCompact", { trigger, compact_summary: summary });
}
