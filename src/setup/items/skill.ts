import { dirname } from "node:path";
import { effortOf, SKILL_FIELDS } from "../../claude/mod.ts";
import { type ProblemSite, report } from "../files.ts";
import type { Document } from "../front_matter.ts";
import { reportIgnored } from "../ignored_keys.ts";
import { type Loading, originOf, type Supplier } from "../progress.ts";
import { activeHooks, parseHooks } from "../settings/hooks.ts";
import { parseRules } from "../settings/permissions.ts";
import type { Rule, Skill } from "../types.ts";
import { fieldsOf, flagOf, isScalar, stringsOf, textOf, wordsOf } from "../values.ts";
import { fillVariables, pathVariables, pluginVariables } from "../variables.ts";
import { describePowers, hold } from "../waiting.ts";
import { type Collection, fullName, isSafeName, modelOf } from "./collection.ts";

/** A value that was meant as text, such as `[file]`, which YAML reads as a list. */
function proseOf(value: unknown): string | undefined {
  if (typeof value !== "object") return textOf(value);
  const flat = (item: unknown) =>
    textOf(item) ?? Object.entries(fieldsOf(item)).map((pair) => pair.filter(isScalar).join(": ")).join(", ");
  return Array.isArray(value) ? `[${value.map(flat).join(", ")}]` : flat(value) || undefined;
}

function firstLine(body: string): string {
  return body.slice(0, 200).split("\n")[0]!.replace(/^#+\s*/, "").slice(0, 100);
}

/** The rules of `allowed-tools` or `disallowed-tools`. Paths are filled in after the split, as they may hold spaces. */
function rulesOf(loading: Loading, skill: Skill, written: unknown, guards: boolean): Rule[] {
  if (!written) return [];
  const { project } = loading.places;
  const fill = (text: string) =>
    text.includes("${")
      ? fillVariables(text, { ...pluginVariables(skill.plugin), ...pathVariables(skill, project) })
      : text;
  return parseRules(loading, wordsOf(written).map(fill), project, skill.file, guards);
}

/**
 * Adds a skill or a command to the collection.
 *
 * @param parts The parts of its name, without its plugin's.
 */
export function addSkill(
  { loading, skills, servers, untrusted }: Collection,
  supplier: Supplier,
  { kind, file, parts }: Pick<Skill, "kind" | "file"> & { parts: string[] },
  { fields, body, fault }: Document,
): void {
  const { scope, plugin, namespace, trusted } = supplier;
  const name = fullName(supplier, parts);
  const subject: ProblemSite = { kind, name, file, line: fault?.line };
  if (!parts.at(-1) || !isSafeName(name)) {
    return report(loading, "error", subject, "Its name is not a plain name, so it is skipped.", "Rename it.");
  }
  if (fault) report(loading, "warning", subject, fault.cause, "Correct it: Claude Code ignores all of it.");

  const declaredName = kind === "skill" ? textOf(fields.name) : undefined;
  const declared = declaredName && isSafeName(declaredName) ? [declaredName] : [];
  const described = [proseOf(fields.description), textOf(fields.when_to_use)];
  const globs = kind === "skill" && fields.paths ? stringsOf(fields.paths) : undefined;
  const paths = globs?.some((glob) => glob !== "**") ? globs : undefined;

  const skill: Skill = {
    scope,
    file,
    plugin,
    kind,
    name,
    aliases: scope !== "plugin"
      ? declared
      : [...declared.map((own) => own.includes(":") ? own : fullName(supplier, [own])), parts.join(":"), ...declared],
    declaredName,
    description: (described[0] ?? (firstLine(body) || name)) + (described[1] ? ` - ${described[1]}` : ""),
    body,
    argumentHint: proseOf(fields["argument-hint"]),
    argumentNames: wordsOf(fields.arguments),
    userInvocable: flagOf(fields["user-invocable"]) ?? true,
    modelInvocable: !flagOf(fields["disable-model-invocation"]),
    unlisted: !!paths || scope === "plugin" && kind === "command" && !described.some(Boolean) || undefined,
    paths,
    allowedTools: [],
    disallowedTools: [],
    model: modelOf(fields.model),
    effort: effortOf(fields.effort),
    fork: fields.context === "fork" || !!flagOf(fields.subtask),
    agent: textOf(fields.agent),
    handoffs: fields.handoffs,
    shell: fields.shell === "bash" || fields.shell === "powershell" ? fields.shell : undefined,
    hooks: [],
    trusted,
    namespace,
  };
  skills.push(skill);
  skill.allowedTools = rulesOf(loading, skill, fields["allowed-tools"], false);
  skill.disallowedTools = rulesOf(loading, skill, fields["disallowed-tools"] ?? fields.disallowedTools, true);
  reportIgnored(loading, subject, fields, SKILL_FIELDS, { severity: "info" });
  if (fields.hooks) {
    const { hooks } = parseHooks(loading, fields.hooks, originOf(supplier, file), dirname(file));
    skill.hooks = activeHooks(loading, hooks, trusted);
  }
  if (fields.mcp) servers.push({ supplier, file, entries: fields.mcp, owner: skill });
  if (!trusted) {
    untrusted.add(skill);
    for (const effect of describePowers(loading, skill)) hold(loading, { kind, name, file, effect });
    skill.allowedTools = [];
  }
}
