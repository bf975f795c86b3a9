import { report } from "../files.ts";
import { isSafeName, type ServerBlock, serverName } from "../items/collection.ts";
import { settleNames } from "../items/names.ts";
import { hold, type Loading, originOf } from "../loading.ts";
import type { SettingsFile } from "../settings/files.ts";
import type { Server } from "../types.ts";
import { type Fields, fieldsOf, isString, textOf } from "../values.ts";
import { pluginVariables } from "../variables.ts";
import { serverPolicy } from "./policy.ts";
import { describeEntry, parseTransport } from "./transport.ts";

/** What decides whether, and with which variables, a server starts. */
export interface ServerSettings {
  /** The settings files. */
  files: SettingsFile[];
  /** The merged `env` setting. */
  env: Record<string, string>;
  /** The names that the user switched off for this project. */
  disabled: string[];
}

function parseServer(
  loading: Loading,
  { supplier, file, owner }: ServerBlock,
  name: string,
  entry: Fields,
  env: Record<string, string>,
): Server | undefined {
  const { plugin, scope, namespace } = supplier;
  const { project } = loading.places;
  const subject = { kind: "server", name, file } as const;
  if (!name || !isSafeName(serverName(name))) {
    return report(loading, "error", subject, "Its name is not a plain name.", "Rename it.");
  }
  const own = plugin ? { ...pluginVariables(plugin), CLAUDE_PROJECT_DIR: project } as Record<string, string> : {};
  const unset = new Set<string>();
  const expand = (text: string) =>
    text.replace(/\$\{([\w.-]+)(?::-([^{}]*))?\}/g, (token, variable: string, fallback?: string) => {
      const value = [own[variable], env[variable], loading.runtime.env[variable], fallback].find(isString);
      if (value === undefined) unset.add(variable);
      return value ?? token;
    });
  const paths = plugin && { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data };
  const transport = parseTransport(entry, {
    expand,
    env: { ...env, CLAUDE_PROJECT_DIR: project, ...paths as Record<string, string> },
    folder: project,
    urlSuffices: !!owner || scope === "source",
  });
  for (const variable of unset) {
    const cause = `The variable ${variable} is not set, so it stays as written.`;
    if (supplier.scope === "plugin") report(loading, "warning", { ...subject, dueTo: "machine" }, cause, "Set it.");
    else report(loading, "warning", subject, cause, `Set it, or give it a default: \${${variable}:-value}`);
  }
  if (isString(transport)) {
    return report(loading, entry.url === "" ? "info" : "error", subject, `${transport}.`, "Correct the entry.");
  }
  const timeout = Math.round(Number(textOf(entry.timeout)));
  return {
    ...originOf(supplier, file),
    name: serverName(name),
    transport,
    timeout: timeout >= 1000 && timeout < 2 ** 31 ? timeout : undefined,
    namespace: namespace && serverName(namespace),
    agent: owner && "prompt" in owner ? owner.name : undefined,
  };
}

/** Claude Code starts a plugin's server only when no server of higher rank has the same command or address. */
function withoutRepeats(loading: Loading, servers: Server[]): Server[] {
  const firsts = new Map<string, Server>();
  return servers.filter((server) => {
    const { name, file, scope, transport } = server;
    const target = JSON.stringify(transport.type === "stdio" ? transport.command : transport.url);
    const first = firsts.get(target);
    if (!first) firsts.set(target, server);
    if (!first || scope !== "plugin" || first.plugin === server.plugin) return true;
    report(loading, "info", { kind: "server", name, file }, `"${first.name}" is the same server.`, "Use that one.");
  });
}

/** The servers that may start, one a name, from blocks of which the higher rank comes first. */
export function resolveServers(loading: Loading, blocks: ServerBlock[], settings: ServerSettings): Server[] {
  const permits = serverPolicy(settings.files);
  const disabled = settings.disabled.map(serverName);
  const servers = blocks.flatMap((block) =>
    Object.entries(fieldsOf(block.entries)).flatMap(([key, entry]) => {
      const { supplier: { scope, plugin, trusted }, file } = block;
      const name = scope === "plugin" ? `plugin:${plugin?.name}:${key}` : key;
      const subject = { kind: "server", name, file } as const;
      const off = (by: string, remedy: string) => report(loading, "info", subject, `${by} switches it off.`, remedy);
      if (disabled.includes(serverName(name))) {
        return off("disabledMcpServers", "Enable it with /mcp in Claude Code.") ?? [];
      }
      if (!trusted) {
        return hold(loading, { ...subject, effect: describeEntry(fieldsOf(entry)) }) ?? [];
      }
      const server = parseServer(loading, block, name, fieldsOf(entry), settings.env);
      if (!server || permits(name, server.transport)) return server ?? [];
      return off("allowedMcpServers or deniedMcpServers", "Change that list, or ask your administrator.") ?? [];
    })
  );
  return withoutRepeats(loading, settleNames(loading, "server", servers).winners);
}
