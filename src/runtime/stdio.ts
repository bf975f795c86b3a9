import process from "node:process";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/** A longer message closes the connection, so this is far above the limits at which the tools refuse. */
const LONGEST_MESSAGE = 32 * 1024 * 1024;

/** MCP over this process's standard streams. It closes when the client leaves or a signal asks the process to end. */
export function stdioTransport(): Transport {
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LONGEST_MESSAGE });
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
