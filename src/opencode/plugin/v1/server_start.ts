// OpenCode 1 has one time limit for a server's start and for its calls, and answers no prompt until every server has
// started or failed. So its own attempt is kept short, or skipped, and we ask for the real one in the background.
import type { Folder } from "../../../catalogue/mod.ts";
import type { Runtime } from "../../../runtime/mod.ts";
import { noteStarting, type StartingServers, type TimeLimits, timeLimitsOf, waitBriefly } from "../servers.ts";
import { type Client, type Config, request } from "./api.ts";

/** The terminal UI starts servers at launch, so most of this has passed by the first prompt. */
const TERMINAL_ATTEMPT_MS = 5000;
const OTHER_ATTEMPT_MS = 2000;

type Statuses = Record<string, { status: string; error?: string }>;

/** Whether this is the terminal UI, whose plugins run in a worker that has no arguments. */
const isTerminal = ({ args }: Runtime): boolean => args.length === 0;

/** OpenCode's own attempt is worth making wherever there are commands, since only it turns a server's prompts into any. */
const skipsAttempt = ({ args }: Runtime) => args.includes("run") && !args.some((arg) => arg.startsWith("--command"));

/** The fields of a server's config that shape OpenCode's own attempt. */
export function firstAttempt(runtime: Runtime, { startup }: TimeLimits): { timeout: number; enabled?: false } {
  if (skipsAttempt(runtime)) return { timeout: startup, enabled: false };
  // No prompt comes to `opencode mcp`, and so no second attempt.
  if (runtime.args.includes("mcp")) return { timeout: startup };
  return { timeout: Math.min(startup, isTerminal(runtime) ? TERMINAL_ATTEMPT_MS : OTHER_ATTEMPT_MS) };
}

/** Sees the setup's servers through their start, and gives each its limit for calls. Resolves when a prompt may go on. */
async function startServers(
  client: Client,
  { runtime, loaded: { catalogue, setup } }: Folder,
  config: Config,
  starting: StartingServers,
): Promise<void> {
  if (catalogue.servers.size === 0) return;
  const statuses = await request<Statuses>(client, "get", "/mcp");
  for (const [name, server] of catalogue.servers) {
    // OpenCode reads the limit from this very object each time.
    const entry = config.mcp?.[name] as ReturnType<typeof firstAttempt> | undefined;
    if (!entry) continue;
    const { startup, call } = timeLimitsOf(runtime, setup, server);
    const wasCutShort = entry.timeout < startup && /timed out|Failed to get tools/.test(statuses[name]?.error ?? "");
    const isPending = wasCutShort || entry.enabled === false;
    entry.timeout = isPending ? startup : call;
    if (!isPending) continue;
    delete entry.enabled;
    const start = request<void>(client, "post", `/mcp/${name}/connect`).finally(() => entry.timeout = call);
    noteStarting(runtime, starting, name, start);
  }
  if (skipsAttempt(runtime)) await waitBriefly(starting);
}

/** The start of a folder's servers. */
export interface ServerStart {
  starting: StartingServers;
  /** Begins it, the first time. Resolves when a prompt may go on. */
  ready(): Promise<void>;
}

/** Prepares that start. In the terminal UI it begins at once, while the user is still typing. */
export function prepareServerStart(client: Client, folder: Folder, config: Config): ServerStart {
  const starting: StartingServers = new Map();
  let begun: Promise<void> | undefined;
  const ready = () =>
    begun ??= startServers(client, folder, config, starting).catch((error) =>
      folder.runtime.log("error", String(error))
    );
  // Not awaited, since OpenCode answers the client only after the config hook.
  if (isTerminal(folder.runtime)) void ready();
  return { starting, ready };
}
