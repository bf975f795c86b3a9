import type { ValueType } from "../claude/mod.ts";

/** An object parsed from JSON or YAML, of which nothing more is known. */
export type Fields = Record<string, unknown>;

/** Whether a value is an object and no list. */
export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value when it is an object, else an empty one. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

/** Whether a value is a string. */
export function isString(value: unknown): value is string {
  return typeof value === "string";
}

/** Whether a value is a list of strings. */
export function isStrings(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isString);
}

/** Whether a value is a string, a number or a boolean. */
export function isScalar(value: unknown): value is string | number | boolean {
  return isString(value) || typeof value === "number" || typeof value === "boolean";
}

/** A scalar as trimmed text, or `undefined` when it is blank or no scalar. */
export function textOf(value: unknown): string | undefined {
  return value !== undefined && isScalar(value) && `${value}`.trim() || undefined;
}

/** A list as it is, one value as a list of one, and nothing as an empty list. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** The strings of a list, or of a single value. */
export function stringsOf(value: unknown): string[] {
  return listOf(value).filter(isString);
}

/** The scalar entries of an object, as text. */
export function textMapOf(value: unknown, fill: (text: string) => string = String): Record<string, string> {
  const scalars = Object.entries(fieldsOf(value)).filter(([, item]) => isScalar(item));
  return Object.fromEntries(scalars.map(([key, item]) => [key, fill(String(item))]));
}

/** A boolean in any of the spellings that front matter allows. */
export function flagOf(value: unknown): boolean | undefined {
  const word = textOf(value);
  if (word === undefined) return undefined;
  return /^(true|yes|on|1)$/i.test(word) ? true : /^(false|no|off|0)$/i.test(word) ? false : undefined;
}

/** Joins again what YAML cut at a comma inside parentheses, as in `[Read, Agent(a, b)]`. */
function rejoined(entries: string[]): string[] {
  if (entries.length < 2) return entries;
  const joined: string[] = [];
  let open = -1;
  for (const entry of entries) {
    const closes = open >= 0 && entry.endsWith(")") && !entry.includes("(");
    joined.push(closes ? [...joined.splice(open), entry].join(", ") : entry);
    if (closes || entry.includes("(")) open = entry.includes(")") ? -1 : joined.length - 1;
  }
  return joined;
}

/** The words of a list or a text, split at commas and spaces outside parentheses. */
export function wordsOf(value: unknown): string[] {
  const words: string[] = [];
  if (!value) return words;
  for (const text of rejoined(stringsOf(value))) {
    let start = 0;
    let depth = 0;
    // Brackets and quotes separate words too: a list that was not valid YAML arrives here as text that still has them.
    const marks = /[(),\s[\]"']/g;
    while (marks.test(text)) {
      const at = marks.lastIndex - 1;
      if (text[at] === "(") depth++;
      else if (text[at] === ")") depth &&= depth - 1;
      else if (!depth) {
        if (at > start) words.push(text.slice(start, at));
        start = at + 1;
      }
    }
    if (start < text.length) words.push(text.slice(start));
  }
  return words;
}

const TYPE_TESTS: Record<ValueType, (value: unknown) => boolean> = {
  "an object": isFields,
  "a map of texts": (value) => isFields(value) && Object.values(value).every(isString),
  "a list": Array.isArray,
  "a list of texts": isStrings,
  "text": isString,
  "text that is not blank": (value) => isString(value) && value.trim() !== "",
  "true or false": (value) => typeof value === "boolean",
  "a number above zero": (value) => typeof value === "number" && value > 0,
};

/** Whether a value has the type that its row asks for, if any. */
export function hasType(value: unknown, type: ValueType | undefined): boolean {
  return !type || TYPE_TESTS[type](value);
}
