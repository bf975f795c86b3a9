import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../deno.json" with { type: "json" };
import { launcher } from "../opencode/client/mod.ts";
import { nodeLoopback } from "../runtime/loopback.ts";
import type { Runtime } from "../runtime/mod.ts";
import { stdioTransport } from "../runtime/stdio.ts";
import { type Companion, createCompanion, type McpCall, readOptions } from "./companion.ts";
import { CONSULTING_TOOLS } from "./tools/consulting.ts";
import { SESSION_TOOLS } from "./tools/sessions.ts";
import { SETTINGS_TOOLS } from "./tools/settings.ts";
import type { CompanionTool } from "./tools/tool.ts";

const TOOLS: Record<string, CompanionTool> = { ...CONSULTING_TOOLS, ...SESSION_TOOLS, ...SETTINGS_TOOLS };

/** Clients give up on a call that is silent for long, and a model may think for minutes. */
const HEARTBEAT_MS = 5000;
/** How long the calls that a closing client cancels have to stop their models and delete their sessions. */
const WIND_DOWN_MS = 1500;
/** Errors may quote what another program printed. */
const LONGEST_ERROR = 10_000;

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Runs a tool, reports its progress, and turns its outcome into a reply that holds no secret. */
async function reply(companion: Companion, request: Request, run: (call: McpCall) => string | Promise<string>) {
  const { redact } = companion.secrets;
  const progressToken = request._meta?.progressToken;
  let latest = "Waiting for OpenCode";
  let steps = 0;
  const progress = (message = latest) => {
    latest = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++steps, message };
    // This fails only when the client has gone.
    request.sendNotification({ method: "notifications/progress", params }).catch(() => {});
  };
  const heartbeat = setInterval(() => progress(), HEARTBEAT_MS);
  const result = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });
  try {
    return result(redact(await run({ signal: request.signal, progress })));
  } catch (error) {
    return {
      ...result(redact(error instanceof Error ? error.message : `${error}`).slice(0, LONGEST_ERROR)),
      isError: true,
    };
  } finally {
    clearInterval(heartbeat);
  }
}

/** Serves a companion's tools until the transport closes, and then ends its OpenCode. */
export async function serve(companion: Companion, transport: Transport): Promise<void> {
  const mcp = new McpServer({ name: "claude-bridge", version: manifest.version });
  const running = new Set<Promise<unknown>>();
  for (const [name, { description, effect, mayWrite, input, run }] of Object.entries(TOOLS)) {
    const annotations = mayWrite && companion.options.write ? { ...effect, destructiveHint: true } : effect;
    const definition = { description, inputSchema: input, annotations };
    mcp.registerTool(`opencode_${name}`, definition, (values: Record<string, unknown>, request: Request) => {
      const result = reply(companion, request, (call) => run(companion, values, call));
      running.add(result);
      return result.finally(() => running.delete(result));
    });
  }

  await new Promise<void>((resolve, reject) => {
    mcp.server.onclose = resolve;
    mcp.connect(transport).catch(reject);
  });
  const deadline = setTimeout(companion.server.close, WIND_DOWN_MS);
  await Promise.all(running);
  clearTimeout(deadline);
  companion.server.close();
}

/**
 * Runs the companion's MCP server on standard input and output, until the client leaves or the process is told to end.
 *
 * @param directory The project about which the models are consulted.
 */
export async function serveCompanion(runtime: Runtime, directory: string): Promise<void> {
  const project = runtime.fs.realPath(directory) ?? directory;
  const options = readOptions(runtime.env);
  const launch = launcher(runtime, nodeLoopback, { directory: project, write: options.write });
  await serve(createCompanion(runtime, project, options, launch), stdioTransport());
}
