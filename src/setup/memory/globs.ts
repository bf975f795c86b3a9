import ignore from "ignore";
import { stringsOf } from "../values.ts";

const EXPANSION_LIMIT = 1000;
const LENGTH_LIMIT = 1024;

/** A pattern with its `{a,b}` groups written out. One that would give too many is left as it is. */
function expandBraces(pattern: string): string[] {
  const done: string[] = [];
  const pending = [pattern];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    else {
      const [before, after] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      for (const choice of group[1]!.split(",").reverse()) pending.push(before + choice + after);
    }
    if (done.length + pending.length > EXPANSION_LIMIT) return [pattern];
  }
  return done;
}

/** The patterns of a rule's `paths`: a list, or a text with commas outside its braces. */
export function globsOf(paths: unknown): string[] {
  return stringsOf(paths).flatMap((text) => text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? [])
    .map((glob) => glob.trim()).filter(Boolean);
}

/** A test of relative paths against gitignore patterns with braces. An invalid or endless one matches nothing. */
export function globMatcher(globs: string[]): (path: string) => boolean {
  const patterns = globs.filter(({ length }) => length <= LENGTH_LIMIT).flatMap(expandBraces).map((glob) =>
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
