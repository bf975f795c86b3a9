import { join } from "node:path";
import { type Reader, readJson } from "./files.ts";
import { folderKey } from "./paths.ts";
import type { Places } from "./types.ts";
import { type Fields, fieldsOf } from "./values.ts";

/** What we take from `~/.claude.json`, which Claude Code owns. */
export interface ClaudeState {
  /** Where it is. */
  file: string;
  /** The user's MCP servers. */
  servers: unknown;
  /** How often each skill has been used. */
  skillUsage: unknown;
  /** The record of this project. */
  project: Fields;
  /** Whether the user accepted Claude Code's trust dialog for exactly that folder. */
  trusts(folder: string): boolean;
}

/** Reads Claude Code's state file. */
export function readClaudeState(reader: Reader, places: Places): ClaudeState {
  const { env, platform } = reader.runtime;
  const file = join(env.CLAUDE_CONFIG_DIR ? places.config : places.home, ".claude.json");
  const state = readJson(reader, "settings", file) ?? {};
  const projects = Object.entries(fieldsOf(state.projects));
  const records = new Map(projects.map(([folder, record]) => [folderKey(folder, platform), record]));
  const recordOf = (folder: string) => fieldsOf(records.get(folderKey(folder, platform)));
  return {
    file,
    servers: state.mcpServers,
    skillUsage: state.skillUsage,
    project: { ...recordOf(places.project), ...recordOf(places.root), ...recordOf(places.checkout) },
    trusts: (folder) => recordOf(folder).hasTrustDialogAccepted === true,
  };
}
