import { relative, resolve } from "node:path";
import { serverOf, type ToolName } from "../../claude/mod.ts";
import { type FileSystem, readSmallText } from "../../runtime/mod.ts";
import { type Fields, fieldsOf, isString, stringsOf } from "../../setup/mod.ts";
import type { ContentBlock, FoundFile, ResultDetail, ToolResult } from "../host.ts";

// A hook that masks a secret works on `tool_response`. So a response holds all that the model is about to read, and
// each tool has a way back from a changed response to the model's text.

const DIFF_MS = 1000;

/** A call that has succeeded. */
export interface FinishedCall {
  fs: FileSystem;
  project: string;
  input: Fields;
  result: ToolResult;
  /** An edited file as it was. */
  original: string | null;
  ms: number;
}

/** What the model reads in place of a result. Without `media`, the result keeps its images. */
export interface Replacement {
  text: string;
  media?: ContentBlock[];
}

interface Shape {
  /** The `tool_response`, as Claude Code gives it. A tool that the bridge can provide gives its own. */
  response?(call: FinishedCall): unknown;
  /** The model's text for a hook's new response. Anything but a text means that it lacks the shape, and is ignored. */
  text?(updated: Fields, call: FinishedCall): unknown;
}

function detailOf<Kind extends ResultDetail["kind"]>(
  { result: { detail } }: FinishedCall,
  kind: Kind,
): Extract<ResultDetail, { kind: Kind }> | undefined {
  return detail?.kind === kind ? detail as Extract<ResultDetail, { kind: Kind }> : undefined;
}

/** A search's result as the model reads it once something has been taken out. */
export function searchText(files: FoundFile[], truncated: boolean): string {
  const rows = files.flatMap(({ path, lines }) =>
    lines.length > 0 ? lines.map(({ number, text }) => `${path}:${number}:${text}`) : path
  );
  return [rows.join("\n") || "No files found", ...truncated ? ["(Results are truncated.)"] : []].join("\n");
}

function found(call: FinishedCall): { filenames: string[]; numFiles: number } {
  const filenames = detailOf(call, "search")?.files.map(({ path }) => relative(call.project, path)) ?? [];
  return { filenames, numFiles: filenames.length };
}

function matchedLines(call: FinishedCall): string {
  const search = detailOf(call, "search");
  const files = search?.files.map(({ path, lines }) => ({ path: relative(call.project, path), lines }));
  return files ? searchText(files, false) : call.result.text;
}

function namesText({ filenames }: Fields, { project }: FinishedCall): string | undefined {
  const files = stringsOf(filenames).map((name) => ({ path: resolve(project, name), lines: [] }));
  return Array.isArray(filenames) ? searchText(files, false) : undefined;
}

function fileRead(call: FinishedCall): object {
  const { fs, input: { file_path: filePath }, result } = call;
  const image = detailOf(call, "blocks")?.blocks.find(({ source }) => source)?.source;
  if (image) return { type: "image", file: { base64: image.data, type: image.media_type } };
  const { lines = result.text.split("\n"), startLine = 1 } = detailOf(call, "lines") ?? {};
  const whole = readSmallText(fs, String(filePath))?.split("\n") ?? lines;
  // Claude Code counts the empty line after a final line end.
  const shown = whole.length === startLine + lines.length && whole.at(-1) === "" ? [...lines, ""] : lines;
  const file = { filePath, content: shown.join("\n"), numLines: shown.length, startLine, totalLines: whole.length };
  return { type: "text", file };
}

function numberedText({ file }: Fields, call: FinishedCall): unknown {
  const { content } = fieldsOf(file);
  const page = detailOf(call, "lines");
  if (!page || !isString(content)) return content;
  const lines = content.replace(/\n$/, "").split("\n").map((line, index) => `${page.startLine + index}: ${line}`);
  return `${lines.join("\n")}\n${page.after}`.trimEnd();
}

async function changeOf({ fs, input, original }: FinishedCall): Promise<object> {
  const { structuredPatch } = await import("diff");
  const now = readSmallText(fs, String(input.file_path)) ?? "";
  const options = { context: 3, timeout: DIFF_MS };
  const patch = original === null ? undefined : structuredPatch("", "", original, now, "", "", options);
  return {
    filePath: input.file_path,
    originalFile: original,
    structuredPatch: patch?.hunks ?? [],
    userModified: false,
  };
}

