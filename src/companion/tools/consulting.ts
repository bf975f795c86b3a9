import { z } from "zod";
import { resolveWritten } from "../../setup/mod.ts";
import { counted } from "../../text/mod.ts";
import type { Companion, McpCall } from "../companion.ts";
import { consult } from "../consult/conversation.ts";
import { askPanel } from "../consult/panel.ts";
import { paragraphs } from "../consult/prompts.ts";
import { inlineCode, readAttachments, totalLines } from "../input/attachments.ts";
import { CALL_LIMITS } from "../input/limits.ts";
import { pathsToReview } from "../input/review_target.ts";
import { type CompanionTool, defineTool, NAME_PARAMETER, TOOL_EFFECTS } from "./tool.ts";

const USUAL_FOCUS = "correctness, efficiency, potential bugs";
const LARGEST_PANEL = 8;

const bounded = z.string().max(
  CALL_LIMITS.message,
  `Too long: the limit is ${counted(CALL_LIMITS.message, "character")}`,
);
const text = bounded.refine((text) => text.trim() !== "", "Must not be empty");
const files = z.array(z.string()).optional().describe("Paths of text files to attach");
const domain = NAME_PARAMETER.optional().describe("A hint at the field of expertise");

const attach = ({ runtime, directory }: Companion, { signal }: McpCall, paths: string[] = []) =>
  readAttachments(runtime, directory, paths, signal);

/** The tools that ask a model. */
export const CONSULTING_TOOLS: Record<string, CompanionTool> = {
  discuss: defineTool({
    description: "Ask another model, through OpenCode, for an expert opinion. Continues the active session.",
    effect: TOOL_EFFECTS.consults,
    mayWrite: true,
    input: { message: text, files, domain },
    run: async (companion, { message, files, domain }, call) =>
      consult(companion, { kind: "discuss", text: message, files: await attach(companion, call, files), domain }, call),
  }),
  plan: defineTool({
    description: "Have another model plan a task, in the active session.",
    effect: TOOL_EFFECTS.consults,
    input: { task: text, files },
    run: async (companion, { task, files }, call) =>
      consult(companion, { kind: "plan", text: task, files: await attach(companion, call, files) }, call),
  }),
  brainstorm: defineTool({
    description: "Get a range of ideas from another model, in the active session.",
    effect: TOOL_EFFECTS.consults,
    input: { topic: text },
    run: (companion, { topic }, call) => consult(companion, { kind: "brainstorm", text: topic, files: [] }, call),
  }),
  review: defineTool({
    description: "Have another model review files or code, in the active session. Long input is read in parts.",
    effect: TOOL_EFFECTS.consults,
    input: {
      code_or_file: text.describe("Paths, separated by commas, or the code itself"),
      focus: bounded.optional().describe(`Default: ${USUAL_FOCUS}`),
    },
    async run(companion, { code_or_file: target, focus }, call) {
      const { runtime, directory } = companion;
      const paths = pathsToReview(
        target,
        (path) => runtime.fs.realPath(resolveWritten(path, directory, runtime.home)) !== undefined,
      );
      const files = paths ? await attach(companion, call, paths) : [inlineCode(target)];
      if (totalLines(files) === 0) throw new Error(`There is nothing to review: "${target}" is empty.`);
      const text = `Review ${files.map(({ name }) => name).join(", ")}. Focus: ${focus?.trim() || USUAL_FOCUS}`;
      return consult(companion, { kind: "review", text, files, record: paragraphs(text, !paths && target) }, call);
    },
  }),
  panel: defineTool({
    description: "Ask several models one question at once, and get their answers side by side. Uses no session.",
    effect: TOOL_EFFECTS.consults,
    input: {
      message: text,
      models: z.array(NAME_PARAMETER).min(1).max(LARGEST_PANEL).describe("Each as provider/model"),
      files,
      domain,
    },
    run: async (companion, { message, models, files, domain }, call) =>
      askPanel(companion, models, { text: message, files: await attach(companion, call, files), domain }, call),
  }),
};
