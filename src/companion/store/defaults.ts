import { z } from "zod";
import { type Runtime, withLock } from "../../runtime/mod.ts";
import { readStored, storeLock, storePath, writeStored } from "./files.ts";

/** Who is asked. An empty name leaves the choice to OpenCode. */
export interface Consultant {
  /** `provider/model`. */
  model: string;
  /** One of OpenCode's agents. */
  agent: string;
  /** The model's reasoning level. */
  variant: string;
}

/** The variable that overrides each default. */
export const DEFAULT_VARIABLES: Consultant = {
  model: "OPENCODE_MODEL",
  agent: "OPENCODE_AGENT",
  variant: "OPENCODE_VARIANT",
};
/** What holds when nothing is configured. */
export const BUILT_IN_DEFAULTS: Consultant = { model: "", agent: "plan", variant: "medium" };
/** The names of the settings. */
export const CONSULTANT_KEYS: (keyof Consultant)[] = ["model", "agent", "variant"];

const name = z.string().trim().nullish();
const CONFIG = z.looseObject({ model: name, agent: name, variant: name });

const configFile = (runtime: Runtime) => storePath(runtime, "config.json");

/** The defaults of new sessions, and where each comes from. A variable beats the config file. */
export function readDefaults(runtime: Runtime): { values: Consultant; sources: Consultant } {
  const saved = readStored(runtime, configFile(runtime), CONFIG) ?? {};
  const values = { ...BUILT_IN_DEFAULTS };
  const sources = { model: "built in", agent: "built in", variant: "built in" };
  for (const key of CONSULTANT_KEYS) {
    const variable = runtime.env[DEFAULT_VARIABLES[key]]?.trim();
    // An empty variant in the file is a choice: it means none.
    const inFile = key === "variant" ? saved[key] !== undefined : !!saved[key];
    if (variable) [values[key], sources[key]] = [variable, DEFAULT_VARIABLES[key]];
    else if (inFile) [values[key], sources[key]] = [saved[key] ?? "", configFile(runtime)];
  }
  return { values, sources };
}

/** Saves the given defaults, and leaves the rest of the file as it is. */
export function saveDefaults(runtime: Runtime, changes: Partial<Consultant>, signal: AbortSignal): Promise<void> {
  const file = configFile(runtime);
  return withLock(runtime, storeLock(runtime, "@config"), signal, () => {
    writeStored(runtime, file, { ...readStored(runtime, file, CONFIG), ...changes });
  });
}
