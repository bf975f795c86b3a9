import type { Attachment } from "./attachments.ts";

/** How long input is cut up. */
export const CHUNKING = {
  /** Input of more lines is cut up. */
  threshold: 2000,
  /** The lines that a chunk aims at, unless there would be too many chunks. */
  lines: 800,
  /** The characters that it aims at, where lines are long. */
  characters: 200_000,
  /** Lines that a chunk repeats from the one before. */
  overlap: 20,
  /** How far a cut may move to meet a boundary. */
  reach: 50,
  /** The most chunks. */
  most: 20,
} as const;

/** Some lines of one file, counted from one, with both ends included. */
export interface Excerpt {
  /** The file. */
  file: Attachment;
  /** The first line. */
  from: number;
  /** The last line. */
  to: number;
}

const DEFINITION =
  /^(export|pub|public|private|protected|static|async|def|class|function|func|fn|impl|module|package|struct|enum|interface|trait|type|const|namespace)\b/;
/** What introduces a definition, and belongs with it. */
const PREAMBLE = /^(\/\/|\/\*|#|--|@)|^ \*/;
const CLOSER = /^(\}[;,)]*|end)\s*$/;

/** How good a place the gap between two lines is for a cut: 2 between definitions, 1 at a blank line inside one. */
function strength(before: string, line: string): number {
  const blank = before.trim() === "";
  if (CLOSER.test(before) || blank && /^\S/.test(line) && !CLOSER.test(line)) return 2;
  if (!PREAMBLE.test(before) && (DEFINITION.test(line) || PREAMBLE.test(line))) return 2;
  return blank ? 1 : 0;
}

/** All of a file. */
export function whole(file: Attachment): Excerpt {
  return { file, from: 1, to: file.lines.length };
}

/**
 * Cuts files into overlapping chunks that end at boundaries. The files count as one run of lines, so that many small
 * ones share a chunk and the cap holds for any number of them.
 */
export function splitIntoChunks(files: Attachment[]): Excerpt[][] {
  const lines = files.flatMap((file) => file.lines);
  let offset = 0;
  const placed = files.map((file) => ({ file, start: offset, end: offset += file.lines.length }));
  const fileStarts = new Set(placed.map(({ start }) => start));

  const size = files.reduce((sum, file) => sum + file.size, 0);
  const wanted = Math.max(lines.length / CHUNKING.lines, size / CHUNKING.characters);
  const count = Math.min(Math.ceil(wanted), CHUNKING.most, lines.length);
  const step = lines.length / count;
  const reach = Math.min(CHUNKING.reach, Math.floor(step / 4));
  const overlap = Math.min(CHUNKING.overlap, reach);

  /** The strongest boundary within reach, and of those the nearest. */
  const snap = (target: number) => {
    const score = (cut: number) => fileStarts.has(cut) ? 3 : strength(lines[cut - 1] ?? "", lines[cut] ?? "");
    let best = target;
    for (let distance = 1; distance <= reach; distance++) {
      for (const cut of [target - distance, target + distance]) if (score(cut) > score(best)) best = cut;
    }
    return best;
  };
  const cuts = Array.from({ length: count }, (_, index) => index && snap(Math.round(index * step)));

  return cuts.map((cut, index) => {
    const first = fileStarts.has(cut) ? cut : cut - overlap;
    const last = cuts[index + 1] ?? lines.length;
    return placed
      .map(({ file, start, end }) => ({
        file,
        from: Math.max(first, start) - start + 1,
        to: Math.min(last, end) - start,
      }))
      .filter(({ from, to }) => from <= to);
  });
}
