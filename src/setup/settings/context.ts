import type { ClaudeState } from "../claude_state.ts";
import { report } from "../files.ts";
import type { Loading } from "../progress.ts";
import type { Settings } from "../types.ts";
import { fieldsOf, flagOf, textOf } from "../values.ts";
import { type SettingsFile, winning } from "./scopes.ts";

const USUAL = { listingShare: 0.01, descriptionLength: 1536, toolPercent: 10 };

/** Reads `ENABLE_TOOL_SEARCH`. As in Claude Code, a value that says nothing leaves the search on. */
function toolSearchOf(written = ""): Settings["toolSearch"] {
  const auto = /^auto(?::(\d+))?$/i.exec(written.trim());
  if (!auto) {
    const isOn = flagOf(written.trim());
    return { when: isOn === undefined ? "many" : isOn ? "always" : "never" };
  }
  const percent = Number(auto[1] ?? USUAL.toolPercent);
  return percent >= 100 ? { when: "never" } : { when: "heavy", share: percent / 100 };
}

/** The settings that say how much of a model's context the lists of tools and skills may take. */
export function contextSettings(
  loading: Loading,
  files: SettingsFile[],
  env: Record<string, string>,
  { skillUsage }: ClaudeState,
): Pick<Settings, "toolSearch" | "skillListing"> {
  const variable = (name: string) => env[name] ?? loading.runtime.env[name];
  function amount(name: string, most = Infinity): number | undefined {
    const written = winning(files, name);
    if (written === undefined) return undefined;
    const value = Number(textOf(written));
    if (value > 0 && value <= most) return value;
    const { file } = files.findLast(({ values }) => values[name] === written)!;
    const cause = `It must be a number above 0${most < Infinity ? ` and at most ${most}` : ""}, so it is ignored.`;
    report(loading, "warning", { kind: "settings", name, file }, cause, "Correct it.");
  }
  const characters = Number(variable("SLASH_COMMAND_TOOL_CHAR_BUDGET"));
  const usage = Object.entries(fieldsOf(skillUsage));
  return {
    toolSearch: toolSearchOf(variable("ENABLE_TOOL_SEARCH")),
    skillListing: {
      characters: characters > 0 ? characters : undefined,
      share: amount("skillListingBudgetFraction", 1) ?? USUAL.listingShare,
      descriptionLength: amount("skillListingMaxDescChars") ?? USUAL.descriptionLength,
      uses: new Map(usage.map(([name, record]) => [name, Number(fieldsOf(record).usageCount) || 0])),
    },
  };
}
