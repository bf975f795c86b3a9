import type { Loaded } from "../../catalogue/mod.ts";
import { type Runtime, shellCommand } from "../../runtime/start.ts";
import type { Transport } from "../../setup/mod.ts";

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
