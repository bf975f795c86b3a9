import { readOrdinary, readText, TEXT_LIMIT } from "../files.ts";
import { type Document, parseDocument } from "../front_matter.ts";
import { isHarmlessLink } from "../paths.ts";
import type { Loading, Supplier } from "../progress.ts";
import type { Agent, ItemKind, Skill } from "../types.ts";
import { textOf } from "../values.ts";
import { hold } from "../waiting.ts";
import type { Found, Search } from "../walk.ts";

/** MCP servers as a file declares them. */
export interface ServerBlock {
  /** Who supplies them. */
  supplier: Supplier;
  /** The file that declares them. */
  file: string;
  /** The entries by name, unchecked. */
  entries: unknown;
  /** The agent or skill in whose front matter they stand. */
  owner?: Agent | Skill;
}

/** Items as they are found, the higher rank first, before clashes of names are resolved. */
export interface Collection {
  /** The load that it is part of. */
  loading: Loading;
  /** Agents. */
  agents: Agent[];
  /** Skills and commands. */
  skills: Skill[];
  /** Servers of plugins, sources and front matter. */
  servers: ServerBlock[];
  /** The items that an untrusted repository supplies. */
  untrusted: Set<Agent | Skill>;
  /** For each real file, the kind of item and the plugin that it was last read for, so that a link does not load it twice. */
  seen: Map<string, string>;
}

/** A search in a supplier's folders. An untrusted repository's links may not bring in the user's other files. */
export function searchOf(loading: Loading, { trusted }: Supplier, kind: ItemKind): Search {
  const mayFollow = (file: string, real: string) => {
    if (trusted || isHarmlessLink(loading.places, file, real)) return true;
    return hold(loading, { kind, name: "link", file, effect: `reads ${real}` }) ?? false;
  };
  return { reader: loading, kind, mayFollow };
}

/** Reads an item's file, unless it is bad or has been read as this kind of item for this plugin already. */
export function readItem(
  { loading, seen }: Collection,
  { plugin }: Supplier,
  kind: ItemKind,
  found: Found,
): Document | undefined {
  const offer = plugin ? kind + plugin.id : kind;
  if (seen.get(found.real) === offer) return undefined;
  seen.set(found.real, offer);
  loading.visited.push(found.path);
  const text = (found.kind === "file" ? readOrdinary : readText)(loading, { kind, file: found.path }, TEXT_LIMIT);
  return text === undefined ? undefined : parseDocument(loading.runtime, text);
}

/** The names on the way to a Markdown file, without its extension. */
export function stemsOf({ names }: Found): string[] {
  return names.with(-1, names.at(-1)!.slice(0, -".md".length));
}

/** A name as Claude Code knows it: its parts joined with colons, behind the plugin's. */
export function fullName({ scope, plugin }: Supplier, parts: string[]): string {
  return scope === "plugin" ? `${plugin?.name}:${parts.join(":")}` : parts.join(":");
}

/** Whether a name is safe as a key and in a path: it holds no control character and leaves no folder. */
export function isSafeName(name: string): boolean {
  // deno-lint-ignore no-control-regex
  return name.length <= 256 && !/[\0-\x1f\\]|^\/|(^|[/:])\.\.?($|[/:])|^__proto__$/.test(name);
}

/** A `model` field, which is absent for `inherit`. */
export function modelOf(value: unknown): string | undefined {
  const model = textOf(value);
  return model?.toLowerCase() === "inherit" ? undefined : model;
}
