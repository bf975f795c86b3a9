import { relative } from "node:path";
import type { Suggestion } from "../../permissions/mod.ts";
import { localSettingsFile, parseRule, saveAllowRules } from "../../setup/mod.ts";
import type { ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";

// "Allow always", as in Claude Code. It only ever adds an allow rule or accepts edits, so a deny, an ask rule or a hook
// still outweighs it.

/** The one change after which none of these calls would be asked about. In an untrusted folder, no rule is saved. */
export function suggestionFor(bridge: BridgeState, session: Session, calls: ToolCall[]): Suggestion {
  const each = calls.map((call) => bridge.policy.suggest(call, grantsOf(bridge, session)));
  if (each.every(({ kind }) => kind === "acceptEdits")) return { kind: "acceptEdits" };
  if (!each.every((suggestion) => suggestion.kind === "rules")) return { kind: "none" };
  const saved = [...new Set(each.flatMap(({ saved }) => saved))];
  const forSession = [...new Set(each.flatMap(({ forSession }) => forSession))];
  return bridge.setup.trusted
    ? { kind: "rules", saved, forSession }
    : { kind: "rules", saved: [], forSession: [...saved, ...forSession] };
}

/** What "always" would allow, a line for each part, for the dialog to show. */
export function describeSuggestion({ runtime, setup: { places } }: BridgeState, suggestion: Suggestion): string[] {
  if (suggestion.kind !== "rules") return suggestion.kind === "none" ? [] : ["edits in the project, for this session"];
  const file = relative(places.project, localSettingsFile(runtime, places));
  return [
    ...suggestion.saved.map((rule) => `${rule}, saved in ${file}`),
    ...suggestion.forSession.map((rule) => `${rule}, for this session`),
  ];
}

/** The same as the `permission_suggestions` of a PermissionRequest hook's payload. */
export function suggestionsForHooks(suggestion: Suggestion): object[] {
  if (suggestion.kind === "none") return [];
  if (suggestion.kind === "acceptEdits") return [{ type: "setMode", mode: "acceptEdits", destination: "session" }];
  const lists = { localSettings: suggestion.saved, session: suggestion.forSession };
  return Object.entries(lists).filter(([, texts]) => texts.length > 0).map(([destination, texts]) => {
    const rules = texts.flatMap((text) => parseRule(text, "", "") ?? [])
      .map(({ tool, specifier }) => ({ toolName: tool, ruleContent: specifier }));
    return { type: "addRules", rules, behavior: "allow", destination };
  });
}

/** Carries out the user's "always". It holds for the session at once, whatever becomes of the file. */
export async function allowAlways(bridge: BridgeState, session: Session, suggestion: Suggestion): Promise<void> {
  const { runtime, setup: { places }, host } = bridge;
  const { granted, id } = rootOf(session);
  if (suggestion.kind === "acceptEdits") granted.mode = "acceptEdits";
  if (suggestion.kind !== "rules") return;
  const { saved, forSession } = suggestion;
  granted.allow.push(
    ...[...saved, ...forSession].flatMap((text) => parseRule(text, places.project, "your answer") ?? []),
  );
  if (saved.length === 0) return;
  const file = localSettingsFile(runtime, places);
  await saveAllowRules(runtime, file, saved).catch((error: Error) =>
    host.notify(id, `The rule holds for this session only. It was not saved in ${file}: ${error.message}.`)
  );
}
