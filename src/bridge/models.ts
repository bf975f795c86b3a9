import type { AvailableModel, ModelRef } from "./host.ts";
import type { Bridge } from "./state.ts";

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

/** Resolves a Claude file's `model` at the call, after the `models` option. */
export async function resolveModel(
  { options, host }: Bridge,
  wanted: string | undefined,
  caller: ModelRef | undefined,
): Promise<ModelRef | undefined> {
  if (!wanted) return undefined;
  const override = Object.entries(options.models ?? {}).find(([alias]) => alias.toLowerCase() === wanted.toLowerCase());
  return pickModel(override?.[1] ?? wanted, caller, await host.models());
}
