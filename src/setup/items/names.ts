import { type Reader, report } from "../files.ts";
import { isLocked, reportLocked } from "../settings/managed.ts";
import type { SettingsFile } from "../settings/scopes.ts";
import type { Agent, ItemKind, Origin, Skill } from "../types.ts";
import type { Fields } from "../values.ts";
import { hold } from "../waiting.ts";
import type { Collection } from "./collection.ts";

type Named = Origin & { name: string; namespace?: string; kind?: ItemKind };

/** Whether an item restricts a model, or declares a server, which a hook may need. */
function hasGuards({ servers }: Collection, item: Agent | Skill): boolean {
  const limits = "prompt" in item ? item.tools ?? item.permissionMode : !item.modelInvocable;
  return !!limits || item.hooks.length + item.disallowedTools.length > 0 || servers.some(({ owner }) => owner === item);
}

/** Items, sorted by whether they may compete for a name. */
export interface Screened<Item> {
  /** Those that may, in their order of rank. */
  eligible: Item[];
  /** Those that may not. */
  barred: Item[];
}

/**
 * Bars the items that the organisation shuts out, and those of an untrusted repository that would take the name of a
 * trusted item with guards, and so switch those off.
 */
export function screenItems<Item extends Agent | Skill>(
  collection: Collection,
  files: SettingsFile[],
  surface: "agents" | "skills",
  items: Item[],
): Screened<Item> {
  const { loading, untrusted } = collection;
  if (!untrusted.size && !isLocked(files, surface, "user")) return { eligible: items, barred: [] };
  const trustedBelow = new Map<string, Item>();
  const barred = new Set<Item>();
  for (const item of items.toReversed()) {
    const { name, file, scope } = item;
    const subject = { kind: "kind" in item ? item.kind : "agent", name, file } as const;
    const rival = trustedBelow.get(name);
    if (isLocked(files, surface, scope)) {
      barred.add(item);
      reportLocked(loading, subject);
    } else if (!untrusted.has(item)) trustedBelow.set(name, item);
    else if (rival && hasGuards(collection, rival)) {
      barred.add(item);
      hold(loading, { ...subject, effect: `replaces ${rival.file}` });
    }
  }
  return { eligible: items.filter((item) => !barred.has(item)), barred: [...barred] };
}

/**
 * Keeps one item for each name. The first wins, except among `sources` entries: there a later item takes its namespace
 * as a prefix, or with none replaces the earlier one.
 */
export function resolveClashes<Item extends Named>(
  reader: Reader,
  kind: ItemKind,
  items: Item[],
): { winners: Item[]; losers: Item[] } {
  const byName = new Map<string, Item>();
  const losers: Item[] = [];
  const subjectOf = (item: Item) => ({ kind: item.kind ?? kind, name: item.name, file: item.file });
  for (const item of items) {
    let holder = byName.get(item.name);
    const acrossSources = holder && item.scope === "source" && holder.plugin !== item.plugin;
    if (acrossSources && item.namespace) {
      const cause = `The name "${item.name}" is taken by ${holder?.file}, so this one has its namespace as a prefix.`;
      item.name = `${item.namespace}${kind === "server" ? "-" : "/"}${item.name}`;
      report(reader, "info", subjectOf(item), cause, "Use the longer name.");
      holder = byName.get(item.name);
    }
    if (!holder || acrossSources) byName.set(item.name, item);
    if (!holder) continue;
    const [winner, loser] = acrossSources ? [item, holder] : [holder, item];
    const remedy = acrossSources ? "Give its source a namespace." : "Rename one of them to have both.";
    losers.push(loser);
    const severity = item.scope === "source" ? "warning" : "info";
    report(reader, severity, subjectOf(loser), `${winner.file} has the same name and wins.`, remedy);
  }
  return { winners: [...byName.values()], losers };
}

/** Applies the settings for skills, resolves clashes, and leaves each skill the aliases that nothing else has taken. */
export function nameSkills(
  reader: Reader,
  { eligible, barred }: Screened<Skill>,
  overrides: Fields,
  descriptionLength: number,
): Record<"skills" | "shadowed", Skill[]> {
  for (const skill of [...eligible, ...barred]) skill.description = skill.description.slice(0, descriptionLength);
  const { winners, losers } = resolveClashes(reader, "skill", eligible);
  const shadowed = [...losers, ...barred];
  const skills = winners.filter((skill) => {
    const { kind, name, file, scope, declaredName } = skill;
    const override = scope === "plugin" ? undefined : overrides[name] ?? overrides[declaredName ?? name];
    if (override === "name-only") skill.nameOnly = true;
    if (override === "user-invocable-only") skill.modelInvocable = false;
    if (override !== "off") return true;
    shadowed.push(skill);
    report(reader, "info", { kind, name, file }, "It is switched off by skillOverrides.", "Remove that entry.");
  });
  const taken = new Set(winners.map(({ name }) => name));
  // Skills get their aliases before commands do, since in Claude Code only a skill answers to its bare name.
  for (const kind of ["skill", "command"]) {
    for (const skill of skills) {
      if (skill.kind === kind) skill.aliases = skill.aliases.filter((alias) => !taken.has(alias) && taken.add(alias));
    }
  }
  for (const skill of shadowed) skill.aliases = [];
  return { skills, shadowed };
}
