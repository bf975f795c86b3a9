import { matchesWildcard } from "../../text/start.ts";
import { managedFiles, type SettingsFile, winning } from "../settings/scopes.ts";
import type { Server, Transport } from "../types.ts";
import { type Fields, fieldsOf, isString, listOf, stringsOf } from "../values.ts";

/** Whether an entry of one of the lists stands for a server: by its name, its whole command, or its address. */
function names({ serverName, serverCommand, serverUrl }: Fields, name: string, transport: Transport): boolean {
  if (serverName !== undefined) return serverName === name;
  if (transport.type === "stdio") return stringsOf(serverCommand).join("\0") === transport.command.join("\0");
  return isString(serverUrl) && matchesWildcard(serverUrl, transport.url);
}

/** Reads `allowedMcpServers` and `deniedMcpServers` into a test of whether a server may start. */
export function serverPolicy(files: SettingsFile[]): (name: string, server: Server) => boolean {
  const entries = (from: SettingsFile[], key: string) =>
    from.flatMap(({ values }) => listOf(values[key])).map(fieldsOf);
  const managed = managedFiles(files);
  const allowing = winning(managed, "allowManagedMcpServersOnly") ? managed : files;
  const allowed = winning(allowing, "allowedMcpServers") ? entries(allowing, "allowedMcpServers") : undefined;
  const denied = entries(files, "deniedMcpServers");
  return (name, { transport, scope, file }) => {
    if (denied.some((entry) => names(entry, name, transport))) return false;
    // What `managedMcpServers` provides needs no entry in the allow list.
    if (scope === "managed" && managed.some((settings) => settings.file === file)) return true;
    // Once a list names commands or addresses, a name alone no longer admits a server of that kind.
    const exact = allowed?.filter((entry) => entry[transport.type === "stdio" ? "serverCommand" : "serverUrl"]);
    return (exact?.length ? exact : allowed)?.some((entry) => names(entry, name, transport)) ?? true;
  };
}
