import type { Loaded } from "../../catalogue/mod.ts";
import { mcpSpelling } from "../../claude/mod.ts";
import { LONGEST_TIMER_MS, type Runtime, settlesWithin, shellCommand } from "../../runtime/start.ts";
import type { Server, Setup, Transport } from "../../setup/mod.ts";

/** How both OpenCodes describe the way to a server. They differ in OAuth and time limits. */
export type Connection =
  | { type: "local"; command: string[]; environment: Record<string, string>; cwd?: string }
  | { type: "remote"; url: string; headers: Record<string, string> };

/** A server's transport in OpenCode's terms. */
export function connectionOf(transport: Transport): Connection {
  if (transport.type !== "stdio") return { type: "remote", url: transport.url, headers: transport.headers };
  const { command, env: environment, cwd } = transport;
  return { type: "local", command, environment, ...cwd && { cwd } };
}

/** Milliseconds for a server to start, and for one call to it. */
export interface TimeLimits {
  startup: number;
  call: number;
}

/** Claude Code's defaults. A call has more than a day. */
const USUAL_LIMITS: TimeLimits = { startup: 30_000, call: 100_000_000 };

/** A server's time limits: its own `timeout`, then Claude's variables, then Claude Code's defaults. */
export function timeLimitsOf({ env }: Runtime, { settings }: Setup, server?: Server): TimeLimits {
  function limit(name: string, usual: number): number {
    const given = Math.floor(Number(settings.env[name] ?? env[name]));
    return given > 0 ? Math.min(given, LONGEST_TIMER_MS) : usual;
  }
  return {
    startup: limit("MCP_TIMEOUT", USUAL_LIMITS.startup),
    call: server?.timeout ?? limit("MCP_TOOL_TIMEOUT", USUAL_LIMITS.call),
  };
}

/** As in Claude Code, a first prompt waits this long for servers. Slower ones join later. */
const PROMPT_WAIT_MS = 2000;

/** The servers that are still starting, each with a promise that resolves when it has started or failed. */
export type StartingServers = Map<string, Promise<void>>;

/** Notes a server as starting until `start` has ended, however it does. */
export function noteStarting({ log }: Runtime, starting: StartingServers, name: string, start: Promise<void>): void {
  const ended = start.catch((error) => log("warn", `The MCP server ${name} did not start: ${error}`));
  starting.set(name, ended.then(() => void starting.delete(name)));
}

/** Gives starting servers the moment that a first prompt has for them. */
export async function waitBriefly(starting: StartingServers): Promise<void> {
  await settlesWithin(Promise.all(starting.values()), PROMPT_WAIT_MS);
}

/** The start of the server whose tool this id would be, while that server is still starting. */
export function startBehind(starting: StartingServers, toolId: string): Promise<unknown> | undefined {
  const starts = [...starting].filter(([name]) => toolId.startsWith(`${mcpSpelling(name)}_`));
  return starts.length > 0 ? Promise.all(starts.map(([, start]) => start)) : undefined;
}

/** Adds to each remote server the headers that its `headersHelper` prints. */
export async function runHeaderHelpers(runtime: Runtime, { setup, catalogue }: Loaded): Promise<void> {
  await Promise.all(Array.from(catalogue.servers.values(), async ({ name, transport }) => {
    if (transport.type === "stdio" || !transport.headersHelper) return;
    const { stdout } = await runtime.spawn({
      argv: shellCommand(runtime, transport.headersHelper, "sh"),
      cwd: setup.places.project,
      env: {
        ...runtime.env,
        ...setup.settings.env,
        CLAUDE_CODE_MCP_SERVER_NAME: name,
        CLAUDE_CODE_MCP_SERVER_URL: transport.url,
      },
      stdin: "",
      timeout: 10_000,
    });
    try {
      for (const [header, value] of Object.entries(JSON.parse(stdout))) transport.headers[header] = String(value);
    } catch {
      runtime.log("warn", `The headersHelper of the MCP server ${name} did not print a JSON object.`);
    }
  }));
}
