import leven from "leven";
import type { OfferedAgent, OfferedModel, ReadyServer } from "../../opencode/client/mod.ts";
import { BUILT_IN_DEFAULTS, type Consultant } from "../store/defaults.ts";

const SUGGESTIONS = 5;

/** The names most like a wrong one: first those that hold it, then by the edits to the name or to its last part. */
function nearest(wrong: string, names: string[]): string[] {
  const typed = wrong.toLowerCase().slice(0, 200);
  const tail = (name: string) => name.slice(name.lastIndexOf("/") + 1);
  const distance = (name: string) =>
    (name.includes(tail(typed)) ? 0 : 1000) + leven(typed, name) + leven(tail(typed), tail(name));
  return names.map((name) => ({ name, distance: distance(name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance).slice(0, SUGGESTIONS).map(({ name }) => name);
}

/** Finds an item by its name, in any letter case. Throws with the nearest names when there is none. */
export function pickNamed<T extends { name: string }>(kind: string, name: string, items: T[]): T {
  const item = items.find((item) => item.name === name) ??
    items.find((item) => item.name.toLowerCase() === name.toLowerCase());
  if (item) return item;
  const near = nearest(name, items.map((item) => item.name));
  const help = near.length > 0 ? `Nearest: ${near.join(", ")}.` : "There are none.";
  throw new Error(`OpenCode has no ${kind} named "${name}". ${help}`);
}

/** A variant if the model offers it, and otherwise none. */
export function variantIfOffered(model: OfferedModel | undefined, variant: string): string {
  return !model || model.variants.includes(variant) ? variant : "";
}

/** Finds an agent. A user who has switched the built-in default off gets OpenCode's first. */
export function findAgent({ agents }: ReadyServer, name: string): OfferedAgent {
  const [first] = agents;
  const lacking = name === BUILT_IN_DEFAULTS.agent && !agents.some((agent) => agent.name === name);
  return first && (lacking || !name) ? first : pickNamed("agent", name, agents);
}

/** Finds a model, or with no name OpenCode's default, where it tells which that is. */
function findModel({ catalog }: ReadyServer, name: string, agent?: OfferedAgent): OfferedModel | undefined {
  if (name) return pickNamed("model", name, catalog.models);
  return catalog.models.find((model) => model.name === (agent?.model ?? catalog.defaultModel));
}

function findVariant({ catalog }: ReadyServer, model: OfferedModel | undefined, name: string): string {
  if (name === "" || name === "default") return "";
  const names = model?.variants ?? [...new Set(catalog.models.flatMap(({ variants }) => variants))];
  return pickNamed(model ? `variant of ${model.name}` : "variant", name, names.map((name) => ({ name }))).name;
}

/** Finds what stored settings name. Throws on a wrong name. */
export function resolveNames(
  opencode: ReadyServer,
  settings: Consultant,
): { agent: OfferedAgent; model?: string; variant?: string } {
  const agent = findAgent(opencode, settings.agent);
  const model = findModel(opencode, settings.model, agent);
  // Files hold the built-in variant whether or not the user chose it, and many models lack it.
  const variant = settings.variant === BUILT_IN_DEFAULTS.variant
    ? variantIfOffered(model, settings.variant)
    : findVariant(opencode, model, settings.variant);
  return { agent, model: model?.name, variant: variant || undefined };
}

/**
 * Checks the names that a caller gave, and spells them as OpenCode does. A new model drops a variant that it lacks.
 * Throws on a wrong name.
 */
export function checkChanges(
  opencode: ReadyServer,
  current: Consultant,
  given: Partial<Consultant>,
): Partial<Consultant> {
  const changes: Partial<Consultant> = {};
  if (given.agent) changes.agent = pickNamed("agent", given.agent, opencode.agents).name;
  if (given.model === undefined && given.variant === undefined) return changes;

  const agent = opencode.agents.find(({ name }) => name === (changes.agent ?? current.agent));
  const model = findModel(opencode, given.model ?? current.model, agent);
  if (given.model !== undefined) changes.model = given.model && model?.name;
  if (given.variant !== undefined) changes.variant = findVariant(opencode, model, given.variant);
  else if (![BUILT_IN_DEFAULTS.variant, variantIfOffered(model, current.variant)].includes(current.variant)) {
    changes.variant = "";
  }
  return changes;
}
