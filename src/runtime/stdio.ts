import process from "node:process";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** MCP over this process's standard streams. It closes when the client leaves or a signal asks the process to end. */
export function stdioTransport(): Transport {
  const transport = new StdioServerTransport();
  const close = () => {
    for (const signal of SIGNALS) process.off(signal, close);
    transport.close();
    process.stdin.destroy();
  };
  for (const signal of SIGNALS) process.on(signal, close);
  process.stdin.on("end", close);
  process.stdout.on("error", close);
  return transport;
}
