import { mcpSpelling } from "../../claude/mod.ts";
import { report } from "../files.ts";
import { isSafeName, type ServerBlock } from "../items/collection.ts";
import { resolveClashes } from "../items/names.ts";
import { type Loading, originOf } from "../progress.ts";
import { isLocked, reportLocked } from "../settings/managed.ts";
import type { SettingsFile } from "../settings/scopes.ts";
import type { Hook, Server } from "../types.ts";
import { type Fields, fieldsOf, flagOf, isString, textOf } from "../values.ts";
import { fillFromEnv, pluginVariables } from "../variables.ts";
import { describeServer, hold } from "../waiting.ts";
import { serverPolicy } from "./policy.ts";
import { parseTransport } from "./transport.ts";

/** What decides whether, and with which variables, a server starts. */
export interface ServerSettings {
  /** The settings files. */
  files: SettingsFile[];
  /** The merged `env` setting. */
  env: Record<string, string>;
  /** The names that the user switched off for this project. */
  disabled: string[];
  /** The hooks in force, those of agents and skills included. */
  hooks: Hook[];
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
  if (!name || !isSafeName(mcpSpelling(name))) {
    return report(loading, "error", subject, "Its name is not a plain name.", "Rename it.");
  }
  const own = plugin ? { ...pluginVariables(plugin), CLAUDE_PROJECT_DIR: project } as Record<string, string> : {};
  const unset = new Set<string>();
  const expand = (text: string) => fillFromEnv(text, [own, env, loading.runtime.env], unset);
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
    name: mcpSpelling(name),
    transport,
    timeout: timeout >= 1000 && timeout < 2 ** 31 ? timeout : undefined,
    ...flagOf(entry.alwaysLoad) && { alwaysLoad: true },
    namespace: namespace && mcpSpelling(namespace),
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
  const { files, hooks } = settings;
  const permits = serverPolicy(files);
  // An untrusted repository may deny a server, but not one on which a hook of the user's depends.
  const permitsForHooks = serverPolicy(files.filter(({ trusted }) => trusted));
  const ofHooks = new Set(
    hooks.flatMap(({ handler }) => handler.type === "mcp_tool" ? mcpSpelling(handler.server) : []),
  );
  const disabled = settings.disabled.map(mcpSpelling);
  const servers = blocks.flatMap((block) =>
    Object.entries(fieldsOf(block.entries)).flatMap(([key, entry]) => {
      const { supplier: { scope, plugin, trusted }, file } = block;
      const name = scope === "plugin" ? `plugin:${plugin?.name}:${key}` : key;
      const subject = { kind: "server", name, file } as const;
      const off = (by: string, remedy: string) => report(loading, "info", subject, `${by} switches it off.`, remedy);
      if (scope !== "managed" && disabled.includes(mcpSpelling(name))) {
        return off("disabledMcpServers", "Enable it with /mcp in Claude Code.") ?? [];
      }
      if (isLocked(files, "mcp", scope)) return reportLocked(loading, subject) ?? [];
      if (!trusted) {
        return hold(loading, { ...subject, effect: describeServer(fieldsOf(entry)) }) ?? [];
      }
      const server = parseServer(loading, block, name, fieldsOf(entry), settings.env);
      if (!server || permits(name, server)) return server ?? [];
      if (ofHooks.has(server.name) && permitsForHooks(name, server)) {
        const { file } = files.findLast(({ trusted, values }) => !trusted && values.deniedMcpServers)!;
        hold(loading, {
          kind: "settings",
          name: "deniedMcpServers",
          file,
          effect: `stops ${name}, which a hook calls`,
        });
        return server;
      }
      return off("allowedMcpServers or deniedMcpServers", "Change that list, or ask your administrator.") ?? [];
    })
  );
  return withoutRepeats(loading, resolveClashes(loading, "server", servers).winners);
}
