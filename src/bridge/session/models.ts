import { folderOptions } from "../../catalogue/mod.ts";
import type { AvailableModel, ModelRef } from "../host.ts";
import type { BridgeState } from "./state.ts";

const FAMILY = /sonnet|haiku|opus|fable/;

function sharedPrefix(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * The model that a Claude file's `model` means: that very model, else the newest of its family at the caller's
 * provider. Gives `undefined` when there is none, which leaves the caller's model in place.
 */
export function pickModel(
  wanted: string,
  caller: ModelRef | undefined,
  models: AvailableModel[],
): ModelRef | undefined {
  const name = wanted.toLowerCase().replace(/\[1m\]$/, "");
  const own = models.filter(({ provider }) => provider === caller?.provider);
  const family = name === "best" ? "opus" : name === "opusplan" ? "sonnet" : FAMILY.exec(name)?.[0];
  // Among equally new ones, the caller's region prefix wins, and then the plain id over a dated or `-fast` one.
  const nearness = ({ id }: ModelRef) => sharedPrefix(id.split("claude")[0]!, caller?.id ?? "");
  const model = own.find(({ id }) => id.toLowerCase() === name) ??
    models.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === name) ??
    own.filter(({ id }) => family && id.toLowerCase().includes(family))
      .sort((a, b) => b.released - a.released || nearness(b) - nearness(a) || a.id.length - b.id.length)[0];
  return model && { provider: model.provider, id: model.id };
}

/** Whether `availableModels` lets a model be chosen. It lists families, ids and the starts of ids. */
export function isAvailable({ setup }: BridgeState, { id }: ModelRef): boolean {
  const plain = (name: string) => name.toLowerCase().replace(/\[1m\]$/, "").replaceAll(".", "-");
  return setup.settings.availableModels?.some((listed) => plain(id).includes(plain(listed))) ?? true;
}

/** Resolves a Claude file's `model` at the call, after the `models` option. Nothing means the caller's model. */
export async function resolveModel(
  bridge: BridgeState,
  wanted: string | undefined,
  caller: ModelRef | undefined,
): Promise<ModelRef | undefined> {
  if (!wanted) return undefined;
  const overrides = Object.entries(folderOptions(bridge.host.folder).models ?? {});
  const override = overrides.find(([alias]) => alias.toLowerCase() === wanted.toLowerCase())?.[1];
  const models = await bridge.host.models();
  return pickModel(override ?? wanted, caller, models.filter((model) => isAvailable(bridge, model)));
}
