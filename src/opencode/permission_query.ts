import { relative } from "node:path";
import { hostAgentName } from "../bridge/catalogue.ts";
import type { Bridge } from "../bridge/state.ts";
import type { Call } from "../permissions/mod.ts";
import { createPaths } from "../permissions/paths.ts";
import { readLine } from "../permissions/shell/line.ts";
import { inVersion } from "./tool_table.ts";
import { mcpToolId, rowNamed } from "./tools.ts";

/** What OpenCode will check its own rules against for a call: the action, and each resource. */
export function permissionQuery(
  { runtime, setup: { places }, catalogue, host }: Bridge,
  call: Call,
): [string, string[]] {
  const row = rowNamed(call.tool);
  if (!row) return [mcpToolId(call.tool), ["*"]];
  const action = row.action ?? inVersion(row.id, host.version);
  const resource = row.resource ? String(call.input[row.resource]) : "*";
  if (row.resource === "file_path") {
    return [action, [relative(host.version === 1 ? places.root : places.project, resource)]];
  }
  if (row.name === "Agent") return [action, [hostAgentName(catalogue, resource)]];
  if (row.name !== "Bash") return [action, [resource]];
  const { parts, unparsed } = readLine(resource, places.project, createPaths(runtime, places));
  const commands = parts.map(({ settings, words }) => [...settings, ...words.map(({ text }) => text)].join(" "));
  return [action, unparsed || commands.length === 0 ? [resource, ...commands] : commands];
}
