import { dataOf, request } from "./api.ts";
import { type V1, v1Notes } from "./state.ts";

/**
 * Removes the reply that OpenCode began for a prompt that was not sent. The only way to stop its request is to abort,
 * so it would read "interrupted". A message can be removed only once the session rests.
 */
export async function removeEmptyReply(v1: V1, id: string): Promise<void> {
  const notes = v1Notes(v1, id);
  const { unsent } = notes;
  notes.unsent = undefined;
  if (!unsent) return;
  const last = (await dataOf(v1.client.session.messages({ path: { id }, query: { limit: 1 } }))).at(-1);
  if (last?.info.role !== "assistant" || last.info.parentID !== unsent || last.parts.length > 0) return;
  await request(v1.client, "delete", `/session/${id}/message/${last.info.id}`);
}
