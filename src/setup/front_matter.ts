import type { Runtime } from "../runtime/mod.ts";
import { type Fields, isFields } from "./values.ts";

/** A Markdown file, split. */
export interface Document {
  /** The front matter, or as much of it as could be read. */
  fields: Fields;
  /** The text after it. */
  body: string;
  /** Set when Claude Code would give up on the front matter. */
  fault?: { line: number; cause: string };
}

const LENGTH_LIMIT = 100_000;
const VALUE_LIMIT = 2000;
/** YAML forbids these characters, and only some parsers mind. */
// deno-lint-ignore no-control-regex
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\uFFFE\uFFFF]/g;

type Parser = Runtime["parseYaml"];

/** Whether a value is small when written out. YAML's `&` and `*` can make a short text endless or huge. */
function isBounded(value: unknown): boolean {
  const values = [value];
  for (const item of values) {
    if (typeof item !== "object" || !item) continue;
    for (const inner of Object.values(item)) if (values.push(inner) > VALUE_LIMIT) return false;
  }
  return true;
}

function attempt(parseYaml: Parser, yaml: string): Fields | undefined {
  try {
    const value = parseYaml(yaml);
    return isFields(value) && (!yaml.includes("&") || isBounded(value)) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads each top-level entry by itself, and takes one that is not YAML as plain text. */
function repair(parseYaml: Parser, yaml: string): Omit<Document, "body"> {
  const entries: [string, unknown][][] = [];
  let fault: Document["fault"];
  const isBlank = (line: string) => /^\s*(#|$)/.test(line);
  let line = 2;
  for (const entry of yaml.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length)).split(/\n(?=\w[^\n:]*:(?:\s|$))/)) {
    const lines = entry.split("\n");
    const [, key, value = ""] = /^(\w[^\n:]*):(.*)/s.exec(entry) ?? [];
    const parsed = attempt(parseYaml, entry);
    if (parsed) entries.push(Object.entries(parsed));
    else if (key) entries.push([[key.trim(), value.trim().replace(/^(["'])(.*)\1$/s, "$2")]]);
    if (!parsed && !lines.slice(key ? 1 : 0).every(isBlank)) {
      fault ??= { line, cause: "Its front matter is not valid YAML." };
    }
    line += lines.length;
  }
  return { fields: Object.fromEntries(entries.flat()), ...fault && { fault } };
}

/** Splits off a file's front matter, reading it as people write it. The text has Unix line ends. */
export function parseDocument({ parseYaml }: Pick<Runtime, "parseYaml">, text: string): Document {
  const opening = text.startsWith("---\n") ? "---" : /^\s*---[ \t]*(?=\n)/.exec(text)?.[0];
  if (!opening) return { fields: {}, body: text.trim() };

  const end = text.indexOf("\n---", opening.length);
  if (end < 0 || end > LENGTH_LIMIT) {
    const cause = `Its front matter has no closing --- line${end < 0 ? "" : ` within ${LENGTH_LIMIT} characters`}.`;
    return { fields: {}, body: text.trim(), fault: { line: 1, cause } };
  }

  const yaml = text.slice(opening.length + 1, end + 1).replace(UNPRINTABLE, "\uFFFD");
  const body = text.slice(end + "\n---".length).trim();
  const fields = attempt(parseYaml, yaml);
  const document: Document = fields ? { fields, body } : { ...repair(parseYaml, yaml), body };
  if (opening[0] !== "-") document.fault = { line: 1, cause: "Its front matter does not start on the first line." };
  return document;
}
