import { isAbsolute } from "node:path";

// Both OpenCodes print absolute paths: Glob one a line, and Grep as `path:` above its indented matches.
function fileNamedBy(line: string): string | undefined {
  return isAbsolute(line) ? line.replace(/:$/, "") : undefined;
}

/** The files that a Glob or Grep result names. */
export function filesFound(text: string): string[] {
  return text.split("\n").flatMap((line) => fileNamedBy(line) ?? []);
}

/** A Glob or Grep result without the hidden files, their lines and their share of the count. */
export function withoutHidden(text: string, hides: (path: string) => boolean): string {
  let hidden = false;
  const lines = text.split("\n");
  const kept = lines.filter((line) => {
    const file = fileNamedBy(line);
    if (file) hidden = hides(file);
    return !hidden || line.startsWith("(Results ");
  });
  if (kept.length === lines.length) return text;
  if (!kept.some(fileNamedBy)) {
    return ["No files found", ...kept.filter((line) => line.startsWith("(Results "))].join("\n");
  }
  const matches = kept.filter((line) => line.startsWith("  Line ")).length;
  return kept.join("\n").replace(/^Found \d+/, `Found ${matches}`).trimEnd();
}
