/**
 * The part of `hooks/` that the package's entry needs. It loads the rest when it is first called.
 *
 * @module
 */
import type { Runtime } from "../runtime/mod.ts";
import type { Setup } from "../setup/mod.ts";
import type { FireOptions, Firing, Payload } from "./types.ts";

export type { FireOptions, Firing, HookContext, HookRun, ModelQuestion, Payload, Verdict } from "./types.ts";

/**
 * Fires one event outside any session: runs the setup's matching hooks, and folds their answers.
 * Common fields that the payload lacks are filled in, with an empty transcript.
 *
 * @example Ask a project's hooks about a command
 * ```ts
 * import assert from "node:assert/strict";
 * import { createRuntime, fireHooks, loadSetup } from "@scope/claude-bridge";
 *
 * const home = await Deno.makeTempDir();
 * const runtime = await createRuntime({ env: { HOME: home } });
 * const guard = { type: "command", command: "echo 'No pushing.' >&2; exit 2", if: "Bash(git push *)" };
 * runtime.fs.writeText(`${home}/.claude/settings.json`, JSON.stringify({ hooks: { PreToolUse: [{ hooks: [guard] }] } }));
 *
 * const { verdict } = await fireHooks(runtime, loadSetup(runtime, home), {
 *   hook_event_name: "PreToolUse",
 *   tool_name: "Bash",
 *   tool_input: { command: "git push" },
 * });
 * assert.match(verdict.block ?? "", /No pushing/);
 * runtime.fs.remove(home);
 * ```
 */
export async function fireHooks(
  runtime: Runtime,
  setup: Setup,
  payload: Payload,
  options?: FireOptions,
): Promise<Firing> {
  return (await import("./standalone.ts")).fireStandalone(runtime, setup, payload, options);
}
