import { expand } from "brace-expansion";

/** The longest pattern whose braces are expanded. */
const MAX_PATTERN_LENGTH = 1024;

/** How much an expansion may give. */
export interface BraceLimits {
  /** The number of texts. */
  count: number;
  /** Their characters, added up. */
  size: number;
}

/** The limits that hold unless a caller has less to spend. */
export const BRACE_LIMITS: Readonly<BraceLimits> = { count: 1000, size: 100_000 };

/** Every text that a pattern stands for, or word that there are too many. It is never a part of them. */
export type BraceExpansion = { kind: "expanded"; texts: string[] } | { kind: "pastLimit" };

/** Writes out lists such as `{a,b}` and sequences such as `{u..w}` and `{1..9..2}`, as bash does. */
export function expandBraces(pattern: string, limits: BraceLimits = BRACE_LIMITS): BraceExpansion {
  if (!pattern.includes("{")) return { kind: "expanded", texts: [pattern] };
  if (pattern.length > MAX_PATTERN_LENGTH) return { kind: "pastLimit" };
  // The library stops at `max` in silence, and drops empty texts. One more text shows that it stopped, and a leading
  // letter keeps every text from being empty.
  const texts = expand(`x${pattern}`, { max: limits.count + 1 }).map((text) => text.slice(1));
  const size = texts.reduce((sum, text) => sum + text.length, 0);
  return texts.length > limits.count || size > limits.size ? { kind: "pastLimit" } : { kind: "expanded", texts };
}
