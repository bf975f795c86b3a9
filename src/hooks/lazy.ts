import type { Runtime } from "../runtime/ports.ts";
import type { Setup } from "../setup/types.ts";
import type { FireOptions, Firing, Payload } from "./types.ts";

/**
 * Fires one event outside any session: runs the setup's matching hooks, and folds their answers.
 * Common fields that the payload lacks are filled in, with an empty transcript.
 */
export async function fireHooks(
  runtime: Runtime,
  setup: Setup,
  payload: Payload,
  options?: FireOptions,
): Promise<Firing> {
  // The package's entry is on OpenCode's start-up path, and the hooks runtime is not.
  return (await import("./fire.ts")).fireHooks(runtime, setup, payload, options);
}
