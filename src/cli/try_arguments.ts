import { basename, resolve } from "node:path";
import { EVENTS, HOOK_EVENTS, TOOLS } from "../claude/mod.ts";
import type { Payload } from "../hooks/mod.ts";
import { idsOfTool, type OpenCodeProfile } from "../opencode/mod.ts";
import { type Fields, fieldsOf, isFields, isString, type Places, resolveWritten } from "../setup/mod.ts";
import { type Invocation, UsageError } from "./context.ts";

/** A caller may leave standard input open without meaning to write to it. */
const HINT_MS = 1000;
const WAITING = "Waiting for a JSON payload on standard input. Close it to go on without one.";

/** What `try` was asked to fire. */
export interface Trial {
  payload: Payload;
  /** Further names that a plain matcher answers to. */
  aliases?: readonly string[];
}

const sameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

function objectIn(text: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

async function pipedFields({ terminal }: Invocation): Promise<Fields> {
  const hint = setTimeout(() => terminal.printError(WAITING), HINT_MS);
  const text = (await terminal.piped().finally(() => clearTimeout(hint)))?.trim();
  const fields = text ? objectIn(text) : {};
  if (!fields) throw new UsageError('Standard input is not a JSON object, such as {"prompt": "hello"}.');
  return fields;
}

function callFields(
  name: unknown,
  argument: string | undefined,
  given: Fields,
  places: Places,
  profile: OpenCodeProfile,
): Fields {
  if (!isString(name)) throw new UsageError('Name a tool, as in: try Bash "git push".');
  const offered = [...profile.toolIds.keys()];
  const known = offered.find((tool) => [tool, ...idsOfTool(tool)].some((spelling) => sameName(spelling, name)));
  // Tools of MCP servers and of OpenCode's plugins can have any name, but never start with a capital.
  if (!known && !/^[a-z]/.test(name)) {
    const tools = offered.join(", ");
    throw new UsageError(
      `"${name}" is no event, and no tool in OpenCode. The tools are ${tools} and mcp__server__tool.`,
    );
  }
  const tool = known ?? name;
  const { subject, usualInput } = TOOLS.get(tool) ?? {};
  const typed = argument === undefined ? {} : objectIn(argument) ?? (subject && { [subject]: argument });
  if (!typed) throw new UsageError(`${tool} takes its input as a JSON object.`);
  const input = { ...usualInput, ...given, ...typed };
  if (subject && !isString(input[subject])) throw new UsageError(`${tool} needs its ${subject}.`);
  if (isString(input.file_path)) input.file_path = resolveWritten(input.file_path, places.project, places.home);
  return { tool_name: tool, tool_input: input, tool_use_id: "try" };
}

/** Reads `[Event] [Tool] [argument]` and standard input. A tool by itself means PreToolUse. */
export async function readTrial(context: Invocation, places: Places, profile: OpenCodeProfile): Promise<Trial> {
  const [first] = context.words;
  if (first === undefined) throw new UsageError('Name a tool or an event, as in: try Bash "git push".');
  const named = HOOK_EVENTS.find((name) => sameName(name, first));
  const event = named ?? "PreToolUse";
  const { matchOn } = EVENTS[event];
  const words = context.words.slice(named ? 1 : 0);
  const isCall = matchOn === "tool_name";
  const field = event === "UserPromptSubmit" ? "prompt" : matchOn;
  if (words.length > (isCall ? 2 : field ? 1 : 0)) {
    throw new UsageError(
      field ? "There are too many arguments: put quotes around the last." : `${event} takes no argument.`,
    );
  }
  // A whole call must not wait for an input that its caller never closes.
  const piped = !named && words.length === 2 ? {} : await pipedFields(context);
  const given = named || piped.tool_input ? piped : { tool_input: piped };
  const usual = {
    permission_mode: "default",
    ...EVENTS[event].usualFields,
    ...field && EVENTS[event].subjects && { [field]: EVENTS[event].subjects[0] },
  };
  const typed = isCall
    ? callFields(words[0] ?? given.tool_name, words[1], fieldsOf(given.tool_input), places, profile)
    : field && words[0] !== undefined && { [field]: words[0] };
  const payload: Payload = { ...usual, ...given, ...typed, hook_event_name: event };
  if (event !== "FileChanged" || !isString(payload.file_path)) {
    return { payload, aliases: idsOfTool(String(payload.tool_name)) };
  }
  const path = payload.file_path;
  return {
    payload: { event: "change", ...payload, file_path: resolve(places.project, path) },
    aliases: [path, basename(path)],
  };
}
