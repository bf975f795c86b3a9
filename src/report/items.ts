import { basename } from "node:path";
import type { Profile } from "../claude/mod.ts";
import { inheritedEnv } from "../hooks/mod.ts";
import { withoutSecrets } from "../runtime/mod.ts";
import type { Agent, LanguageServer, Rule, Server, Skill, StatusLine } from "../setup/mod.ts";
import { doubt, dueTo, lack, statusOf } from "./diagnostic.ts";
import { everyHook } from "./guards.ts";
import { checkHook } from "./hooks.ts";
import { hookTitle } from "./labels.ts";
import { checkProgram } from "./programs.ts";
import { checkShellLine } from "./shell.ts";
import { checkAgentTools, checkDisallowedTools, checkRuleTool, isAbsent } from "./tool_names.ts";
import { type Examined, type Explanation, type Item, type Status, STATUSES } from "./types.ts";

/** Explanations as checks give them, with gaps where they found nothing. */
type Found = (Explanation | undefined | false)[];

const CLASH = dueTo(
  "machine",
  doubt("OpenCode's own config has this name too, and that one is used.", "Rename that one to have both."),
);
const MODEL_WHEN_TYPED = dueTo(
  "host",
  doubt('Its "model" applies when you type it, not when the model loads it.', "Type it to get that model."),
);

/** Sorts the worst first. */
export const byStatus = (a: Status, b: Status): number => STATUSES.indexOf(a) - STATUSES.indexOf(b);

/** An item that has the status of its worst diagnostic. */
export function itemOf(item: Omit<Item, "status" | "diagnostics">, found: Found = []): Item {
  const diagnostics = found.filter((each) => !!each).sort((a, b) => byStatus(statusOf(a), statusOf(b)));
  return { ...item, status: diagnostics[0] ? statusOf(diagnostics[0]) : "works", diagnostics };
}

/** Whether an item is configured, and yet will not work. */
export const isFaulty = ({ diagnostics }: Item): boolean => diagnostics.some(({ severity }) => severity === "error");

function ruleItem(list: string, rule: Rule, profile: Profile): Item {
  const item = { kind: "rule", name: `${list} ${withoutSecrets(rule.text)}`, file: rule.file } as const;
  if (isAbsent(rule.tool, profile)) {
    const cause = `${profile.name} has no such tool, so there is nothing to decide.`;
    return { ...itemOf(item, [{ severity: "info", cause, remedy: "Keep it for Claude Code." }]), status: "off" };
  }
  const found = checkRuleTool(rule, profile);
  // An allow rule that matches nothing costs only a question.
  return itemOf(item, [found && (list === "allow" ? { ...found, severity: "warning" } : found)]);
}

function checkSkill(skill: Skill, profile: Profile): Found {
  const fields = { handoffs: skill.handoffs !== undefined, "argument-hint": skill.argumentHint && skill.userInvocable };
  const ignored = Object.entries(fields).filter(([field, isSet]) =>
    isSet && profile.ignoredCommandFields.includes(field)
  );
  return [
    !!skill.model && skill.modelInvocable && MODEL_WHEN_TYPED,
    ...ignored.map(([field]) =>
      dueTo("host", doubt(`${profile.name} does not take "${field}".`, "It runs without it."))
    ),
    ...skill.disallowedTools.map((rule) => checkRuleTool(rule, profile)),
  ];
}

function checkServer({ transport }: Server, { runtime, setup }: Examined): Explanation | undefined {
  if (transport.type !== "stdio") return undefined;
  // An unset variable has a diagnostic of its own.
  const argv = transport.command.map((word) => word.includes("${") ? undefined : word);
  return checkProgram(runtime, argv, transport.cwd ?? setup.places.project, { ...runtime.env, ...transport.env });
}

/** Agents, skills, commands and servers, which have names in OpenCode. */
function namedItems(examined: Examined): Item[] {
  const { setup, catalogue, profile } = examined;
  const firstNames = (map: Map<string, unknown>) => new Map([...map].reverse().map(([name, item]) => [item, name]));
  const [agents, commands] = [firstNames(catalogue.agents), firstNames(catalogue.commands)];
  const [skills, servers] = [firstNames(catalogue.skills), firstNames(catalogue.servers)];
  const lost = new Set(catalogue.clashes.flatMap(({ item, name }) => name ? [] : [item]));
  const named = (kind: Item["kind"], item: Agent | Skill | Server, as: string | undefined, found: Found) =>
    itemOf({ kind, name: item.name, nameInOpenCode: as, file: item.file }, [lost.has(item) && CLASH, ...found]);

  return [
    ...setup.agents.map((agent) =>
      named("agent", agent, agents.get(agent), [
        ...checkAgentTools(agent, profile, setup.servers),
        ...checkDisallowedTools(agent, profile),
      ])
    ),
    ...setup.skills.map((skill) => {
      const as = skill.userInvocable && commands.has(skill) ? `/${commands.get(skill)}` : skills.get(skill);
      return named(skill.kind, skill, as, checkSkill(skill, profile));
    }),
    ...setup.servers.map((server) =>
      named("server", server, servers.get(server), [!lost.has(server) && checkServer(server, examined)])
    ),
  ];
}

function languageServerItem({ name, plugin, file, command, env }: LanguageServer, examined: Examined): Item {
  const { runtime, setup, profile } = examined;
  if (!profile.runsLanguageServers) {
    return itemOf({ kind: "lsp", name, file }, [lack(`${profile.name} runs no language servers.`)]);
  }
  return itemOf({ kind: "lsp", name, nameInOpenCode: `${plugin?.name}:${name}`, file }, [
    checkProgram(runtime, command, setup.places.project, { ...runtime.env, ...env }),
  ]);
}

function statusLineItem({ file, command }: StatusLine, examined: Examined): Item {
  const env = { ...inheritedEnv(examined), CLAUDE_CODE_SESSION_ID: "id", COLUMNS: "80", LINES: "24" };
  const found = checkShellLine(examined.runtime, command, examined.setup.places.project, env);
  return itemOf({ kind: "settings", name: "statusLine", file }, found);
}

/** Everything that is in force, each with what would go wrong when it is used. */
export function itemsInForce(examined: Examined): Item[] {
  const { setup, profile, memory } = examined;
  return [
    ...everyHook(setup).map((hook) =>
      itemOf({ kind: "hook", name: hookTitle(hook), file: hook.file }, checkHook(hook, examined))
    ),
    ...(["deny", "ask", "allow"] as const).flatMap((list) =>
      setup.permissions[list].map((rule) => ruleItem(list, rule, profile))
    ),
    ...namedItems(examined),
    ...setup.languageServers.map((server) => languageServerItem(server, examined)),
    ...setup.settings.statusLine ? [statusLineItem(setup.settings.statusLine, examined)] : [],
    ...setup.plugins.map(({ id, root }) => itemOf({ kind: "plugin", name: id, file: root })),
    ...[...memory?.always ?? [], ...memory?.conditional ?? [], ...memory?.style ? [memory.style] : []]
      .map(({ file }) => itemOf({ kind: "memory", name: basename(file), file })),
  ];
}
