import { unescape } from "node:querystring";
import type { Call } from "./types.ts";

/** The most values that are looked at in one input. */
const MAX_VALUES = 10_000;

/** What a field holds, going by the last word of its name: `filePath`, `output_dir`, `images`, `shellCommand`. */
const FIELD_KINDS = [
  ["command", /^(command|cmd|cmdline|commandline|argv|exec|shell)s?$/],
  ["script", /^(script|run)s?$/],
  ["path", /^((file)?path|file(name)?|dir|directory|directories|folder|cwd|workdir|image|attachment)s?$/],
  ["path", /^(src|dest|destination)s?$/],
  ["prose", /^(prompt|query|queries|question|description|text|message|content|title|body|summary|comment)s?$/],
  ["prose", /^(pattern|regex|search|term|keyword|note|reason|label|string|code)s?$/],
] as const;

/** One word with a dot or a slash, or text with spaces that starts or ends as only a path does. */
const PATH_SHAPE = /^(?=\S*$).*[./\\]|^(~|\.{0,2}|[a-z]:)[\\/].*$|^[^\s/]+\/.*\.\w+$/i;

/** A call to one of Claude's tools that would do what a foreign tool may do with one value of its input. */
export interface ImpliedCall {
  call: Call;
  /** Whether the name of the field says what the value is. Otherwise only its shape does. */
  certain: boolean;
}

/** What a foreign tool's input may make it do. */
export interface ImpliedCalls {
  calls: ImpliedCall[];
  /** Whether the input was too large to look at all of it. */
  cutShort: boolean;
}

function kindOf(field: string): typeof FIELD_KINDS[number][0] | undefined {
  const word = field.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase().match(/[a-z]+/g)?.at(-1) ?? "";
  return FIELD_KINDS.find(([, words]) => words.test(word))?.[0];
}

const isTextList = (value: unknown): value is string[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => typeof item === "string");

/** A list of arguments as the shell would have to be given it. */
const quoted = (words: string[]): string => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");

function onPath(file_path: string, certain: boolean): ImpliedCall[] {
  return ["Read", "Edit"].map((tool) => ({ call: { tool, input: { file_path } }, certain }));
}

function onText(field: string, text: string, { cwd, shell }: Pick<Call, "cwd" | "shell">): ImpliedCall[] {
  const kind = kindOf(field);
  if (!text || kind === "prose") return [];
  if (/^https?:\/\/\S+$/i.test(text)) return [{ call: { tool: "WebFetch", input: { url: text } }, certain: true }];
  if (/^file:\/\//i.test(text) && URL.canParse(text)) {
    return onPath(unescape(new URL(text).pathname).replace(/^\/(?=[a-z]:)/i, ""), true);
  }
  if (kind === "command" || kind === "script") {
    // A script may be in any language, or be the name of a file.
    const line = { call: { tool: "Bash", input: { command: text }, cwd, shell }, certain: kind === "command" };
    return kind === "script" && PATH_SHAPE.test(text) ? [line, ...onPath(text, false)] : [line];
  }
  if (text.length > 4096 || text.includes("\n") || text.startsWith("data:")) return [];
  return kind === "path" || PATH_SHAPE.test(text) ? onPath(text, kind === "path") : [];
}

/** Finds the paths, commands and URLs in the input of a tool that we know nothing about, at any depth. */
export function impliedCallsOf({ input, cwd, shell }: Call): ImpliedCalls {
  const calls: ImpliedCall[] = [];
  const queue: [field: string, value: unknown, cwd?: string][] = [["", input, cwd]];
  for (const [field, value, cwd] of queue) {
    if (typeof value === "string") calls.push(...onText(field, value, { cwd, shell }));
    if (!value || typeof value !== "object") continue;
    const fields = value as Record<string, unknown>;
    const folder = [fields.cwd, fields.workdir].find((each) => typeof each === "string") ?? cwd;
    for (const [name, item] of Object.entries(fields)) {
      if (queue.length > MAX_VALUES) return { calls, cutShort: true };
      queue.push([Array.isArray(value) ? field : name, item, folder]);
      if (kindOf(name) !== "command") continue;
      // A command may also come as a list of arguments, or as a program beside its `args`.
      if (isTextList(item)) queue.push([name, quoted(item), folder]);
      if (typeof item === "string" && isTextList(fields.args)) {
        queue.push([name, `${item} ${quoted(fields.args)}`, folder]);
      }
    }
  }
  return { calls, cutShort: false };
}
