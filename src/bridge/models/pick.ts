import { type Effort, EFFORTS } from "../../claude/mod.ts";
import type { AvailableModel, ModelRef } from "../host.ts";

/** What the id of a Claude model says, however its provider spells it. */
interface ClaudeId {
  family: string;
  /** Such as 4.5, or 0 when the id has none. */
  version: number;
  /** Bedrock's `eu.` before the name, or a gateway's `@eu` after it. */
  region: string;
  /** Whether it is a dearer or otherwise changed edition, such as `-fast` or `:thinking`. */
  isEdition: boolean;
}

/** The version stands before or after the family. A date is too long to be taken for a part of it. */
const CLAUDE_ID =
  /(?:^|claude-|duo-chat-)(?:(\d(?:[.-]\d)?)-)?(sonnet|haiku|opus|fable)(?:-?(\d\d?(?:[.-]\d)?)(?!\d))?(?![a-z])(.*)$/;
const PLAIN_ENDING = /^([-@]\d{8})?(-v\d+(:\d+)?)?(-latest|@[a-z]+|:free)?$/;
const REGION = /([a-z-]+)\.anthropic\.|@(?!default)([a-z]+)$/;
/** Open models that were trained on Claude's answers carry its name. */
const IMITATION = /qwen|gemma|llama|distill/;

function readId(given: string): ClaudeId | undefined {
  const id = given.toLowerCase();
  const [, before, family, after, ending] = CLAUDE_ID.exec(id) ?? [];
  if (!family || IMITATION.test(id)) return undefined;
  const [, prefix, suffix] = REGION.exec(id) ?? [];
  const version = Number((after ?? before ?? "0").replace("-", "."));
  return { family, version, region: prefix ?? suffix ?? "", isEdition: !PLAIN_ENDING.test(ending!) };
}

/** Whether two references mean one model, whatever their variants. */
export const isSameModel = (a?: ModelRef, b?: ModelRef): boolean => a?.provider === b?.provider && a?.id === b?.id;

/** Who has named a model: the `user` for every case, or a `file` or call that knows nothing of the user's account. */
export type NamedBy = "user" | "file";

/**
 * The model that a name means: that very model, else the same one as the caller's provider spells it, else the newest
 * of its family there, in the caller's region. Gives `undefined` when there is none, which leaves the caller's in place.
 */
export function pickModel(
  wanted: string,
  by: NamedBy,
  caller: ModelRef | undefined,
  models: AvailableModel[],
): AvailableModel | undefined {
  const name = wanted.toLowerCase();
  const own = models.filter(({ provider }) => provider === caller?.provider);
  const exact = own.find(({ id }) => id.toLowerCase() === name) ??
    models.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === name);
  const sought = readId(name);
  if (!sought || (exact && (by === "user" || name.includes("/")))) return exact;

  // That a provider lists Claude does not mean that this user has enabled it, or wants to pay for it.
  const current = readId(caller?.id ?? "");
  if (!current && by === "file") return undefined;
  const staysFree = by === "file" && own.some((model) => model.free && isSameModel(model, caller));
  const affordable = own.filter(({ free }) => free || !staysFree);
  if (exact && affordable.includes(exact)) return exact;

  const region = current?.region ?? sought.region;
  const family = affordable.flatMap((model) => {
    const read = readId(model.id);
    return read?.family === sought.family && read.region === region ? { ...read, model } : [];
  });
  const pinned = family.filter(({ version }) => version > 0 && version === sought.version);
  return (pinned.length > 0 ? pinned : family).sort((a, b) =>
    Number(a.isEdition) - Number(b.isEdition) || b.version - a.version || a.model.id.length - b.model.id.length
  )[0]?.model;
}

/** The variant for a level of effort: its namesake, else the next below. One above would cost more than was asked for. */
export function pickVariant(effort: Effort, variants: string[]): string | undefined {
  return ["minimal", ...EFFORTS.slice(0, EFFORTS.indexOf(effort) + 1)].findLast((level) => variants.includes(level));
}
