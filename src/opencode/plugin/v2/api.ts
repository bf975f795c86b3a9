import type { Plugin } from "@opencode/plugin";
import type { SessionHooks } from "@opencode/plugin/promise/session";

export type { SessionHooks };

/** What OpenCode 2 gives a plugin. */
export type Context = Plugin.Context;

/** A stored message. */
export type Message = Awaited<ReturnType<Context["session"]["context"]>>[number];

/** An event of any folder. */
export type Event = import("@opencode/plugin/promise/event").EventDomain["subscribe"] extends
  (...args: never[]) => AsyncIterable<infer E> ? E : never;

/** A model as OpenCode 2 names it. */
export interface ModelId {
  providerID: string;
  id: string;
}

/** A piece of a tool's result. */
export interface Content {
  type: string;
  text?: string;
}

/** A tool's result. */
export interface Result {
  output?: unknown;
  content?: string | readonly Content[];
}

/** The argument of the tool hooks. Only the one after a call has a `status`. */
export interface ToolEvent {
  tool: string;
  sessionID: string;
  messageID: string;
  id: string;
  input: Record<string, unknown>;
  status?: "completed" | "error";
  result?: Result;
  error?: { message: string; error?: { _tag?: string } };
}

/** The argument of the permission hook. */
export type Evaluation = import("@opencode/plugin/promise/permission").PermissionEvaluation;

/** Ends the made-up actions through which we ask the user. The dialog shows an unknown action's name. */
export const QUESTION_END = " (claude-bridge)";

/** What a permission check comes to. */
export type Effect = Evaluation["effect"];

/** The text of a tool's result. */
export function textOf(content: Result["content"] = []): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}
