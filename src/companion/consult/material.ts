import { counted } from "../../text/mod.ts";
import type { Attachment } from "../input/attachments.ts";
import { CHUNKING, type Excerpt, splitIntoChunks, whole } from "../input/chunks.ts";
import { CALL_LIMITS } from "../input/limits.ts";

/** Files of more characters are cut up however few their lines. */
const LARGEST_WHOLE = 400_000;

/** How a question's files reach the model. */
export interface Material {
  /** What goes with the question itself. */
  whole: Excerpt[];
  /** What is read first, each in a request of its own. */
  chunks: Excerpt[][];
}

function characters(excerpts: Excerpt[]): number {
  return excerpts.flatMap(({ file, from, to }) => file.lines.slice(from - 1, to))
    .reduce((sum, line) => sum + line.length + 1, 0);
}

/**
 * Decides which files are cut up: `each` that is too long, `all` once they are too long together, or `none`.
 * Throws when some request would still be over the limit.
 */
export function divide(files: Attachment[], cut: "each" | "all" | "none"): Material {
  const lines = (group: Attachment[]) => group.flatMap((file) => file.lines).length;
  const short = files.filter((file) => file.lines.length <= CHUNKING.threshold);
  const cutsAll = cut === "all" && lines(files) > CHUNKING.threshold || characters(short.map(whole)) > LARGEST_WHOLE;
  const kept = cut === "none" ? files : cutsAll ? [] : short;
  const material = { whole: kept.map(whole), chunks: splitIntoChunks(files.filter((file) => !kept.includes(file))) };

  const tooLarge = [material.whole, ...material.chunks].find((request) => characters(request) > CALL_LIMITS.request);
  if (!tooLarge) return material;
  const names = tooLarge.map(({ file }) => `"${file.name}"`).join(", ");
  throw new Error(
    `Too large: ${names} would put more than ${
      counted(CALL_LIMITS.request, "character")
    } in one request. Nothing was sent.`,
  );
}
