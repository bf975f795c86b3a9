import { resolve } from "node:path";
import type { Transport } from "../types.ts";
import {
  type Fields,
  fieldsOf,
  isFields,
  isScalar,
  isString,
  listOf,
  stringsOf,
  textMapOf,
  textOf,
} from "../values.ts";

const TYPES = new Map<unknown, Transport["type"]>([
  ["stdio", "stdio"],
  ["local", "stdio"],
  ["http", "http"],
  ["streamable-http", "http"],
  ["remote", "http"],
  ["sse", "sse"],
]);

/** What an entry is read with. */
export interface EntryContext {
  /** Expands the variables in one of its texts. */
  expand(text: string): string;
  /** What a program gets beneath its own `env`. */
  env: Record<string, string>;
  /** Where a relative `cwd` starts. */
  folder: string;
  /** Whether a `url` needs no `type`, as in a skill's `mcp:` block. */
  urlSuffices: boolean;
}

function isTextMap(value: unknown): boolean {
  return value === undefined || isFields(value) && Object.values(value).every(isScalar);
}

function parseProgram(entry: Fields, { expand, env, folder }: EntryContext): Transport | string {
  const words = [...listOf(entry.command), ...listOf(entry.args)];
  if (!textOf(listOf(entry.command)[0])) return entry.url ? 'It has a "url" but no "type"' : 'It has no "command"';
  if (!words.every(isScalar) || !Array.isArray(entry.args ?? [])) return 'Its "args" are not a list of texts';
  if (!isTextMap(entry.env)) return 'Its "env" is not a map of texts';
  return {
    type: "stdio",
    command: words.map((word) => expand(String(word))),
    env: { ...env, ...textMapOf(entry.env, expand) },
    cwd: isString(entry.cwd) ? resolve(folder, expand(entry.cwd)) : undefined,
  };
}

function parseRemote(type: "http" | "sse", entry: Fields, { expand }: EntryContext): Transport | string {
  const expanded = (value: unknown) => isString(value) ? expand(value) : undefined;
  const url = expanded(entry.url) ?? "";
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return 'Its "url" is not an http or https address';
  if (!isTextMap(entry.headers)) return 'Its "headers" are not a map of texts';
  const { clientId, clientSecret, scopes, callbackPort } = fieldsOf(entry.oauth);
  const port = callbackPort === undefined ? undefined : Number(textOf(callbackPort));
  if (port !== undefined && !(Number.isInteger(port) && port > 0 && port < 65536)) {
    return 'Its "callbackPort" is not a port';
  }
  return {
    type,
    url,
    headers: textMapOf(entry.headers, expand),
    headersHelper: textOf(entry.headersHelper),
    oauth: !isFields(entry.oauth) ? undefined : {
      clientId: expanded(clientId),
      clientSecret: expanded(clientSecret),
      scopes: textOf(stringsOf(scopes).join(" ")),
      callbackPort: port,
    },
  };
}

/** How to reach the server of one entry, or what is wrong with the entry. */
export function parseTransport(entry: Fields, context: EntryContext): Transport | string {
  const type = TYPES.get(entry.type ?? (entry.url && context.urlSuffices ? "http" : "stdio"));
  if (!type) return 'Its "type" is not stdio, http or sse';
  return type === "stdio" ? parseProgram(entry, context) : parseRemote(type, entry, context);
}
