import type { FileSystem } from "../runtime/mod.ts";

/** Token counts, by the Anthropic API's names. */
export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
}

/** One step of a conversation, in Claude's vocabulary. `key` is the same however the step was learnt of. */
export type Entry =
  & { key: string; time?: number }
  & (
    /** `meta` is text that the user did not write, and `command` a typed `/name arguments`. */
    | { type: "prompt"; text: string; meta?: boolean; command?: boolean }
    | { type: "text"; text: string; reply: AssistantReply }
    | { type: "call"; id: string; name: string; input: Record<string, unknown>; reply: AssistantReply }
    | { type: "result"; id: string; text: string; failed: boolean; response?: unknown }
    | { type: "summary"; text: string }
  );

/** The assistant message that an entry is part of. */
export interface AssistantReply {
  id: string;
  model?: string;
  usage?: Usage;
}

/** The key of one of a tool use's calls. Some providers use the same ids in every reply. */
export const callKey = (replyId: string, id: string, index: number): string => `call:${replyId}:${id}:${index}`;

/** The key of a tool use's result. */
export const resultKey = (replyId: string, id: string): string => `result:${replyId}:${id}`;

/** A transcript file that is appended to on demand. */
export interface Transcript {
  /** Where it is. */
  path: string;
  /** Notes a step, without any I/O. */
  note(entry: Entry): void;
  /** Says that steps may have passed unnoted, so that the next update reads the host's history. */
  invalidate(): void;
  /** Brings the file up to date. */
  update(history: () => Promise<Entry[]>): Promise<void> | void;
}

/** Past this many unwritten steps it is cheaper to forget them and read the history when it is needed. */
const MOST_PENDING = 200;

/** A typed command as Claude Code records it. The text that it stands for follows as a line of its own. */
function commandTags(typed: string): string {
  const [, name, args] = /^\/?(\S*)\s*(.*)$/s.exec(typed)!;
  const tags = [`<command-message>${name}</command-message>`, `<command-name>/${name}</command-name>`];
  return [...tags, ...args ? [`<command-args>${args}</command-args>`] : []].join("\n");
}

function lineOf(entry: Entry): object {
  const user = (content: unknown) => ({ type: "user", message: { role: "user", content } });
  const assistant = ({ id, model, usage }: AssistantReply, block: object) => ({
    type: "assistant",
    message: { role: "assistant", id, type: "message", model, usage: usage ?? {}, content: [block] },
  });
  switch (entry.type) {
    case "prompt":
      return { ...user(entry.command ? commandTags(entry.text) : entry.text), isMeta: entry.meta || undefined };
    case "summary":
      return { ...user(entry.text), isCompactSummary: true };
    case "text":
      return assistant(entry.reply, { type: "text", text: entry.text });
    case "call":
      return assistant(entry.reply, { type: "tool_use", id: entry.id, name: entry.name, input: entry.input });
    case "result":
      return {
        ...user([{ type: "tool_result", tool_use_id: entry.id, content: entry.text, is_error: entry.failed }]),
        toolUseResult: entry.response ?? entry.text,
      };
  }
}

/**
 * A transcript in Claude Code's format. Within a turn an update costs one append, however long the session is.
 *
 * @param common The fields that every line carries.
 */
export function createTranscript(fs: FileSystem, now: () => number, path: string, common: object): Transcript {
  let written: Set<string> | undefined;
  let last: string | null = null;
  let pending: Entry[] = [];
  let stale = true;
  let reading: Promise<void> | undefined;

  function append(entries: Entry[]): void {
    if (!written) {
      // A resumed session goes on in the file of its earlier run.
      const earlier = fs.stat(path) ? fs.readText(path).matchAll(/^\{"uuid":"([^"]+)"/gm) : [];
      written = new Set(Array.from(earlier, (match) => last = match[1]!));
      fs.appendText(path, "");
    }
    let lines = "";
    for (const entry of entries) {
      if (written.has(entry.key)) continue;
      const timestamp = new Date(entry.time ?? now()).toISOString();
      lines += `${JSON.stringify({ uuid: entry.key, parentUuid: last, ...lineOf(entry), timestamp, ...common })}\n`;
      written.add(last = entry.key);
    }
    if (lines) fs.appendText(path, lines);
  }

  return {
    path,
    note(entry) {
      if (pending.push(entry) <= MOST_PENDING) return;
      pending = [entry];
      stale = true;
    },
    invalidate: () => void (stale = true),
    update(history) {
      if (reading) return reading;
      if (!stale) return append(pending.splice(0));
      stale = false;
      return reading = history().then((entries) => {
        // What was noted is the richer record of a tool's result.
        const noted = new Map(pending.splice(0).map((entry) => [entry.key, entry]));
        const merged = entries.map((entry) => entry.type === "result" && noted.get(entry.key) || entry);
        append([...merged, ...noted.values()]);
      }).finally(() => reading = undefined);
    },
  };
}
