import { dirname, isAbsolute, join } from "node:path";
import { type Runtime, withLock, xdgFolder } from "../runtime/start.ts";
import { type ClaudeState, readClaudeState } from "./claude_state.ts";
import { type Reader, readJson, report } from "./files.ts";
import { folderKey } from "./paths.ts";
import { findPlaces, realOr } from "./places.ts";
import type { Places, Setup } from "./types.ts";
import { type Fields, fieldsOf, isFields, stringsOf, textOf } from "./values.ts";

const VERSION = 1;

/** How far the user trusts a folder. */
export interface Trust {
  /** Who vouches for it. Absent while nobody does. */
  by?: Setup["trustedBy"];
  /** Outside git, Claude Code runs a folder's settings hooks and `env` when a parent is trusted. */
  inherited: boolean;
  /** Whether `CLAUDE_BRIDGE_TRUST` names it, which approves its servers too. */
  unattended: boolean;
  /** The `.mcp.json` servers approved through {@linkcode grantTrust}. */
  servers: string[];
}

/** The file in which we record trust. */
export function trustFile(runtime: Runtime): string {
  return join(xdgFolder(runtime, "state"), "trust.json");
}

function readRecords(reader: Reader): Fields {
  const file = trustFile(reader.runtime);
  const stored = readJson(reader, "settings", file);
  if (!stored) return {};
  if (stored.version === VERSION && isFields(stored.folders)) return stored.folders;
  const [cause, remedy] = Number(textOf(stored.version)) > VERSION
    ? ["It was written by a newer claude-bridge.", "Update claude-bridge."]
    : ["It is not a record of trust.", "Delete it, and trust your folders again."];
  return report(reader, "error", { kind: "settings", file }, cause, remedy) ?? {};
}

/** Reads Claude Code's record of trust, our own, and `CLAUDE_BRIDGE_TRUST`. */
export function readTrust(reader: Reader, places: Places, state: ClaudeState): Trust {
  const { runtime } = reader;
  const key = (folder: string) => folderKey(folder, runtime.platform);
  const named = (runtime.env.CLAUDE_BRIDGE_TRUST ?? "").split(runtime.platform === "win32" ? ";" : ":")
    // A relative name would trust whichever folder was opened.
    .filter((folder) => isAbsolute(folder)).map((folder) => key(realOr(runtime, folder)));
  const own = readRecords(reader)[key(places.checkout)];
  const folders = [places.checkout, places.root, places.project];
  const vouching = {
    home: places.project === realOr(runtime, places.home),
    claude: folders.some(state.trusts),
    bridge: isFields(own),
    environment: folders.some((folder) => named.includes(key(folder))),
  };
  return {
    by: (Object.keys(vouching) as (keyof typeof vouching)[]).find((who) => vouching[who]),
    inherited: !places.repository && places.folders.some(state.trusts),
    unattended: vouching.environment,
    servers: stringsOf(fieldsOf(own).servers),
  };
}

/** Whether another folder is a checkout of the project's own repository, or one that the user has trusted. */
export function isFamiliarFolder(runtime: Runtime, { checkout }: Places, folder: string): boolean {
  const reader: Reader = { runtime, diagnostics: [] };
  const places = findPlaces(runtime, folder);
  return places.checkout === checkout || !!readTrust(reader, places, readClaudeState(reader, places)).by;
}

/** Replaces one folder's record, and gives the old one. All folders share the file, so writers take turns. */
function rewrite(runtime: Runtime, places: Places, change: (record: Fields) => Fields | undefined): Promise<unknown> {
  const file = trustFile(runtime);
  return withLock(runtime, join(dirname(file), "locks", "trust"), undefined, () => {
    const reader: Reader = { runtime, diagnostics: [] };
    const records = readRecords(reader);
    const [problem] = reader.diagnostics;
    if (problem) throw new Error(`Cannot update "${problem.file}". ${problem.cause} ${problem.remedy}`);
    const key = folderKey(places.checkout, runtime.platform);
    const folders = { ...records, [key]: change(fieldsOf(records[key])) };
    if (folders[key] || records[key]) {
      runtime.fs.writeText(file, `${JSON.stringify({ version: VERSION, folders }, null, 2)}\n`);
    }
    return records[key];
  });
}

/**
 * Records that the user trusts a folder, and approves these `.mcp.json` servers beside those approved before.
 * Rejects, and changes nothing, when the existing record cannot be read.
 */
export async function grantTrust(runtime: Runtime, places: Places, servers: string[]): Promise<void> {
  await rewrite(runtime, places, (record) => ({ servers: [...new Set([...stringsOf(record.servers), ...servers])] }));
}

/**
 * Removes our record of a folder, and tells whether there was one. Claude Code's own record stays.
 * Rejects, and changes nothing, when the existing record cannot be read.
 */
export async function revokeTrust(runtime: Runtime, places: Places): Promise<boolean> {
  return await rewrite(runtime, places, () => undefined) !== undefined;
}
