/**
 * Claude Code's transcript format, which hooks read through `transcript_path`.
 *
 * @module
 */
export {
  type AssistantReply,
  callKey,
  createTranscript,
  type Entry,
  resultKey,
  type Transcript,
  type Usage,
} from "./writer.ts";
