import { dirname, join, relative, resolve, sep } from "node:path";
import { hostAgentName } from "../../catalogue/catalogue.ts";
import type { Bridge } from "../../bridge/state.ts";
import { type Call, createPaths, type Footprint, footprintOf, type Grants } from "../../permissions/mod.ts";
import { isInside } from "../../setup/paths.ts";
import { inVersion } from "./table.ts";
import { mcpToolId, rowNamed } from "./translate.ts";

type Effect = "allow" | "ask" | "deny";

/** The parts of a bridge that say how OpenCode sees a call. */
export type Setting = Pick<Bridge, "runtime" | "setup" | "catalogue" | "policy"> & {
  host: Pick<Bridge["host"], "version">;
};

/** The action and the resources that OpenCode checks for the call itself. */
function ownCheck({ setup: { places }, catalogue, host }: Setting, { call, line }: Footprint): [string, string[]] {
  const row = rowNamed(call.tool);
  if (!row) return [mcpToolId(call.tool), ["*"]];
  const action = row.action ?? inVersion(row.id, host.version);
  const resource = row.resource ? String(call.input[row.resource]) : "*";
  if (row.resource === "file_path") {
    const isAbsolute = host.version === 2 && !isInside(places.root, resource);
    return [action, [isAbsolute ? resource : relative(host.version === 1 ? places.root : places.project, resource)]];
  }
  if (row.name === "Agent") return [action, [hostAgentName(catalogue, resource)]];
  const commands =
    line?.().parts.map(({ settings, words }) => [...settings, ...words.map(({ text }) => text)].join(" ")) ?? [];
  return [action, commands.length === 0 || line?.().unparsed ? [resource, ...commands] : commands];
}

/**
 * What OpenCode's own rules make of a call: the strictest of the checks that it would make.
 *
 * @param check Puts one action and its resources to those rules.
 */
export async function policyFor(
  bridge: Setting,
  grants: Grants,
  call: Call,
  check: (action: string, resources: string[]) => Effect[] | Promise<Effect[]>,
): Promise<Effect> {
  const { runtime, setup: { places }, policy } = bridge;
  const subject = footprintOf(call, createPaths(runtime, places));
  const effects = await check(...ownCheck(bridge, subject));

  for (const { path, guessed } of subject.file ? [subject.file] : subject.line?.().files ?? []) {
    if (guessed || isInside(places.root, path)) continue;
    const outside = await check("external_directory", [join(dirname(resolve(path)), "*").replaceAll(sep, "/")]);
    // The bridge answers that prompt itself for a working folder.
    const isOpen = policy.isWorkingPath(path, grants);
    effects.push(...outside.filter((effect) => effect === "deny" || !isOpen));
  }
  return effects.includes("deny") ? "deny" : effects.includes("ask") ? "ask" : "allow";
}

/** The folders that one of OpenCode's permission checks is about, when it is about leaving the project. */
export function foldersAskedFor(action: string, resources: readonly string[]): string[] | undefined {
  return action === "external_directory" ? resources.map((folder) => folder.replace(/[\\/]\*$/, "")) : undefined;
}
