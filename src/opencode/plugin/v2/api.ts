import type { Plugin } from "@opencode/plugin";
import type { SessionHooks } from "@opencode/plugin/promise/session";

export type { SessionHooks };

/** What OpenCode 2 gives a plugin. */
export type V2Context = Plugin.Context;

/** A stored message. */
export type V2Message = Awaited<ReturnType<V2Context["session"]["context"]>>[number];

/** An event of any folder. */
export type V2Event = import("@opencode/plugin/promise/event").EventDomain["subscribe"] extends
  (...args: never[]) => AsyncIterable<infer E> ? E : never;

/** A model as OpenCode 2 names it. */
export interface ModelId {
  providerID: string;
  id: string;
  variant?: string;
}

/** A piece of a tool's result. */
export interface Content {
  type: string;
  text?: string;
  /** A file's type and address. */
  mime?: string;
  uri?: string;
}

/** A tool's result. */
export interface V2Result {
  output?: unknown;
  content?: string | readonly Content[];
}

/** The argument of the tool hooks. The one after a call has a `result` or an `error`. */
export interface ToolEvent {
  tool: string;
  sessionID: string;
  messageID: string;
  id: string;
  input: Record<string, unknown>;
  result?: V2Result;
  error?: { message: string; error?: { _tag?: string } };
}

/** The argument of the permission hook. */
export type Evaluation = import("@opencode/plugin/promise/permission").PermissionEvaluation;

/** Ends the made-up action through which we ask when a tool's own dialog will not open. Its name is the question. */
export const QUESTION_END = " (claude-bridge)";

/** The pieces of a tool's result. */
export function contentOf({ content = [] }: Pick<V2Result, "content">): readonly Content[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text in those pieces. */
export const textOfContent = (content: readonly Content[]): string =>
  content.flatMap(({ text }) => text ?? []).join("\n");
