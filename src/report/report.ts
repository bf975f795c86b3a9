import { basename } from "node:path";
import manifest from "../../deno.json" with { type: "json" };
import { abridged } from "../hooks/describe.ts";
import { withoutSecrets } from "../runtime/secrets.ts";
import { serverName } from "../setup/items/collection.ts";
import type { Diagnostic, PermissionMode, Waiting } from "../setup/types.ts";
import { byStatus, finding, itemOf } from "./item.ts";
import { itemsInForce } from "./items.ts";
import type { Examined, Finding, Item, Report, Status } from "./types.ts";

const SEVERITIES: Record<Diagnostic["severity"], Status> = { error: "fails", warning: "differs", info: "off" };
const HELD: Record<Waiting["needs"], Finding> = {
  trust: finding("waits", "This folder is not trusted.", "Run claude-bridge trust."),
  approval: finding("waits", "Nobody has approved this server.", "Run claude-bridge trust."),
};
const MODES: Record<PermissionMode, string> = {
  default: "asks you first, unless it only reads in the project",
  acceptEdits: "asks you first, unless it only reads or edits in the project",
  plan: "is refused if it edits, and otherwise asks you first unless it only reads in the project",
  dontAsk: "is refused, unless it only reads in the project",
};
const LONGEST_NAME = 100;

/** Says what happens to a call that no rule matches. */
function unmatchedCall(mode: PermissionMode | undefined): string {
  return `A call that no rule matches ${
    mode
      ? `${MODES[mode]} (defaultMode is ${mode}).`
      : "goes to OpenCode's own policy, which by default runs it without asking, except for .env reads and, in " +
        'OpenCode 1, folders outside the project. To be asked instead, set permissions.defaultMode to "default".'
  }`;
}

/** What an item has in common with the diagnostics about it. A hook has nothing: a diagnostic means that it is gone. */
function identity({ kind, name = "", file }: Pick<Item, "kind" | "file"> & { name?: string }): string | undefined {
  if (kind === "hook" || kind === "settings") return undefined;
  if (kind === "plugin") return `${kind} ${name}`;
  const within = kind === "server" ? serverName(name) : kind === "rule" || kind === "lsp" ? name : "";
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
  const items = [...installation, ...itemsInForce(examined, memory)];
  const inForce = new Map(items.map((item) => [identity(item), item]));
  inForce.delete(undefined);

  /** Adds a finding to the item that it is about, or lists that item if it never came into force. */
  function add(subject: Pick<Item, "kind" | "name" | "file" | "line">, found: Finding): void {
    const item = inForce.get(identity(subject));
    if (!item) return void items.push(itemOf(subject, [found]));
    if (item.findings.includes(found)) return;
    // A server's only warning is an unset variable, with which it cannot do its job.
    const status = found.status === "off" ? "works" : found.status === "differs" && item.kind === "server" && "fails";
    const findings: Finding[] = [...item.findings, status ? { ...found, status } : found];
    Object.assign(item, itemOf({ ...item, line: item.line ?? subject.line }, findings));
  }
  for (
    const { severity, kind, name, file, line, cause, remedy } of setup.diagnostics.concat(memory?.diagnostics ?? [])
  ) {
    const subject = { kind, name: name ? withoutSecrets(name) : basename(file), file, line };
    add(subject, finding(SEVERITIES[severity], cause, kind === "rule" ? withoutSecrets(remedy) : remedy));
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
    unmatched: unmatchedCall(setup.permissions.defaultMode),
    items: items.sort(byStatus),
  };
}
