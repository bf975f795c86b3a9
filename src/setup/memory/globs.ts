import ignore from "ignore";
import { BRACE_LIMITS, expandBraces } from "../../text/mod.ts";
import { stringsOf } from "../values.ts";

const LENGTH_LIMIT = 1024;

/** Writes out the braces of a list of patterns, which share one set of limits. A pattern past them stays as it is. */
function withoutBraces(globs: string[]): string[] {
  const left = { ...BRACE_LIMITS };
  return globs.flatMap((glob) => {
    if (!glob.includes("{")) return glob;
    // Unlike a shell, Claude Code takes `{ts}` for a list of one.
    const expansion = expandBraces(glob.replace(/\{((?:(?!\.\.)[^{},])*)\}/g, "$1"), left);
    if (expansion.kind === "pastLimit") return glob;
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

/** A test of relative paths against gitignore patterns with braces. An invalid or endless one matches nothing. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const patterns = withoutBraces(globs.filter(({ length }) => length <= LENGTH_LIMIT)).map((glob) =>
    glob.replace(/^\.\//, "/")
  );
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  return (path) => {
    try {
      return matcher.ignores(path.replaceAll("\\", "/"));
    } catch {
      return false;
    }
  };
}
