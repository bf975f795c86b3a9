import { join } from "node:path";
import { EVENTS } from "../claude/mod.ts";
import { policyOf } from "../permissions/mod.ts";
import type { Runtime } from "../runtime/mod.ts";
import type { Setup } from "../setup/mod.ts";
import { sessionsFolder, tryWriting } from "./files.ts";
import { runHooks } from "./run.ts";
import { selectHooks } from "./select.ts";
import type { FireOptions, Firing, Payload } from "./types.ts";
import { foldVerdicts } from "./verdict.ts";

/** Fires one event outside any session. */
export async function fireStandalone(
  runtime: Runtime,
  setup: Setup,
  payload: Payload,
  options: FireOptions = {},
): Promise<Firing> {
  const { hook_event_name: event, tool_name: tool, tool_input: input = {} } = payload;
  const policy = policyOf(runtime, setup);
  const hooks = selectHooks(setup.hooks, event, {
    name: String(payload[EVENTS[event].matchOn ?? ""] ?? ""),
    aliases: options.aliases,
    satisfies: (rule) => typeof tool === "string" && policy.matches(rule, { tool, input: input as Payload }),
  });
  const folder = join(sessionsFolder(runtime), "standalone");
  const common = { session_id: "standalone", transcript_path: `${folder}.jsonl`, cwd: setup.places.project };
  if (hooks.length > 0) tryWriting(runtime, () => runtime.fs.appendText(common.transcript_path, ""));
  const context = { runtime, setup, folder, backgroundSignal: options.signal, ...options };
  const runs = await runHooks(hooks, { ...common, ...payload }, context);
  return { runs, verdict: foldVerdicts(runs.map((run) => run.verdict)) };
}
