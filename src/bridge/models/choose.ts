import { folderOptions } from "../../catalogue/mod.ts";
import { type Effort, effortOf } from "../../claude/mod.ts";
import type { AvailableModel, ModelRef } from "../host.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";
import { isSameModel, type NamedBy, pickModel, pickVariant } from "./pick.ts";

/** What a file or a call asks for. What it leaves out stays as it is. */
export interface ModelWish {
  /** An alias, an id, or OpenCode's `provider/id`. */
  model?: string;
  /** Default: `file`. */
  by?: NamedBy;
  effort?: Effort;
}

const FAMILY_OF_ALIAS = new Map(Object.entries({
  sonnet: "sonnet",
  haiku: "haiku",
  opus: "opus",
  fable: "fable",
  best: "opus",
  opusplan: "sonnet",
}));

/** Without the suffix that asks for a long context, which is no part of a provider's id. */
const bare = (name: string) => name.trim().toLowerCase().replace(/\[1m\]$/, "");

const variable = ({ setup, runtime }: BridgeState, name: string) => setup.settings.env[name] ?? runtime.env[name];

/** Whether `availableModels` lets a model be chosen. It lists families, ids and the starts of ids. */
export function isAvailable({ setup }: BridgeState, { id }: ModelRef): boolean {
  const plain = (name: string) => bare(name).replaceAll(".", "-");
  return setup.settings.availableModels?.some((listed) => plain(id).includes(plain(listed))) ?? true;
}

/** What `CLAUDE_CODE_SUBAGENT_MODEL` asks for. */
export function usualSubagentModel(bridge: BridgeState): ModelWish {
  const model = variable(bridge, "CLAUDE_CODE_SUBAGENT_MODEL");
  return { model, by: FAMILY_OF_ALIAS.has(bare(model ?? "")) ? "file" : "user" };
}

/** A model, and the variant that its name asked for after a `#`. */
type Found = AvailableModel & { namedVariant?: string };

/** Tries the `models` option, or else an alias's variable and then the name itself. */
function findModel(
  bridge: BridgeState,
  given: string,
  by: NamedBy,
  caller: ModelRef | undefined,
  models: AvailableModel[],
): Found | undefined {
  const [name = "", calledVariant] = given.split("#");
  const options = Object.entries(folderOptions(bridge.host.folder).models ?? {});
  const option = options.find(([alias]) => bare(alias) === bare(name))?.[1];
  const [wanted = "", optionVariant] = (option ?? name).split("#");
  const family = FAMILY_OF_ALIAS.get(bare(wanted));
  const pin = family && variable(bridge, `ANTHROPIC_DEFAULT_${family.toUpperCase()}_MODEL`);
  const [pinnedName, pinnedVariant] = pin?.split("#") ?? [];
  const pinned = pinnedName ? pickModel(bare(pinnedName), "user", caller, models) : undefined;
  const model = pinned ?? pickModel(family ?? bare(wanted), option ? "user" : by, caller, models);
  return model && { ...model, namedVariant: calledVariant ?? optionVariant ?? (pinned && pinnedVariant) };
}

/** The effort that the user's settings ask for wherever nothing else does. */
export function usualEffort(bridge: BridgeState): Effort | undefined {
  return effortOf(variable(bridge, "CLAUDE_CODE_EFFORT_LEVEL")) ?? bridge.setup.settings.effortLevel;
}

/** The effort in force once a wish is granted. The variable beats every file and call. */
export function effortFor(bridge: BridgeState, session: Session, { effort }: ModelWish): Effort | undefined {
  return effort ? effortOf(variable(bridge, "CLAUDE_CODE_EFFORT_LEVEL")) ?? effort : session.effort;
}

/** The model and variant that a wish comes to in a session. It is resolved at the call, when providers can be listed. */
export async function resolveModel(
  bridge: BridgeState,
  session: Session,
  wish: ModelWish,
): Promise<ModelRef | undefined> {
  const { model: caller } = session;
  if (!wish.model && !wish.effort) return caller;
  const listed = await bridge.host.models();
  const usable = listed.filter((model) => isAvailable(bridge, model));
  const found = wish.model ? findModel(bridge, wish.model, wish.by ?? "file", caller, usable) : undefined;
  const isRefused = rootOf(session).refusedModels.some((refused) => isSameModel(refused, found));
  const model: Found | undefined = found && !isRefused ? found : listed.find((each) => isSameModel(each, caller));
  if (!model) return caller;

  const { provider, id, variants, namedVariant } = model;
  const effort = effortFor(bridge, session, wish);
  const kept = isSameModel(model, caller) && !wish.effort ? caller?.variant : undefined;
  const variant = variants.find((each) => each === namedVariant) ?? kept ?? (effort && pickVariant(effort, variants));
  return { provider, id, ...variant && { variant } };
}

/** Puts a wish in force for the rest of a session's turn. */
export async function grantWish(bridge: BridgeState, session: Session, wish: ModelWish): Promise<void> {
  session.model = await resolveModel(bridge, session, wish);
  session.effort = effortFor(bridge, session, wish);
}

/** Statuses that mean that this account can never use a model, and statuses that may be temporary. */
const LASTING_REFUSALS = [401, 402, 403, 404];
const OTHER_REFUSALS = [400, 422, 429];

/**
 * The moment when a provider has refused a subagent's request for good. Gives its caller's model to try again with,
 * unless it was using that already.
 */
export async function fallBack(
  bridge: BridgeState,
  session: Session,
  status: number | undefined,
): Promise<ModelRef | undefined> {
  const { parent, model: refused, turn } = session;
  if (!parent?.model || !refused || isSameModel(refused, parent.model) || turn.abort.signal.aborted) return undefined;
  if (![...LASTING_REFUSALS, ...OTHER_REFUSALS].includes(status ?? 0)) return undefined;
  const root = rootOf(session);
  if (LASTING_REFUSALS.includes(status!)) root.refusedModels.push(refused);
  bridge.host.notify(
    root.id,
    `The provider refused ${refused.id} (HTTP ${status}), so ${parent.model.id} does its task.`,
  );
  session.model = parent.model;
  await grantWish(bridge, session, { effort: session.effort });
  return session.model;
}
