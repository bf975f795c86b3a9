import { relative } from "node:path";
import type { FileSystem } from "../../runtime/ports.ts";
import { readSmallText } from "../../runtime/small_text.ts";
import type { ToolResult } from "../host.ts";
import { filesFound } from "./search_results.ts";

const DEFAULT_READ_LINES = 2000;
const DIFF_MS = 1000;

/** What a tool's response is made from. */
export interface Finished {
  fs: FileSystem;
  project: string;
  // deno-lint-ignore no-explicit-any
  input: Record<string, any>;
  result: ToolResult;
  /** An edited file as it was. */
  original: string | null;
  /** The to-do list as it was. */
  todos: unknown;
  ms: number;
}

async function changeOf({ fs, input, original }: Finished): Promise<object> {
  const { structuredPatch } = await import("diff");
  const now = readSmallText(fs, input.file_path) ?? "";
  const patch = original === null
    ? undefined
    : structuredPatch("", "", original, now, "", "", { context: 3, timeout: DIFF_MS });
  return {
    filePath: input.file_path,
    originalFile: original,
    structuredPatch: patch?.hunks ?? [],
    userModified: false,
  };
}

function fileRead({ fs, input, result }: Finished): object {
  const lines = (readSmallText(fs, input.file_path) ?? result.text).split("\n");
  const startLine = Math.max(1, input.offset ?? 1);
  const shown = lines.slice(startLine - 1, startLine - 1 + (input.limit ?? DEFAULT_READ_LINES));
  const file = {
    filePath: input.file_path,
    content: shown.join("\n"),
    numLines: shown.length,
    startLine,
    totalLines: lines.length,
  };
  return { type: "text", file };
}

function found({ project, result }: Finished): object {
  const filenames = filesFound(result.text).map((file) => relative(project, file));
  return { filenames, numFiles: filenames.length };
}

const RESPONSES: Record<string, (call: Finished) => object | Promise<object>> = {
  Bash: ({ result }) => ({
    stdout: (result.shell?.output ?? result.text).replace(/\n$/, ""),
    stderr: "",
    interrupted: false,
    isImage: false,
    noOutputExpected: false,
  }),
  Read: fileRead,
  Write: async (call) => ({
    type: call.original === null ? "create" : "update",
    content: call.input.content,
    ...await changeOf(call),
  }),
  Edit: async (call) => {
    const { old_string: oldString, new_string: newString, replace_all: replaceAll } = call.input;
    return { oldString, newString, replaceAll, ...await changeOf(call) };
  },
  Glob: (call) => ({
    ...found(call),
    truncated: /^\(Results .*truncated/m.test(call.result.text),
    durationMs: call.ms,
  }),
  Grep: (call) => ({ mode: "files_with_matches", ...found(call) }),
  Skill: ({ input }) => ({ success: true, commandName: input.skill }),
  TodoWrite: ({ input, todos }) => ({ oldTodos: todos, newTodos: input.todos }),
  WebFetch: ({ input, result: { text }, ms }) => (
    { bytes: new Blob([text]).size, code: 200, codeText: "OK", result: text, durationMs: ms, url: input.url }
  ),
  Agent: ({ input, result: { subagent }, ms }) => ({
    status: subagent?.answer === undefined ? "async_launched" : "completed",
    agentId: subagent?.id,
    agentType: input.subagent_type,
    prompt: input.prompt,
    content: [{ type: "text", text: subagent?.answer ?? "" }],
    totalDurationMs: ms,
  }),
};

/** A call's `tool_response`, in the shape that Claude Code gives it. */
export async function toolResponse(tool: string, call: Finished): Promise<unknown> {
  if (Object.hasOwn(RESPONSES, tool)) return await RESPONSES[tool]!(call);
  return tool.startsWith("mcp__") ? call.result.blocks ?? [{ type: "text", text: call.result.text }] : call.result.text;
}

/** What the model reads for a hook's `updatedToolOutput`. One that lacks the response's shape is ignored. */
export function replacementText(tool: string, output: unknown): string | undefined {
  if (output == null) return undefined;
  const textOf = (blocks: { text?: string }[]) => blocks.map((block) => block?.text ?? "").join("\n");
  if (!Object.hasOwn(RESPONSES, tool)) {
    return typeof output === "string" ? output : Array.isArray(output) ? textOf(output) : JSON.stringify(output);
  }
  // deno-lint-ignore no-explicit-any
  const { stdout, stderr, file, filenames, content, result } = output as Record<string, any>;
  const text = {
    Bash: typeof stdout === "string" && [stdout, stderr].filter(Boolean).join("\n"),
    Read: file?.content,
    Glob: Array.isArray(filenames) && filenames.join("\n"),
    Grep: content ?? (Array.isArray(filenames) && filenames.join("\n")),
    WebFetch: result,
    Agent: Array.isArray(content) && textOf(content),
  }[tool];
  return typeof text === "string" ? text : undefined;
}
