import { dirname, join, relative, resolve, sep } from "node:path";
import type { Reach } from "../../bridge/mod.ts";
import { hostAgentName, type Loaded } from "../../catalogue/mod.ts";
import { TOOLS } from "../../claude/mod.ts";
import { fieldsOf, isInside, isString, listOf } from "../../setup/start.ts";
import { matchesWildcard } from "../../text/start.ts";
import { idOfTool, OPENCODE_1, OPENCODE_2, type OpenCodeProfile } from "../profile.ts";

/** What one of OpenCode's permission rules says. */
export type Effect = "allow" | "ask" | "deny";

/** One of OpenCode's permission rules, by OpenCode 1's names for its parts. */
export interface HostRule {
  permission: string;
  pattern: string;
  action: Effect;
}

/** A permission, and the resources that OpenCode checks it for. */
export interface HostCheck {
  permission: string;
  resources: string[];
  /** Set when only a deny counts, because the bridge answers the prompt for it. */
  onlyDeny?: boolean;
}

/** The permission for leaving the project. */
export const OUTSIDE = "external_directory";

/** The rules of a `permission` block, in order. */
export function rulesOf(block: unknown): HostRule[] {
  const spread = (value: unknown) => Object.entries(isString(value) ? { "*": value } : fieldsOf(value));
  return spread(block).flatMap(([permission, value]) =>
    spread(value).map(([pattern, action]) => ({ permission, pattern, action: action as Effect }))
  );
}

/** The rules of a config file in either version's syntax, by OpenCode 1's names. */
export function rulesOfConfig({ permission, permissions }: Record<string, unknown>): HostRule[] {
  const newer = listOf(permissions).map(fieldsOf).map(({ action, resource = "*", effect }) => {
    const tool = OPENCODE_2.tools.find(({ id }) => id === action);
    const name = tool ? idOfTool(OPENCODE_1, tool.name) : String(action);
    return { permission: name, pattern: String(resource), action: effect as Effect };
  });
  return [...rulesOf(permission), ...newer];
}

/** Where OpenCode asks although its config says nothing. */
export function defaultRules({ asksOutsideProject }: OpenCodeProfile): HostRule[] {
  const read = { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" };
  return rulesOf({ read, ...asksOutsideProject && { [OUTSIDE]: "ask" } });
}

/** The rule that decides: the last match. A final ` *` is optional. */
export function decidingRule(rules: readonly HostRule[], name: string, resource = "*"): HostRule | undefined {
  const fits = (pattern: string, text: string) => matchesWildcard(pattern, text, { questionMark: true });
  return rules.findLast(({ permission, pattern }) =>
    fits(permission, name) && (fits(pattern, resource) || fits(pattern.replace(/ \*$/, ""), resource))
  );
}

/** What a list of rules makes of a permission. */
export const effectOf = (rules: readonly HostRule[], name: string, resource?: string): Effect =>
  decidingRule(rules, name, resource)?.action ?? "allow";

/** Makes the test of whether a list of rules lets a skill be loaded. */
export function skillPermission(rules: readonly HostRule[]): (skill: string) => boolean {
  const onSkills = rules.filter(({ permission }) => matchesWildcard(permission, "skill", { questionMark: true }));
  return (skill) => effectOf(onSkills, "skill", skill) !== "deny";
}

function ownCheck(profile: OpenCodeProfile, { setup, catalogue }: Loaded, { call, commands }: Reach): HostCheck {
  const { root, project } = setup.places;
  const permission = profile.tools.find(({ name }) => name === call.tool)?.action ?? idOfTool(profile, call.tool);
  const { subject } = TOOLS.get(call.tool) ?? {};
  const resource = subject ? String(call.input[subject]) : "*";
  if (subject === "file_path") {
    const fromStart = isInside(root, resource) ? relative(project, resource) : resource;
    return { permission, resources: [profile.rulePathsFrom === "repository" ? relative(root, resource) : fromStart] };
  }
  if (call.tool === "Agent") return { permission, resources: [hostAgentName(catalogue, resource)] };
  return { permission, resources: commands.length > 0 ? commands : [resource] };
}

/** The checks that OpenCode would make for a call. */
export function checksFor(profile: OpenCodeProfile, loaded: Loaded, reach: Reach): HostCheck[] {
  return [
    ownCheck(profile, loaded, reach),
    ...reach.outside.map(({ path, isWorking }) => ({
      permission: OUTSIDE,
      resources: [join(dirname(resolve(path)), "*").replaceAll(sep, "/")],
      onlyDeny: isWorking,
    })),
  ];
}

/** The strictest outcome of a call's checks. */
export async function strictest(
  checks: HostCheck[],
  effectsOf: (check: HostCheck) => Effect[] | Promise<Effect[]>,
): Promise<Effect> {
  let outcome: Effect = "allow";
  for (const check of checks) {
    const effects = await effectsOf(check);
    if (effects.includes("deny")) return "deny";
    if (effects.includes("ask") && !check.onlyDeny) outcome = "ask";
  }
  return outcome;
}

/** The same, under rules that are known in full. */
export function strictestUnder(rules: readonly HostRule[], checks: HostCheck[]): Promise<Effect> {
  return strictest(checks, ({ permission, resources }) => resources.map((each) => effectOf(rules, permission, each)));
}

/** Whether some rules have a word to say on all that a call does. For a read, a rule on its outside folder is enough. */
export function coversCall(rules: readonly HostRule[], [own, ...outside]: HostCheck[], { call }: Reach): boolean {
  const isCovered = ({ permission, resources }: HostCheck) =>
    resources.every((resource) => decidingRule(rules, permission, resource));
  const onlyReads = TOOLS.get(call.tool)?.file?.access === "Read";
  return isCovered(own!) || (onlyReads && outside.length > 0 && outside.every(isCovered));
}

/** The folders that one of OpenCode's permission checks is about, when it is about leaving the project. */
export function foldersAskedFor(permission: string, resources: readonly string[]): string[] | undefined {
  return permission === OUTSIDE ? resources.map((folder) => folder.replace(/[\\/]\*$/, "")) : undefined;
}
