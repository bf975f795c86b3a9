import type { PromptAnswer } from "../../../bridge/mod.ts";
import { foldersAskedFor } from "../../tools/rules.ts";
import { toUse } from "../../tools/translate.ts";
import type { Evaluation } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";
import { innerCallId, innerCallsOf } from "./tool_hooks.ts";

/** A script's own `fetch` fires no tool hook, so it is guarded at its permission check. */
async function guardFetch(v2: V2, sessionId: string, script: string, url: string): Promise<PromptAnswer> {
  const id = innerCallId(script);
  const use = { ...toUse(v2, id, "webfetch", { url }), inScript: true, rewritable: false };
  const plan = await v2.bridge.beforeTool(sessionId, use);
  if (plan.kind === "refuse") return { kind: "deny", reason: plan.reason };
  // Its result will never be seen, so no hook runs after it.
  await v2.bridge.afterTool(sessionId, id, { status: "refused", text: "" });
  return { kind: plan.allowedBecause ? "allow" : "leave" };
}

/** Answers one of OpenCode's permission checks in the user's place, where a rule or a hook does. */
export async function onEvaluate(v2: V2, event: Evaluation): Promise<void> {
  const { bridge, checks } = v2;
  const { sessionID, action, resources } = event;
  const id = event.source?.id ?? "";
  const ours = checks.get(id);
  if (ours) return void (event.effect = ours.outcome(event.effect));
  if (!bridge.session(sessionID)) return;

  const inScript = v2Notes(v2, sessionID).scripts.has(id);
  const uses = inScript ? innerCallsOf(v2, sessionID, id, action).map(([inner]) => inner) : [id];
  const folders = foldersAskedFor(action, resources);
  const answers = await Promise.all(
    inScript && action === "webfetch" && uses.length === 0
      ? resources.map((url) => guardFetch(v2, sessionID, id, url))
      : event.effect === "ask"
      ? uses.map((useId) => bridge.beforeHostPrompt(sessionID, { useId, folders }))
      : [],
  );
  const refusal = answers.find((answer) => answer.kind === "deny");
  if (refusal) Object.assign(event, { effect: "deny", message: refusal.reason });
  // Calls of one tool in a script cannot be told apart here, so all of them must be approved.
  else if (answers.length > 0 && answers.every(({ kind }) => kind === "allow")) event.effect = "allow";
}
