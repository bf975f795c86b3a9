import { type SettingsFile, winning } from "../settings/files.ts";
import type { Transport } from "../types.ts";
import { type Fields, fieldsOf, isString, listOf, stringsOf } from "../values.ts";

/** Whether a text fits a pattern in which `*` stands for anything. It never backtracks. */
function fitsWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}

function names({ serverName, serverCommand, serverUrl }: Fields, name: string, transport: Transport): boolean {
  if (serverName !== undefined) return serverName === name;
  if (transport.type === "stdio") return stringsOf(serverCommand).join("\0") === transport.command.join("\0");
  return isString(serverUrl) && fitsWildcard(serverUrl, transport.url);
}

/** Reads `allowedMcpServers` and `deniedMcpServers` into a test of whether a server may start. */
export function serverPolicy(files: SettingsFile[]): (name: string, transport: Transport) => boolean {
  const entries = (from: SettingsFile[], key: string) =>
    from.flatMap(({ values }) => listOf(values[key])).map(fieldsOf);
  const managed = files.filter(({ scope }) => scope === "managed");
  const allowing = winning(managed, "allowManagedMcpServersOnly") ? managed : files;
  const allowed = winning(allowing, "allowedMcpServers") ? entries(allowing, "allowedMcpServers") : undefined;
  const denied = entries(files, "deniedMcpServers");
  return (name, transport) => {
    if (denied.some((entry) => names(entry, name, transport))) return false;
    // Once a list names commands or addresses, a name alone no longer admits a server of that kind.
    const exact = allowed?.filter((entry) => entry[transport.type === "stdio" ? "serverCommand" : "serverUrl"]);
    return (exact?.length ? exact : allowed)?.some((entry) => names(entry, name, transport)) ?? true;
  };
}
