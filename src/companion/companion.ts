import type { Runtime } from "../runtime/ports.ts";
import type { Launch } from "../opencode/client/launch.ts";
import { keepWarm, type WarmServer } from "../opencode/client/warm.ts";
import type { Options } from "./options.ts";
import { collectSecrets, type Secrets, secretsIn } from "../runtime/secrets.ts";

/** The state of one MCP server. Sessions and defaults are not here: they are read from disk at each call. */
export interface Companion {
  /** The ports. */
  runtime: Runtime;
  /** The project's folder. */
  directory: string;
  /** The user's options. */
  options: Options;
  /** OpenCode. */
  server: WarmServer;
  /** What must not appear in a reply. */
  secrets: Secrets;
  /** When it started, in milliseconds since the epoch. */
  started: number;
  /** The id of the session that messages go to. */
  active?: string;
}

/** One tool call in progress. */
export interface Call {
  /** Aborted when the client cancels or leaves. */
  signal: AbortSignal;
  /** Tells the client what is going on. */
  progress(message: string): void;
}

/** Makes a companion. Nothing is started until a tool needs OpenCode. */
export function createCompanion(runtime: Runtime, directory: string, options: Options, launch: Launch): Companion {
  const secrets = collectSecrets(secretsIn({ ...runtime.env }));
  return { runtime, directory, options, secrets, server: keepWarm(launch, secrets, options), started: runtime.now() };
}
