import type { HostRule } from "../tools/rules.ts";

/** A model that the user can call. */
export interface OfferedModel {
  /** `provider/model`. */
  name: string;
  /** Its reasoning levels. */
  variants: string[];
}

/** One of OpenCode's agents. */
export interface OfferedAgent {
  /** Its id. */
  name: string;
  /** What it is for. */
  description?: string;
  /** The model that it is tied to. */
  model?: string;
  /** OpenCode's defaults and the user's config, as they apply to it. */
  rules: HostRule[];
}

/** What the user's providers offer. */
export interface ModelList {
  /** Every model. */
  models: OfferedModel[];
  /** The model that OpenCode picks, where it tells. */
  defaultModel?: string;
  /** The keys in the providers' settings. They are read only so that they can be redacted. */
  secrets: string[];
}

/** Who answers a prompt, and what it may do in that turn. */
export interface TurnSettings {
  /** Absent for OpenCode's default. */
  model?: string;
  /** The agent's id. */
  agent: string;
  /** Absent for the model's default. */
  variant?: string;
  /** The session's rules, which beat the agent's own. */
  rules: HostRule[];
}

/** A model's answer. */
export interface ModelReply {
  /** Its last message. */
  text: string;
  /** The model that wrote it. */
  model: string;
  /** Whether the model's output limit cut it short. */
  cut: boolean;
}

/** A request that OpenCode is about to repeat. */
export interface PendingRetry {
  /** How often it has failed. */
  failures: number;
  /** When it is repeated, in milliseconds since the epoch. */
  at: number;
  /** The provider's error. */
  message: string;
}

/** What a program needs in order to consult a running OpenCode, whichever version it is. */
export interface ServerApi {
  /** Lists the models. */
  catalog(): Promise<ModelList>;
  /** The keys and tokens that OpenCode keeps where no file shows them. They change whenever it renews a token. */
  storedSecrets(): Promise<string[]>;
  /** Lists the agents that a user can pick. */
  agents(): Promise<OfferedAgent[]>;
  /** Whether a copy of the bridge plugin has loaded. */
  hasBridge(): Promise<boolean>;
  /** Creates a session and gives its id. */
  create(title: string, choice: TurnSettings): Promise<string>;
  /** Readies a session for another prompt. False when it is gone or belongs to another folder. */
  resume(session: string, choice: TurnSettings): Promise<boolean>;
  /** Sends a prompt and waits for the turn's end. Rejects with the provider's error. */
  prompt(session: string, text: string, choice: TurnSettings): Promise<ModelReply>;
  /** Rejects every request for approval that is waiting, and tells the model why. */
  refuseApprovals(message: string): Promise<void>;
  /** The provider error after which OpenCode is about to try again, if there is one. */
  retrying(session: string): Promise<PendingRetry | undefined>;
  /** Stops the model. */
  interrupt(session: string): Promise<void>;
  /** Deletes a session, if it is there. */
  remove(session: string): Promise<void>;
}

/** Splits `provider/model`. The model's own id may hold further slashes. */
export function splitModel(name: string): [provider: string, id: string] {
  const slash = name.indexOf("/");
  return [name.slice(0, slash), name.slice(slash + 1)];
}
