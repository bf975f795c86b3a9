import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "./hosts.ts";
import type { Lane, Script } from "./model.ts";
import type { Wire } from "./wires/mod.ts";

/** A setup and a conversation. In every string, `{{project}}`, `{{home}}` and `{{out}}` stand for those folders. */
export interface Case {
  /** The behaviour that the case shows. */
  about?: string;
  /** The hosts that the case is for. Default: all. */
  hosts?: Host[];
  /** Whether OpenCode passes with no plugin. The harness ignores it. */
  native?: boolean;
  /** Text, bytes or JSON by path, from the project or `~/`. Text that starts with `#!` is made executable. */
  files?: Record<string, unknown>;
  /** A Bash script that runs in the project before the host starts. */
  setup?: string;
  /** Variables to add to the host's environment. */
  env?: Record<string, string>;
  /** The project's subfolder in which the host starts. */
  cwd?: string;
  /** Whether Claude Code has recorded the project as trusted. Default: true. */
  trusted?: boolean;
  /** What the user types. Later prompts continue the conversation. Default: "go". */
  prompt?: string | string[];
  /** On OpenCode 2, sends `/name args` as plain text through `opencode run`, not as a command. */
  typed?: boolean;
  /** The model's replies, for the main conversation or by marker. */
  model?: Lane | Script;
  /** Keys to add to `~/.claude.json`. */
  claudeJson?: Record<string, unknown>;
  /** Claude Code's arguments, in place of those that allow the usual tools. */
  claudeArgs?: string[];
  /** Arguments to add to `opencode run`. */
  opencodeArgs?: string[];
  /** Keys to add to OpenCode's config. */
  opencodeConfig?: Record<string, unknown>;
  /** Keys to add to OpenCode's config on version 2 alone. */
  opencode2Config?: Record<string, unknown>;
  /** A model of another provider, for a user with no Anthropic account. */
  opencodeModel?: string;
  /** The only API in which OpenCode can play this case. Default: the one that the run asks for, or `anthropic`. */
  wire?: Wire;
  /** How long each prompt may take. Default: 120. */
  seconds?: number;
  /** The options in the bridge's config entry. */
  pluginOptions?: Record<string, unknown>;
  /** Loads the bridge a second time, from another path. */
  pluginTwice?: boolean;
  /** What must hold afterwards. */
  expect?: Expectation[];
}

/** One thing that must hold. Paths start at the project. `output` is text on the host's stdout or stderr. */
export type Expectation =
  | { exists: string }
  | { absent: string }
  | { output: string }
  | FileExpectation
  | ModelExpectation;

/** What a file holds. */
export interface FileExpectation {
  file: string;
  /** The whole text, trimmed. */
  equals?: string;
  contains?: string;
  /** One pattern for each line of JSON: a subset of it, where `$regex`, `$type` and `$absent` match loosely. */
  lines?: unknown[];
}

/** What the model was sent. */
export interface ModelExpectation {
  /** The lane: `main`, `side` or a marker. */
  model: string;
  /** How many requests the lane got. */
  requests?: number;
  /** Looks only at this request of the lane, counted from 1. */
  request?: number;
  sees?: string;
  /** How often `sees` occurs in one request: the one named by `request`, else the last. */
  times?: number;
  neverSees?: string;
  /** Tools that are offered, by Claude's names. */
  offered?: string[];
  /** Tools that are not. */
  withheld?: string[];
  /** Part of the model's id. */
  uses?: string;
  /** The effort that the requests ask of a Claude model. */
  effort?: string;
}

/** Lists the case files at the given paths, which may be files or folders. */
export function findCases(paths: string[]): string[] {
  return paths.flatMap((path) => {
    if (!statSync(path).isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".json")).sort().map((name) => join(path, name));
  });
}

/** Reads a case file. */
export function readCase(path: string): Case {
  return JSON.parse(readFileSync(path, "utf8"));
}
