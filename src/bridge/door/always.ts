import { relative } from "node:path";
import type { Suggestion } from "../../permissions/mod.ts";
import { localSettingsFile, parseRule, saveAllowRules } from "../../setup/mod.ts";
import { hooksFor } from "../events/fire.ts";
import type { ToolCall } from "../host.ts";
import { grantsOf } from "../session/grants.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";

// "Allow always", as in Claude Code. It only ever adds an allow rule or accepts edits, so a deny, an ask rule or a hook
// still outweighs it.

const ACCEPTED_EDITS = "edits in the project, also by commands such as rm and mv, for this session";

/** The one change after which none of these calls would be asked about. In an untrusted folder, no rule is saved. */
export function suggestionFor(bridge: BridgeState, session: Session, calls: ToolCall[]): Suggestion {
  const each = calls.map((call) => bridge.policy.suggest(call, grantsOf(bridge, session)));
  if (each.every(({ kind }) => kind === "acceptEdits")) return { kind: "acceptEdits" };
  if (bridge.setup.permissions.managedRulesOnly) return { kind: "none" };
  if (!each.every((suggestion) => suggestion.kind === "rules")) return { kind: "none" };
  const saved = [...new Set(each.flatMap(({ saved }) => saved))];
  const forSession = [...new Set(each.flatMap(({ forSession }) => forSession))];
  return bridge.setup.trusted
    ? { kind: "rules", saved, forSession }
    : { kind: "rules", saved: [], forSession: [...saved, ...forSession] };
}

/** What "always" would allow, a line for each part, for the dialog to show. */
export function describeSuggestion({ runtime, setup: { places } }: BridgeState, suggestion: Suggestion): string[] {
  if (suggestion.kind !== "rules") return suggestion.kind === "none" ? [] : [ACCEPTED_EDITS];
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

/** Whether an edit to a settings file is sure to be in force by the next prompt. */
function isReadBack(bridge: BridgeState, session: Session, file: string): boolean {
  return bridge.setup.watched.some((each) => each.file === file && !each.invalid) &&
    hooksFor(bridge, session, "ConfigChange", { name: "local_settings" }).length === 0;
}

/** Carries out the user's "always". It holds at once, and for the session if the file cannot take it. */
export async function allowAlways(bridge: BridgeState, session: Session, suggestion: Suggestion): Promise<void> {
  const { runtime, setup: { places }, host } = bridge;
  const root = rootOf(session);
  const { granted, turn, id } = root;
  if (suggestion.kind === "acceptEdits") granted.mode = "acceptEdits";
  if (suggestion.kind !== "rules") return;
  const rulesOf = (texts: string[]) => texts.flatMap((text) => parseRule(text, places.project, "your answer") ?? []);
  const { saved, forSession } = suggestion;
  granted.allow.push(...rulesOf(forSession));
  if (saved.length === 0) return;
  // After this turn the file alone holds a saved rule, so that deleting it there ends it.
  turn.allow.push(...rulesOf(saved));
  const file = localSettingsFile(runtime, places);
  try {
    await saveAllowRules(runtime, file, saved);
    if (isReadBack(bridge, root, file)) return;
  } catch (error) {
    host.notify(id, `The rule holds for this session only. It was not saved in ${file}: ${(error as Error).message}.`);
  }
  granted.allow.push(...rulesOf(saved));
}
