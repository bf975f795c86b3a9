import { type Reader, report } from "../files.ts";
import type { ItemKind, Origin, Skill } from "../types.ts";
import type { Fields } from "../values.ts";

type Named = Origin & { name: string; namespace?: string; kind?: ItemKind };

/**
 * Leaves one item a name. The first wins, except among `sources` entries: there a later item takes its namespace
 * as a prefix, or with none replaces the earlier one.
 */
export function settleNames<Item extends Named>(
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

/** Applies `skillOverrides`, settles names, and leaves each skill the aliases that nothing else has taken. */
export function settleSkills(
  reader: Reader,
  found: Skill[],
  overrides: Fields,
): Record<"skills" | "shadowed", Skill[]> {
  const { winners, losers: shadowed } = settleNames(reader, "skill", found);
  const skills = winners.filter((skill) => {
    const { kind, name, file, scope, declaredName } = skill;
    const override = scope === "plugin" ? undefined : overrides[name] ?? overrides[declaredName ?? name];
    if (override === "name-only") skill.description = name;
    if (override === "user-invocable-only") skill.modelInvocable = false;
    if (override !== "off") return true;
    shadowed.push(skill);
    report(reader, "info", { kind, name, file }, "It is switched off by skillOverrides.", "Remove that entry.");
  });
  const taken = new Set(winners.map(({ name }) => name));
  // Skills choose first: Claude Code gives bare names to them alone.
  for (const kind of ["skill", "command"]) {
    for (const skill of skills) {
      if (skill.kind === kind) skill.aliases = skill.aliases.filter((alias) => !taken.has(alias) && taken.add(alias));
    }
  }
  for (const skill of shadowed) skill.aliases = [];
  return { skills, shadowed };
}
