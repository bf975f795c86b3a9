import { matchesWildcard } from "../text/wildcard.ts";

/** Whether a name such as `Bash`, `mcp__server`, `mcp__server__*` or `*` covers a tool. Case matters. */
export function namesTool(pattern: string, tool: string): boolean {
  const isServer = pattern.startsWith("mcp__") && !pattern.includes("__", "mcp__".length);
  return matchesWildcard(pattern, tool) || (isServer && matchesWildcard(`${pattern}__*`, tool));
}
