import ignore from "ignore";
import type { Rule } from "../setup/mod.ts";
import type { Paths } from "./paths.ts";
import type { Leaning } from "./types.ts";

/** `ignore` remembers every path that it was asked about, so it is replaced after this many. */
const MAX_REMEMBERED = 10_000;
const WILD = /[*?[\\]/;

/** The pattern that matches this path and no other. */
export function escapePath(path: string): string {
  return path.replace(/[*?[\]\\]| $/g, "\\$&");
}

/** Splits a specifier into the folder where it starts and a gitignore pattern. A leading `/` anchors the pattern. */
function anchor(specifier: string, rule: Rule, leaning: Leaning, { places }: Paths): [string, string] {
  if (specifier.startsWith("//")) return ["/", specifier.slice(1)];
  if (/^[a-z]:[\\/]/i.test(specifier)) return [specifier.slice(0, 3), specifier.slice(2).replaceAll("\\", "/")];
  if (/^~(\/|$)/.test(specifier)) return [places.home, `/${specifier.slice(2)}`];
  if (specifier.startsWith("/")) return [rule.base, specifier];
  const pattern = specifier.replace(/^\.(\/|$)/, "");
  const name = leaning === "restrict" ? pattern.replace(/\/\*\*$/, "") : pattern;
  const atAnyDepth = /^[^/]+\/?$/.test(name) && name !== "..";
  return [places.project, atAnyDepth ? `/**/${pattern}` : `/${pattern}`];
}

/** A rule as gitignore lines from the root of the file system: one for its folder as named, one for where that links. */
function linesOf(rule: Rule, leaning: Leaning, paths: Paths): string[] {
  const negation = rule.specifier!.startsWith("!") ? "!" : "";
  const [root, pattern] = anchor(rule.specifier!.slice(negation.length), rule, leaning, paths);
  // `name/**` covers the folder itself too, so that it can be neither listed nor removed.
  const segments = pattern.replace(/(?<=[^*/])\/\*\*$/, "").split("/").filter(Boolean);
  const firstWild = segments.findIndex((segment) => WILD.test(segment));
  const fixed = segments.splice(0, firstWild < 0 ? segments.length : firstWild).join("/");
  const named = paths.locate(fixed, root);
  // An allow rule does not follow links inside the project, or a repository could point it at any folder.
  const staysPut = leaning === "approve" && paths.contains(paths.places.project, named);
  const real = staysPut ? paths.locate(fixed, paths.follow(root)) : paths.follow(named);
  const tail = segments.map((segment) => `/${segment}`).join("") + (segments.length && /\/$/.test(pattern) ? "/" : "");
  return [...new Set([named, real].map(paths.portable))].map((folder) =>
    negation + (folder === "/" ? tail || "/**" : escapePath(folder) + tail)
  );
}

/** Compiles path rules into a function that finds the one covering a portable path. */
export function compilePathRules(rules: Rule[], leaning: Leaning, paths: Paths): (path: string) => Rule | undefined {
  const create = () => ignore({ ignoreCase: leaning === "restrict" || paths.ignoresCase, allowRelativePaths: true });
  // One list a settings file, so that a `!` in one file cannot lift another file's rule.
  const byFile = new Map<string, ignore.Ignore>();
  rules.forEach((rule, index) => {
    const lines = linesOf(rule, leaning, paths).map((pattern) => ({ pattern, mark: String(index) }));
    byFile.set(rule.file, (byFile.get(rule.file) ?? create()).add(lines));
  });
  let asked = 0;
  return (path) => {
    if (++asked % MAX_REMEMBERED === 0) byFile.forEach((list, file) => byFile.set(file, create().add(list)));
    for (const list of path === "/" ? [] : byFile.values()) {
      const { ignored, rule } = list.test(path.slice(1));
      if (ignored) return rules[Number(rule!.mark)];
    }
  };
}
