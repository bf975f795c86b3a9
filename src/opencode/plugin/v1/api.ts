import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Effect } from "../../tools/rules.ts";

/** The arguments of one of OpenCode 1's plugin hooks. */
export type ArgumentsOf<Name extends keyof Hooks> = Parameters<Extract<Hooks[Name], (...args: never[]) => unknown>>;

/** OpenCode 1's client. */
export type Client = PluginInput["client"];
/** A message with its parts. */
export type V1Message = ArgumentsOf<"experimental.chat.messages.transform">[1]["messages"][number];
/** A part of a message. */
export type Part = V1Message["parts"][number];

/** The agent and the model of a turn, as a prompt's body names them. */
export interface TurnChoice {
  agent: string;
  model: { providerID: string; modelID: string };
  variant?: string;
}

/** Permission rules as the config holds them. The last match wins. */
export type PermissionConfig = Record<string, Effect | Record<string, Effect>>;

/** The parts of the config that we touch. The SDK's own type lags behind the program. */
export interface Config {
  agent?: Record<string, { permission?: PermissionConfig; [field: string]: unknown }>;
  command?: Record<string, Record<string, unknown>>;
  mcp?: Record<string, object>;
  lsp?: boolean | Record<string, object>;
  skills?: { paths?: string[] };
  permission?: PermissionConfig;
  default_agent?: string;
  shell?: string;
}

/** The agent, with no tools, that answers `prompt` hooks. */
export const JUDGE_AGENT = "claude-bridge-judge";
/** The tool through which we open a permission dialog. */
export const ASK_TOOL = "claude_bridge_ask";
/** A command template that swallows the arguments, in which OpenCode would otherwise run shell. */
export const EMPTY_TEMPLATE = "$999";

/** The data of a client call, or its error as an exception. */
export async function dataOf<T>(call: Promise<{ data?: T; error?: unknown }>): Promise<T> {
  const { data, error } = await call;
  if (error) {
    throw new Error(
      `OpenCode answered: ${(error as { data?: { message?: string } }).data?.message ?? JSON.stringify(error)}`,
    );
  }
  return data as T;
}

/** Calls a route that the plugin's client has no method for. */
export function request<T>(
  client: Client,
  method: "get" | "post" | "patch" | "delete",
  url: string,
  body?: object,
): Promise<T> {
  type Call = (options: object) => Promise<{ data?: T; error?: unknown }>;
  return dataOf((client as unknown as { _client: Record<typeof method, Call> })._client[method]({ url, body }));
}