/** OpenCode may follow an edit's result with a language server's findings, which can quote the file. */
const editedText = ({ filePath }: Fields) => isString(filePath) && `The file ${filePath} has been updated.`;

function textOfBlocks(blocks: unknown[]): string {
  return blocks.map(fieldsOf).map(({ text, resource }) => text ?? fieldsOf(resource).text).filter(isString).join("\n");
}

const SHAPES: Partial<Record<ToolName, Shape>> = {
  Bash: {
    response: (call) => ({
      stdout: (detailOf(call, "shell")?.output ?? call.result.text).replace(/\n$/, ""),
      stderr: "",
      interrupted: false,
      isImage: false,
      noOutputExpected: false,
    }),
    text: ({ stdout, stderr }) => isString(stdout) && [stdout, stderr].filter(Boolean).join("\n"),
  },
  Read: { response: fileRead, text: numberedText },
  Write: {
    response: async (call) => ({
      type: call.original === null ? "create" : "update",
      content: call.input.content,
      ...await changeOf(call),
    }),
    text: editedText,
  },
  Edit: {
    async response(call) {
      const { old_string: oldString, new_string: newString, replace_all: replaceAll } = call.input;
      return { oldString, newString, replaceAll, ...await changeOf(call) };
    },
    text: editedText,
  },
  Glob: {
    response: (call) => ({ ...found(call), truncated: !!detailOf(call, "search")?.truncated, durationMs: call.ms }),
    text: namesText,
  },
  Grep: {
    response(call) {
      const content = matchedLines(call);
      return { mode: "content", ...found(call), content, numLines: content.split("\n").length };
    },
    text(updated, call) {
      // A hook that changes only the names means to hide those files, so their lines must not stay.
      const hidesFiles = updated.content === matchedLines(call) &&
        String(updated.filenames) !== String(found(call).filenames);
      return isString(updated.content) && !hidesFiles ? updated.content : namesText(updated, call);
    },
  },
  Skill: { response: ({ input }) => ({ success: true, commandName: input.skill }) },
  TodoWrite: {
    text: ({ newTodos }) => Array.isArray(newTodos) && JSON.stringify(newTodos),
  },
  WebFetch: {
    response: ({ input, result: { text }, ms }) => (
      { bytes: new Blob([text]).size, code: 200, codeText: "OK", result: text, durationMs: ms, url: input.url }
    ),
    text: ({ result }) => result,
  },
  Agent: {
    response(call) {
      const { id, answer } = detailOf(call, "subagent") ?? { answer: call.result.text };
      return {
        status: answer === undefined ? "async_launched" : "completed",
        agentId: id,
        agentType: call.input.subagent_type,
        prompt: call.input.prompt,
        content: [{ type: "text", text: answer ?? "" }],
        totalDurationMs: call.ms,
      };
    },
    text: ({ content, agentId }) =>
      Array.isArray(content) && textOfBlocks(content) + (agentId ? `\n\n(The subagent's session: ${agentId})` : ""),
  },
};

const shapeOf = (tool: string) => Object.hasOwn(SHAPES, tool) ? SHAPES[tool as ToolName] : undefined;

/** A call's `tool_response`, in the shape that Claude Code gives it. */
export async function toolResponse(tool: string, call: FinishedCall): Promise<unknown> {
  const shape = shapeOf(tool);
  if (shape?.response) return await shape.response(call);
  const { text } = call.result;
  return serverOf(tool) ? detailOf(call, "blocks")?.blocks ?? [{ type: "text", text }] : text;
}

/** What the model reads for a hook's `updatedToolOutput`. One that lacks the response's shape is ignored. */
export function replacementFor(tool: string, updated: unknown, call: FinishedCall): Replacement | undefined {
  if (updated == null) return undefined;
  const shape = shapeOf(tool);
  if (shape) {
    const text = shape.text?.(fieldsOf(updated), call);
    return isString(text) ? { text } : undefined;
  }
  const isWhole = !!serverOf(tool);
  if (!Array.isArray(updated)) {
    return { text: isString(updated) ? updated : JSON.stringify(updated), media: isWhole ? [] : undefined };
  }
  const media = updated.filter((block) => !textOfBlocks([block]) && fieldsOf(block).type !== "text");
  return { text: textOfBlocks(updated), media: isWhole ? media : undefined };
}
