import { basename } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { mcpSpelling } from "../claude/mod.ts";
import { abridged } from "../hooks/mod.ts";
import { impliesDefaultMode } from "../permissions/mod.ts";
import { withoutSecrets } from "../runtime/mod.ts";
import type { PermissionMode, Permissions, Waiting } from "../setup/mod.ts";
import { dueTo, fault, statusOf, withoutPluginEdit } from "./diagnostic.ts";
import { byStatus, itemOf, itemsInForce } from "./items.ts";
import type { Examined, Explanation, Item, Report } from "./types.ts";
import { weigh } from "./weight.ts";

const HELD: Record<Waiting["needs"], Explanation> = {
  trust: dueTo("trust", fault("This folder is not trusted.", "Run claude-bridge trust.")),
  approval: dueTo("trust", fault("Nobody has approved this server.", "Run claude-bridge trust.")),
};
const MODES: Record<PermissionMode, string> = {
  default: "asks you first, unless it only reads in the project",
  acceptEdits: "asks you first, unless it only reads or edits in the project",
  plan: "is refused if it edits, and otherwise asks you first unless it only reads in the project",
  dontAsk: "is refused, unless it only reads in the project",
};
const LONGEST_NAME = 100;

/** Says what happens to a call that no rule matches. */
function unmatchedCall(permissions: Permissions): string {
  const { defaultMode: mode } = permissions;
  const fate = mode
    ? `${MODES[mode]} (defaultMode is ${mode}).`
    : impliesDefaultMode(permissions)
    ? `${MODES.default}, or a rule in OpenCode's config covers it. Your allow list asks for that. To leave such calls ` +
      'to OpenCode, set permissions.defaultMode to "bypassPermissions", which Claude Code follows too.'
    : "goes to OpenCode's own policy, which by default runs it without asking, except for .env reads and, in " +
      'OpenCode 1, folders outside the project. To be asked instead, set permissions.defaultMode to "default".';
  return `A call that no rule matches ${fate}`;
}

/**
 * The key by which a diagnostic from loading finds its item. Hooks and settings have none, because a diagnostic about
 * one of those means that it was not loaded.
 */
function identity({ kind, name = "", file }: Pick<Item, "kind" | "file"> & { name?: string }): string | undefined {
  if (kind === "hook" || kind === "settings") return undefined;
  if (kind === "plugin") return `${kind} ${name}`;
  const within = kind === "server" ? mcpSpelling(name) : kind === "rule" || kind === "lsp" ? name : "";
  return `${kind} ${file} ${within.replace(/^(allow|ask|deny) /, "")}`;
}

/**
 * Reports on a setup.
 *
 * @param installation Items about the bridge itself, which go first among their like.
 * @param opencode OpenCode's whole version, where it is known.
 */
export function createReport(examined: Examined, installation: Item[] = [], opencode?: string): Report {
  const { setup, profile, memory } = examined;
  const items = [...installation, ...itemsInForce(examined)];
  const inForce = new Map(items.map((item) => [identity(item), item]));
  inForce.delete(undefined);

  /** Adds a diagnostic to the item that it is about, or lists that item if it never came into force. */
  function add(about: Pick<Item, "kind" | "name" | "file" | "line">, found: Explanation): void {
    const item = inForce.get(identity(about));
    if (!item) return void items.push({ ...itemOf(about, [found]), ...found.severity === "info" && { status: "off" } });
    if (item.diagnostics.includes(found)) return;
    // A server's only warning is an unset variable, with which it cannot do its job.
    const severity = item.kind === "server" && found.severity === "warning" ? "error" : found.severity;
    const diagnostics = [...item.diagnostics, severity === found.severity ? found : { ...found, severity }];
    Object.assign(item, itemOf({ ...item, line: item.line ?? about.line }, diagnostics));
  }
  for (const { kind, name, file, line, ...found } of setup.diagnostics.concat(memory?.diagnostics ?? [])) {
    const about = { kind, name: name ? withoutSecrets(name) : basename(file), file, line };
    add(about, kind === "rule" ? { ...found, remedy: withoutSecrets(found.remedy) } : found);
  }
  for (const { kind, name, file, effect, needs } of setup.waiting) {
    add(
      {
        kind,
        name: abridged(kind === "hook" ? `${name}: ${effect}` : kind === "rule" ? effect : name, LONGEST_NAME),
        file,
      },
      HELD[needs],
    );
  }

  return {
    version: manifest.version,
    opencode: opencode ?? profile.name.replace("OpenCode ", ""),
    project: setup.places.project,
    trustedBy: setup.trustedBy,
    unmatched: unmatchedCall(setup.permissions),
    weight: weigh(examined),
    items: items.sort((a, b) => byStatus(a.status, b.status)).map((item) => (
      { ...item, diagnostics: item.diagnostics.map((found) => withoutPluginEdit(found, item.file, setup)) }
    )),
  };
}

/** A report as `doctor --json` prints it. */
export function reportJson(report: Report): string {
  const items = report.items.map(({ diagnostics, ...item }) => ({
    ...item,
    findings: diagnostics.map((found) => (
      { status: item.status === "off" ? "off" : statusOf(found), cause: found.cause, remedy: found.remedy }
    )),
  }));
  return JSON.stringify({ ...report, items }, null, 2);
}
