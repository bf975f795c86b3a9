import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import { LOOPBACK, type Loopback } from "../../runtime/loopback.ts";
import { packageFolder } from "../../runtime/package.ts";
import type { Env, Outcome, Runtime } from "../../runtime/ports.ts";
import type { Options } from "../../companion/options.ts";
import { headline } from "../../runtime/secrets.ts";
import { installedOpenCode, requireRecent } from "../install/mod.ts";
import type { Api } from "./api.ts";
import { connect } from "./http.ts";
import { checkTrust } from "./trust.ts";
import { apiV1 } from "./v1.ts";
import { apiV2 } from "./v2.ts";

const START_MS = 60_000;

const DIALECTS = { v1: apiV1, v2: apiV2 };

/**
 * Runs a program, and ends its process group once standard input closes. That happens however we end, SIGKILL
 * included, where OpenCode 1 would live on. Windows ends a program's children by itself.
 */
const TETHER = `exec 3<&0
(trap "" TERM; read _ <&3; kill -s TERM -- -$$; kill -s KILL -- -$$) >/dev/null 2>&1 &
exec "$@"`;

/** A running `opencode serve`. */
export interface Server {
  /** Its API. */
  api: Api;
  /** The program's path. */
  program: string;
  /** Its version. */
  version: string;
  /** Settles once it has gone. */
  ended: Promise<unknown>;
}

/** Starts a server, which lives until the signal is aborted. */
export type Launch = (signal: AbortSignal) => Promise<Server>;

/** The bridge itself, which carries Claude Code's deny rules and guards to the consulted model's own tool calls. */
function bridgePlugin(): string[] {
  try {
    return [pathToFileURL(packageFolder()).href];
  } catch {
    // `Api.hasBridge` finds it missing, and the model then gets no tools to break a rule with.
    return [];
  }
}

function environment(runtime: Runtime, directory: string, { write }: Options, password: string): Env {
  const given: { plugin?: unknown[] } = parse(runtime.env.OPENCODE_CONFIG_CONTENT || "{}") ?? {};
  const config = {
    ...given,
    plugin: [...given.plugin ?? [], ...bridgePlugin()],
    share: "disabled",
    autoupdate: false,
    // Snapshots serve to undo edits, and cost two git runs a step.
    ...!write && { snapshot: false },
  };
  return {
    ...runtime.env,
    PWD: directory,
    CLAUDE_BRIDGE_COMPANION: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_PASSWORD: password,
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_SERVER_USERNAME: "opencode",
  };
}

function failure(program: string, { ending, code, stderr, stdout }: Outcome): Error {
  const how = ending === "exited" ? `it exited with code ${code}` : ending === "failed" ? "it cannot run" : "it hung";
  return new Error(`OpenCode (${program}) did not start: ${how}. ${headline(stderr || stdout)}`.trim());
}

/** Gives the function that starts the user's OpenCode, of either version, on loopback behind a random password. */
export function launcher(runtime: Runtime, loopback: Loopback, directory: string, options: Options): Launch {
  return async (signal) => {
    checkTrust(runtime, directory);
    const password = crypto.randomUUID();
    const command = { cwd: directory, env: environment(runtime, directory, options, password), signal };

    const installed = await installedOpenCode(runtime, signal);
    if (installed.kind === "missing") {
      throw new Error("OpenCode was not found on the PATH or in ~/.opencode/bin. Install it from https://opencode.ai.");
    }
    if (installed.kind === "silent") throw failure(installed.program, installed.outcome);
    requireRecent(installed, "It was not started.");
    const { program, version, profile } = installed;
    const api = DIALECTS[profile.server.dialect];

    // Left to choose, OpenCode 1 takes the port on which the user's own clients expect the user's own server.
    const port = await loopback.freePort();
    const tether = runtime.platform === "win32" ? [] : ["/bin/sh", "-c", TETHER, "opencode"];
    const argv = [...tether, program, "serve", ...profile.server.flags, "--hostname", LOOPBACK, "--port", `${port}`];
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`OpenCode (${program}) did not start in time.`)), START_MS);
      let output = "";
      const onOutput = (text: string) => {
        if (!(output = output.slice(-100) + text).includes(`${LOOPBACK}:${port}`)) return;
        clearTimeout(timer);
        resolve({ api: api(connect(loopback, port, password, directory), directory), program, version, ended });
      };
      const ended = runtime.spawn({ ...command, argv, onOutput }).then((outcome) => {
        clearTimeout(timer);
        reject(failure(program, outcome));
      });
    });
  };
}
