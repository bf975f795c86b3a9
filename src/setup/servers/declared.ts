import { join } from "node:path";
import type { ClaudeState } from "../claude_state.ts";
import { kindAt, readJson, report } from "../files.ts";
import type { ServerBlock } from "../items/collection.ts";
import { ancestry, isInside } from "../paths.ts";
import type { Loading } from "../progress.ts";
import { managedFiles, pooled, type SettingsFile, winning } from "../settings/scopes.ts";
import { fieldsOf, stringsOf } from "../values.ts";
import { describeServer } from "../waiting.ts";

/** The organisation's fixed set of servers, which leaves room for no other. */
export function managedServers(loading: Loading): ServerBlock | undefined {
  const file = join(loading.places.managed, "managed-mcp.json");
  loading.visited.push(file);
  if (!kindAt(loading.runtime, file)) return undefined;
  return {
    supplier: { scope: "managed", trusted: true },
    file,
    entries: readJson(loading, "server", file)?.mcpServers,
  };
}

/** The remote servers that the organisation's settings give to everyone, the higher rank first. */
export function providedServers(files: SettingsFile[]): ServerBlock[] {
  return managedFiles(files).reverse().map(({ file, values }) => {
    const remote = Object.entries(fieldsOf(values.managedMcpServers)).filter(([, entry]) => !fieldsOf(entry).command);
    return { supplier: { scope: "managed", trusted: true }, file, entries: Object.fromEntries(remote) };
  });
}

/** The servers of one `.mcp.json` that are approved, or that wait for trust in any case. */
function projectServers(loading: Loading, files: SettingsFile[], state: ClaudeState, file: string): ServerBlock {
  const { trust, places } = loading;
  const listed = (key: string) => [...pooled(files, key), ...stringsOf(state.project[key])];
  loading.visited.push(file);
  const stored = readJson(loading, "server", file) ?? {};
  if (!stored.mcpServers && Object.keys(stored).length) {
    const cause = 'It has no "mcpServers" key, so Claude Code reads nothing from it.';
    report(loading, "error", { kind: "server", file }, cause, 'Wrap its servers in "mcpServers".');
  }
  const entries = Object.entries(fieldsOf(stored.mcpServers)).filter(([name, entry]) => {
    const subject = { kind: "server", name, file } as const;
    if (listed("disabledMcpjsonServers").includes(name)) {
      return report(loading, "info", subject, "It is listed in disabledMcpjsonServers.", "Remove it from that list.");
    }
    // Naming a folder in the environment is for unattended runs, where Claude Code asks for no approval either.
    const approved = (winning(files, "enableAllProjectMcpServers") ?? state.project.enableAllProjectMcpServers) ||
      trust.unattended && isInside(places.root, file) ||
      [...listed("enabledMcpjsonServers"), ...trust.servers].includes(name);
    if (approved || !trust.by) return true;
    loading.waiting.push({ ...subject, effect: describeServer(fieldsOf(entry)), needs: "approval" });
  });
  return { supplier: { scope: "project", trusted: !!trust.by }, file, entries: Object.fromEntries(entries) };
}

/** The servers of the local, project and user scopes, the higher rank first. */
export function scopedServers(loading: Loading, files: SettingsFile[], state: ClaudeState): ServerBlock[] {
  const projectFiles = ancestry(loading.places.project).map((folder) => join(folder, ".mcp.json"));
  return [
    { supplier: { scope: "local", trusted: true }, file: state.file, entries: state.project.mcpServers },
    ...projectFiles.map((file) => projectServers(loading, files, state, file)),
    { supplier: { scope: "user", trusted: true }, file: state.file, entries: state.servers },
  ];
}
