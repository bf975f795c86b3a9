import type { Env } from "../runtime/ports.ts";

const LONGEST_SECONDS = 86_400;

/** What the user sets through the server's environment. No tool can change it. */
export interface Options {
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
export function readOptions(env: Env): Options {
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
