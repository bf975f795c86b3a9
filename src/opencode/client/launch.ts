import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parse } from "jsonc-parser";
import { LOOPBACK, type Loopback } from "../../runtime/loopback.ts";
import { type Env, fileAt, type Outcome, packageFolder, type Runtime, xdgFolder } from "../../runtime/mod.ts";
import { ancestry, loadSetup } from "../../setup/mod.ts";
import { CONFIG_NAMES, installedOpenCode, requireRecent } from "../install/mod.ts";
import type { OpenCodeProfile } from "../profile.ts";
import type { ServerApi } from "./api.ts";
import { headline } from "./http.ts";
import { jsonClient } from "./http.ts";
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
export interface LaunchedServer {
  /** Its API. */
  api: ServerApi;
  /** The program's path. */
  program: string;
  /** Its version. */
  version: string;
  /** What that version has. */
  profile: OpenCodeProfile;
  /** Whether the bridge guards what its models read. It answers once, as it uses up the plugin's confirmation. */
  isGuarded(): Promise<boolean>;
  /** Settles once it has gone. */
  ended: Promise<unknown>;
}

/** What a server is started for. */
export interface LaunchOptions {
  /** The project's folder. */
  directory: string;
  /** Whether its models may change files. */
  write: boolean;
}

/** Starts a server, which lives until the signal is aborted. */
export type Launch = (signal: AbortSignal) => Promise<LaunchedServer>;

/** The bridge itself, which carries Claude Code's deny rules and guards to the consulted model's own tool calls. */
function bridgePlugin(): string[] {
  try {
    return [pathToFileURL(packageFolder()).href];
  } catch {
    // The server then starts without it, `isGuarded` says so, and the model gets no tools.
    return [];
  }
}

function environment(runtime: Runtime, { directory, write }: LaunchOptions, password: string, receipt: string): Env {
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
    CLAUDE_BRIDGE_COMPANION_WRITE: write ? "1" : "",
    CLAUDE_BRIDGE_COMPANION_RECEIPT: receipt,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_PASSWORD: password,
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_SERVER_USERNAME: "opencode",
  };
}

/**
 * Throws in an untrusted folder that has OpenCode config of its own, which can name plugins and servers to run.
 * `OPENCODE_DISABLE_PROJECT_CONFIG` is no way out: OpenCode 1 imports a project's plugins in spite of it.
 */
function requireTrust(runtime: Runtime, directory: string): void {
  const { fs, home } = runtime;
  const config = ancestry(directory).filter((folder) => folder !== fs.realPath(home))
    .flatMap((folder) => [".opencode", ...CONFIG_NAMES].map((name) => join(folder, name)))
    .find((path) => fs.realPath(path));
  if (!config || loadSetup(runtime, directory, { sources: [] }).trusted) return;
  throw new Error(
    `${config} can make OpenCode run code, and this folder is not trusted. ` +
      "The user can trust it in Claude Code's dialog, or with `claude-bridge trust`.",
  );
}

function failure(program: string, { ending, code, stderr, stdout }: Outcome): Error {
  const how = ending === "exited" ? `it exited with code ${code}` : ending === "failed" ? "it cannot run" : "it hung";
  return new Error(`OpenCode (${program}) did not start: ${how}. ${headline(stderr || stdout)}`.trim());
}

/** Gives the function that starts the user's OpenCode, of either version, on loopback behind a random password. */
export function launcher(runtime: Runtime, loopback: Loopback, options: LaunchOptions): Launch {
  const { directory } = options;
  return async (signal) => {
    requireTrust(runtime, directory);
    const password = crypto.randomUUID();
    const receipt = join(xdgFolder(runtime, "state"), `companion-${crypto.randomUUID()}`);
    const command = { cwd: directory, env: environment(runtime, options, password, receipt), signal };

    const installed = await installedOpenCode(runtime, signal);
    if (installed.kind === "missing") {
      throw new Error("OpenCode was not found on the PATH or in ~/.opencode/bin. Install it from https://opencode.ai.");
    }
    if (installed.kind === "silent") throw failure(installed.program, installed.outcome);
    requireRecent(installed, "It was not started.");
    const { program, version, profile } = installed;

    // Without a port of our choosing, OpenCode 1 would take its default one, which the user's own server needs.
    const port = await loopback.freePort();
    const api = DIALECTS[profile.server.dialect](jsonClient(loopback, port, password, directory), directory);
    const isGuarded = async () => {
      const confirmed = await api.hasBridge() && !!fileAt(runtime, receipt);
      if (fileAt(runtime, receipt)) runtime.fs.remove(receipt);
      return confirmed;
    };
    const tether = runtime.platform === "win32" ? [] : ["/bin/sh", "-c", TETHER, "opencode"];
    const argv = [...tether, program, "serve", ...profile.server.flags, "--hostname", LOOPBACK, "--port", `${port}`];
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`OpenCode (${program}) did not start in time.`)), START_MS);
      let output = "";
      const onOutput = (text: string) => {
        if (!(output = output.slice(-100) + text).includes(`${LOOPBACK}:${port}`)) return;
        clearTimeout(timer);
        resolve({ api, program, version, profile, isGuarded, ended });
      };
      const ended = runtime.spawn({ ...command, argv, onOutput }).then((outcome) => {
        clearTimeout(timer);
        reject(failure(program, outcome));
      });
    });
  };
}
