import { relative } from "node:path";
import type { Answer, Question, ToolCall } from "../../bridge/mod.ts";
import type { Folder } from "../../catalogue/mod.ts";
import { TOOLS } from "../../claude/mod.ts";
import { shortener } from "../../report/mod.ts";
import { readSmallText } from "../../runtime/mod.ts";
import { isInside, kindAt } from "../../setup/mod.ts";
import { printable } from "../../text/mod.ts";

const DIFF_MS = 1000;
/** A web dialog lists plain rows and does not scroll well, so it gets only the start of a long diff. */
const MOST_DIFF_ROWS = 60;

/** What a dialog is about, which decides which of OpenCode's own dialogs shows it best. */
export type DialogTopic =
  | { kind: "shell"; command: string }
  /** `diff` is one unified diff, in which each of several files starts under a line with its name. */
  | { kind: "edit"; paths: string; diff: string }
  | { kind: "tool"; tool: string; input: Record<string, unknown> };

/** A question, worded for either OpenCode's dialogs. No text in it can steer a terminal. */
export interface DialogView {
  topic: DialogTopic;
  /** The rule or hook that asks. */
  reason: string;
  /** Everything as plain rows, for a dialog that can only list them: what is to be done, why, and what "always" does. */
  rows: string[];
  /** What "always" allows. It is empty when "always" can change nothing. */
  always: string[];
  /** Everything as one text, for a dialog that shows only a name. */
  text: string;
}

const printableLines = (text: string) => text.split(/\r?\n/).map((line) => printable(line.replaceAll("\t", "  ")));
const isEdit = ({ tool }: ToolCall) => TOOLS.get(tool)?.file?.access === "Edit";

/** A file's text before and after its calls. An edit that OpenCode will have to place loosely is shown by itself. */
function versionsOf(original: string, calls: ToolCall[]): [before: string, after: string][] {
  const loose: [string, string][] = [];
  let text = original;
  for (const { tool, input } of calls) {
    const [before = "", after = ""] = [input.old_string, input.new_string ?? input.content].map((each) =>
      String(each ?? "")
    );
    if (tool === "Write" || (!before && !text)) text = after;
    else if (!before || !text.includes(before)) loose.push([`${before}\n`, `${after}\n`]);
    else text = input.replace_all ? text.replaceAll(before, () => after) : text.replace(before, () => after);
  }
  return [[original, text], ...loose];
}

/** A patch's deletion or move comes as an Edit that empties the file, and answers to Write's matchers too. */
const isRemoval = ({ tool, aliases }: ToolCall) => tool === "Edit" && aliases.includes("Write");

/** What happens to a file that its diff would not show. */
function remarkOn(calls: ToolCall[], isUnreadable: boolean): string {
  if (calls.some(isRemoval)) return " (deleted)";
  return isUnreadable && calls.some(({ tool }) => tool === "Write") ? " (overwritten, old content not shown)" : "";
}

async function editTopic({ runtime, loaded }: Folder, calls: ToolCall[]): Promise<DialogTopic & { kind: "edit" }> {
  const { structuredPatch } = await import("diff");
  const { project } = loaded.setup.places;
  const files = [...new Set(calls.map(({ input }) => String(input.file_path)))].map((file) => {
    const own = calls.filter(({ input }) => input.file_path === file);
    const text = readSmallText(runtime.fs, file);
    const remark = remarkOn(own, text === undefined && kindAt(runtime, file) === "file");
    const name = printable(isInside(project, file) ? relative(project, file) : file) + remark;
    return { name, versions: versionsOf(text ?? "", own) };
  });
  const names = files.map(({ name }) => name);
  const hunksOf = ([before, after]: [string, string]) => {
    const marked = (mark: string, text: string) => text.split("\n").map((line) => mark + line);
    // A comparison that takes too long gives way to the whole of both versions.
    return structuredPatch("", "", before, after, "", "", { context: 3, timeout: DIFF_MS, stripTrailingCr: true })
      ?.hunks ??
      [{ oldStart: 1, newStart: 1, lines: [...marked("-", before), ...marked("+", after)] }];
  };
  const hunks = files.flatMap(({ name, versions }) => [
    ...files.length > 1 ? [{ oldStart: 1, newStart: 1, lines: [` === ${name}`] }] : [],
    ...versions.flatMap(hunksOf),
  ]);
  const body = hunks.flatMap(({ oldStart, newStart, lines }) => {
    const shown = lines.filter((line) => !line.startsWith("\\")).flatMap(printableLines);
    const countWithout = (mark: string) => shown.filter((line) => !line.startsWith(mark)).length;
    return [`@@ -${oldStart},${countWithout("+")} +${newStart},${countWithout("-")} @@`, ...shown];
  });
  return {
    kind: "edit",
    paths: names.join(", "),
    diff: [`--- ${names[0]}`, `+++ ${names[0]}`, ...body, ""].join("\n"),
  };
}

async function topicOf(folder: Folder, calls: ToolCall[]): Promise<DialogTopic> {
  const { tool, input, cwd = folder.loaded.setup.places.project } = calls[0]!;
  if (calls.every(isEdit)) return await editTopic(folder, calls);
  if (tool !== "Bash") return { kind: "tool", tool, input };
  const where = cwd === folder.loaded.setup.places.project ? [] : [`# in ${printable(cwd)}`];
  return { kind: "shell", command: [...printableLines(String(input.command)), ...where].join("\n") };
}

function rowsOf(topic: DialogTopic): string[] {
  if (topic.kind === "shell") return [topic.command];
  if (topic.kind === "tool") {
    const { tool, input } = topic;
    return [printable(`${tool}(${input[TOOLS.get(tool)?.subject ?? ""] ?? JSON.stringify(input)})`)];
  }
  const lines = topic.diff.split("\n").slice(2, -1).filter((line) => /^([-+]| === )/.test(line));
  const more = lines.splice(MOST_DIFF_ROWS).length;
  return [topic.paths, ...lines, ...more ? [`… and ${more} more changed lines`] : []];
}

/** Words a question for a dialog. */
export async function dialogView(folder: Folder, question: Question): Promise<DialogView> {
  const topic = await topicOf(folder, question.calls);
  const reason = shortener(folder.loaded.setup.places)(question.reason.replace(/\s*\n\s*/g, " "));
  const always = question.always.map(printable);
  const what = rowsOf(topic);
  const rows = [...what, reason, ...always.map((line) => `"Always" allows ${line}`)];
  return { topic, reason, rows, always, text: `${what.join("\n")}\n${reason}` };
}

/** The answer when no dialog could be shown. */
export const unanswered = (why = ""): Answer => (
  { kind: "unanswered", reason: `The user could not be asked, so the call was refused. ${why}`.trim() }
);
