import type { ToolContext } from "@opencode-ai/plugin";
import type { Bridge, CompactionTrigger, Recipient, ToolOffer } from "../../../bridge/mod.ts";
import type { Fields } from "../../../setup/mod.ts";
import { type HostRule, rulesOf } from "../../tools/rules.ts";
import type { Translator } from "../../tools/translate.ts";
import type { StartingServers } from "../servers.ts";
import type { Client, Config, Part, TurnChoice, V1Message } from "./api.ts";
import type { Ghost } from "./ghost.ts";

/** What the wiring notes about a session between one of OpenCode's hooks and the next. */
export interface V1Notes {
  /** Whether it is a subagent that nobody waits for. */
  background?: boolean;
  /** What a follow-up must repeat to stay in the same turn. */
  turn?: TurnChoice;
  /** The user's own agent and model, while a command's are in use. */
  own?: TurnChoice;
  /** The session's agent before OpenCode gave it a command's. */
  agentBeforeCommand?: string;
  /** The fields to give a message that we are storing again. */
  restated?: V1Message["info"];
  /** The status with which the provider has refused the latest request. */
  refusal?: number;
  /** Failed tasks that have been done after all, since the next request's messages were read. */
  redone?: Part[];
  /** The notices on the latest prompt. */
  kept?: { promptId: string; texts: Set<string>; isStored: boolean };
  /** The id of the latest prompt, if it was blocked. */
  unsent?: string;
  /** Whether the latest reply was a normal answer. */
  answered?: boolean;
  /** Whether Stop hooks are running behind a hidden idle event. */
  gate?: boolean;
  /** Why the latest compaction began. */
  trigger?: CompactionTrigger;
  /** Whether the messages about to be transformed are the input of a compaction. */
  compacting?: boolean;
  /** Work begun on an event, which the next request must wait for. */
  catchingUp?: Promise<unknown>;
  /** Whom the latest request was for, and the tools that it could call. */
  recipient?: Recipient;
  offer?: ToolOffer;
  /** The calls that hooks have rewritten since the last request, as the model wrote them. */
  asWritten?: { messageId: string; callId: string; input: Fields }[];
}

/** A dialog that the bridge opens. */
export interface OurDialog {
  request: Parameters<ToolContext["ask"]>[0];
  /** Hears that OpenCode has raised it. */
  opened(requestId: string): void;
  /** The user's choice, once it is made. */
  reply?: string;
}

/** The wiring of one folder in OpenCode 1. */
export interface V1 extends Translator {
  readonly bridge: Bridge;
  client: Client;
  config: Config;
  ghost: Ghost;
  /** Whether this is `opencode run`, where nobody sees a toast or a dialog. */
  headless: boolean;
  /** What the user's "always" answers have approved. */
  approved: HostRule[];
  /** What "always" would approve in each open dialog. */
  offered: Map<string, HostRule[]>;
  /** Our own dialogs, by the ghost's session in which each is being opened. */
  dialogs: Map<string, OurDialog>;
  /** Shows text to the user, and to no model. */
  notify(text: string): void;
  /** The prompt of each of Claude's agents as OpenCode got it, which it keeps until it restarts. */
  registeredPrompts: Map<string, string>;
  starting: StartingServers;
  notes: Map<string, V1Notes>;
}

/** The wiring's notes about a session. */
export function v1Notes({ notes }: V1, sessionId: string): V1Notes {
  if (!notes.has(sessionId)) notes.set(sessionId, {});
  return notes.get(sessionId)!;
}

/** The rules of the user's config, with those for one agent. */
export function configRules({ config }: V1, agent = ""): HostRule[] {
  return [...rulesOf(config.permission), ...rulesOf(config.agent?.[agent]?.permission)];
}
