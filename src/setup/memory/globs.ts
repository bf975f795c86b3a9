import ignore from "ignore";
import { BRACE_LIMITS, expandBraces } from "../../text/mod.ts";
import { stringsOf } from "../values.ts";

const LENGTH_LIMIT = 1024;
const QUOTED_LENGTH = 80;

/** Writes out the braces of a list of patterns, which share one set of limits. A pattern past them is left out. */
function withoutBraces(globs: string[], leaveOut: (glob: string) => []): string[] {
  const left = { ...BRACE_LIMITS };
  return globs.flatMap((glob) => {
    if (glob.length > LENGTH_LIMIT) return leaveOut(glob);
    if (!glob.includes("{")) return glob;
    // Unlike a shell, Claude Code takes `{ts}` for a list of one.
    const expansion = expandBraces(glob.replace(/\{((?:(?!\.\.)[^{},])*)\}/g, "$1"), left);
    if (expansion.kind === "pastLimit") return leaveOut(glob);
    left.count -= expansion.texts.length;
    left.size -= expansion.texts.join("").length;
    return expansion.texts;
  });
}

/** Splits a text at the commas that stand outside its braces. */
function splitList(text: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "{") depth++;
    if (character === "}" && depth) depth--;
    if (character === "," && !depth) items.push("");
    else items[items.length - 1] += character;
  }
  return items;
}

/** The patterns of a rule's `paths`: a list, or a text with commas outside its braces. */
export function globsOf(paths: unknown): string[] {
  return stringsOf(paths).flatMap(splitList).map((glob) => glob.trim()).filter(Boolean);
}

/**
 * A test of relative paths against gitignore patterns with braces. An invalid or endless one matches nothing.
 *
 * @param onPastLimit Hears, once, the cause and the remedy when patterns are past the limits.
 */
export function globMatcher(
  globs: string[],
  onPastLimit?: (cause: string, remedy: string) => void,
): (path: string) => boolean {
  const leftOut: string[] = [];
  const patterns = withoutBraces(globs, (glob) => (leftOut.push(glob), [])).map((glob) => glob.replace(/^\.\//, "/"));
  if (leftOut[0]) {
    const others = leftOut.length > 1 ? `, like ${leftOut.length - 1} more` : "";
    onPastLimit?.(
      `The pattern ${
        leftOut[0].slice(0, QUOTED_LENGTH)
      } matches nothing${others}. A pattern may have ${LENGTH_LIMIT} ` +
        `characters, and the braces of a list may stand for ${BRACE_LIMITS.count} patterns of ${BRACE_LIMITS.size} characters in all.`,
      "Use wildcards in place of some braces.",
    );
  }
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  return (path) => {
    try {
      return matcher.ignores(path.replaceAll("\\", "/"));
    } catch {
      return false;
    }
  };
}
