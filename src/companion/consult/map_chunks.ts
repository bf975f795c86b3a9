import pMap from "p-map";
import type { Excerpt } from "../input/chunks.ts";
import { chunkInstructions, lineRanges, mergeInstructions, numberedListing, paragraphs, tagged } from "./prompts.ts";
import { askOnce, type Consultation } from "./turn.ts";

const AT_ONCE = 6;

/** What the model made of each chunk. */
export interface ChunkNotes {
  /** The notes and the request to merge them. */
  prompt: string;
  /** The notes one after another, for when merging fails. */
  unmerged: string;
  /** Names the chunks that failed, if any did. */
  warning: string;
}

/**
 * Has each chunk read in a session of its own. Throws only when every chunk fails.
 *
 * @param request What the caller wants, which each reader is told.
 */
export async function mapChunks(
  consultation: Consultation,
  chunks: Excerpt[][],
  request: string,
  review: boolean,
): Promise<ChunkNotes> {
  const { call } = consultation;
  let finished = 0;
  call.progress(`Reading ${chunks.length} parts`);
  const notes = await pMap(chunks, async (chunk, index) => {
    const label = `Part ${index + 1} of ${chunks.length} (${lineRanges(chunk)})`;
    const prompt = paragraphs(chunkInstructions(index, chunks.length, review), request, numberedListing(chunk));
    const note = await askOnce(consultation, `Companion: part ${index + 1}`, prompt).then(
      ({ text }) => ({ label, text, failed: false }),
      (error: Error) => ({ label: `${label} FAILED`, text: error.message, failed: true }),
    );
    call.progress(`Read ${++finished} of ${chunks.length} parts`);
    return note;
  }, { concurrency: AT_ONCE });
  call.signal.throwIfAborted();

  const failures = notes.filter(({ failed }) => failed).map(({ label, text }) => `- ${label}: ${text}`);
  if (failures.length === chunks.length) throw new Error(["Every part failed.", ...failures].join("\n"));
  const blocks = notes.map(({ label, text }) => tagged("notes", `${label}\n${text}`));
  return {
    prompt: paragraphs(mergeInstructions(chunks.length), ...blocks),
    unmerged: paragraphs(...notes.filter(({ failed }) => !failed).map(({ label, text }) => `## ${label}\n\n${text}`)),
    warning: failures.length > 0 ? ["The answer does not cover these parts:", ...failures].join("\n") : "",
  };
}
