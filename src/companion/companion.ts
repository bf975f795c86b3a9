import { keepWarm, type Launch, type WarmServer } from "../opencode/client/mod.ts";
import { collectSecrets, type Env, type Runtime, type Secrets, secretsIn, secretsOnDisk } from "../runtime/mod.ts";
import { guardFingerprint } from "./guards.ts";

const LONGEST_SECONDS = 86_400;

/** What the user sets through the server's environment. No tool can change it. */
export interface CompanionOptions {
  /** Lets `opencode_discuss` do whatever its agent may do without approval. */
  write: boolean;
  /** How long OpenCode is kept after the last call. */
  idleSeconds: number;
  /** How long one model turn may take. */
  turnSeconds: number;
  /** Set inside an OpenCode that a companion started. */
  nested: boolean;
}

/** Reads the options. Throws on a value that means nothing. */
export function readOptions(env: Env): CompanionOptions {
  const seconds = (variable: string, fallback: number) => {
    const value = Number(env[variable]?.trim() || fallback);
    if (value > 0 && value <= LONGEST_SECONDS) return value;
    throw new Error(`${variable} must be a number of seconds up to ${LONGEST_SECONDS}, not "${env[variable]}"`);
  };
  return {
    write: /^(1|true)$/i.test(env.CLAUDE_BRIDGE_COMPANION_WRITE ?? ""),
    idleSeconds: seconds("CLAUDE_BRIDGE_COMPANION_IDLE", 600),
    turnSeconds: seconds("CLAUDE_BRIDGE_COMPANION_TIMEOUT", 900),
    nested: !!env.CLAUDE_BRIDGE_COMPANION,
  };
}

/** The state of one MCP server. Sessions and defaults are not here: they are read from disk at each call. */
export interface Companion {
  /** The ports. */
  runtime: Runtime;
  /** The project's folder. */
  directory: string;
  /** The user's options. */
  options: CompanionOptions;
  /** OpenCode. */
  server: WarmServer;
  /** What must not appear in a prompt, a reply or a session file. */
  secrets: Secrets;
  /** When it started, in milliseconds since the epoch. */
  started: number;
  /** The id of the session that messages go to. */
  active?: string;
}

/** One tool call in progress. */
export interface McpCall {
  /** Aborted when the client cancels or leaves. */
  signal: AbortSignal;
  /** Tells the client what is going on. */
  progress(message: string): void;
}

/** Makes a companion. Nothing is started until a tool needs OpenCode. */
export function createCompanion(
  runtime: Runtime,
  directory: string,
  options: CompanionOptions,
  launch: Launch,
): Companion {
  const known = collectSecrets(secretsIn({ ...runtime.env }));
  const secrets: Secrets = {
    add: known.add,
    redact(text) {
      // The files are read each time, because OpenCode renews its tokens while it works.
      known.add(secretsOnDisk(runtime));
      return known.redact(text);
    },
  };
  const refuse = () =>
    Promise.reject(new Error("The companion cannot be consulted from inside one of its own consultations."));
  const server = keepWarm(options.nested ? refuse : launch, {
    idleSeconds: options.idleSeconds,
    secrets,
    fingerprint: () => guardFingerprint(runtime, directory),
  });
  return { runtime, directory, options, secrets, server, started: runtime.now() };
}
