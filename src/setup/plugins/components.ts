import { join } from "node:path";
import { kindAt, readJson, readText, report } from "../files.ts";
import { parseDocument } from "../front_matter.ts";
import type { Collection } from "../items/collection.ts";
import { collectAgents, collectCommands, collectSkills, reportWorkflows } from "../items/folders.ts";
import { addSkill } from "../items/skill.ts";
import { type Loading, originOf, type Supplier } from "../progress.ts";
import { activeHooks, parseHooks } from "../settings/hooks.ts";
import type { Hook, LanguageServer } from "../types.ts";
import { fieldsOf, isFields, isString, stringsOf, textMapOf, textOf } from "../values.ts";
import { fillVariables, pluginVariables } from "../variables.ts";
import { type Block, componentBlocks, componentPaths, declaredPath, type Package } from "./manifest.ts";

function supplierOf({ plugin }: Package): Supplier {
  return { scope: "plugin", trusted: true, plugin };
}

/** Adds the commands that a manifest gives as a map of names to a `source` or a `content`. */
function collectMappedCommands(collection: Collection, pack: Package, commands: unknown): void {
  const { loading } = collection;
  for (const [name, entry] of Object.entries(fieldsOf(commands))) {
    const { source, content, description, argumentHint, model, allowedTools } = fieldsOf(entry);
    const file = isString(source) ? declaredPath(loading, pack, source) : pack.file;
    const text = file && isString(source) ? readText(loading, { kind: "command", name, file }) : content;
    if (!file || !isString(text)) continue;
    loading.visited.push(file);
    const document = parseDocument(loading.runtime, text);
    const given = { description, model, "argument-hint": argumentHint, "allowed-tools": allowedTools };
    for (const [key, value] of Object.entries(given)) if (value) document.fields[key] = value;
    addSkill(collection, supplierOf(pack), { kind: "command", file, parts: [name] }, document);
  }
}

/** Collects a plugin's agents, skills, commands and MCP servers. */
export function collectPlugin(collection: Collection, pack: Package): void {
  const { loading } = collection;
  const { root, manifest, entry, plugin } = pack;
  const supplier = supplierOf(pack);
  const paths = (key: string, usual = key) => componentPaths(loading, pack, key, usual);

  for (const path of paths("agents")) collectAgents(collection, supplier, path);
  // The root skill of a plugin in a skills folder has been found there already.
  const isOneSkill = !plugin.id.endsWith("@skills-dir") && !manifest.skills &&
    !kindAt(loading.runtime, join(root, "skills")) &&
    kindAt(loading.runtime, join(root, "SKILL.md"));
  for (const path of isOneSkill ? [root] : paths("skills")) collectSkills(collection, supplier, path);
  for (const path of paths("commands")) collectCommands(collection, supplier, path);
  for (const { commands } of [manifest, entry]) collectMappedCommands(collection, pack, commands);
  plugin.outputStyles = paths("outputStyles", "output-styles");
  for (const path of paths("workflows")) reportWorkflows(loading, path);

  // The last declaration of a server wins, and the collection ranks the first highest.
  const blocks = componentBlocks(loading, pack, "server", [manifest.mcpServers, entry.mcpServers].flat(), ".mcp.json");
  for (const { file, fields } of blocks.reverse()) {
    collection.servers.push({ supplier, file, entries: fields.mcpServers ?? fields });
  }
}

/** A plugin's hooks. Those of its catalogue entry replace its own, event by event. */
export function pluginHooks(loading: Loading, pack: Package): Hook[] {
  const read = ({ file, fields }: Block) => {
    if (fields.modules) {
      const cause = "Its modules run inside Claude Code, and cannot run in OpenCode.";
      report(
        loading,
        "error",
        { kind: "hook", name: pack.id, file, dueTo: "host" },
        cause,
        "Use the plugin in Claude Code.",
      );
    }
    const block = fields.hooks ?? (file === pack.file ? fields : undefined);
    if (!block && Object.values(fields).some(Array.isArray) && !fields.modules) {
      const subject = { kind: "hook", name: pack.id, file, unguarded: "PreToolUse" in fields } as const;
      report(loading, "error", subject, 'It has no "hooks" key, so it is skipped.', 'Wrap its events in "hooks".');
    }
    return parseHooks(loading, block, originOf(supplierOf(pack), file)).hooks;
  };
  const own = componentBlocks(loading, pack, "hook", pack.manifest.hooks, join("hooks", "hooks.json")).flatMap(read);
  const listed = componentBlocks(loading, pack, "hook", pack.entry.hooks).flatMap(read);
  const kept = own.filter((hook) => !listed.some(({ event }) => event === hook.event));
  return activeHooks(loading, [...kept, ...listed], true);
}

/** A plugin's language servers. */
export function pluginLanguageServers(loading: Loading, pack: Package): LanguageServer[] {
  const values = { ...pluginVariables(pack.plugin), CLAUDE_PROJECT_DIR: loading.places.project };
  const fill = (text: string) => fillVariables(text, values);
  const declared = [pack.manifest.lspServers, pack.entry.lspServers].flat();
  const servers = new Map<string, LanguageServer>();
  for (const { file, fields } of componentBlocks(loading, pack, "lsp", declared, ".lsp.json")) {
    for (const [name, entry] of Object.entries(fields)) {
      const { command, args, env, extensionToLanguage, initializationOptions } = fieldsOf(entry);
      const extensions = Object.keys(fieldsOf(extensionToLanguage));
      if (!isString(command) || !command || !extensions.length) {
        const cause = 'It needs a "command" and an "extensionToLanguage" map.';
        report(loading, "error", { kind: "lsp", name, file }, cause, "Update the plugin, or tell its author.");
        continue;
      }
      servers.set(name, {
        ...originOf(supplierOf(pack), file),
        name,
        command: [command, ...stringsOf(args)].map(fill),
        extensions,
        env: textMapOf(env, fill),
        initializationOptions: isFields(initializationOptions) ? initializationOptions : undefined,
      });
    }
  }
  return [...servers.values()];
}

/** The agent that a plugin makes the main one, by its full name. */
export function pluginMainAgent(loading: Loading, { root, manifest, plugin }: Package): string | undefined {
  const agent = textOf((readJson(loading, "plugin", join(root, "settings.json")) ?? fieldsOf(manifest.settings)).agent);
  return agent && (agent.includes(":") ? agent : `${plugin.name}:${agent}`);
}
