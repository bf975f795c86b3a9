import { basename } from "node:path";
import type { Profile } from "../claude/mod.ts";
import { withoutSecrets } from "../runtime/secrets.ts";
import type { Agent, Memory, Server, Skill } from "../setup/types.ts";
import { checkHook } from "./hooks.ts";
import { finding, itemOf } from "./item.ts";
import { checkRuleTool } from "./matchers.ts";
import { checkProgram } from "./programs.ts";
import type { Examined, Finding, Item } from "./types.ts";
import { hookTitle } from "./words.ts";

const CLASH = finding(
  "differs",
  "OpenCode's own config has this name too, and that one is used.",
  "Rename one of them to have both.",
);
const NO_LANGUAGE_CLIENT = finding("skipped", "OpenCode 2 runs no language servers.", "Use OpenCode 1 for it.");

function skillDifferences({ model, modelInvocable, handoffs, argumentHint }: Skill, profile: Profile): Finding[] {
  const onlyFirst = (field: string) =>
    finding("differs", `OpenCode 2 does not take "${field}".`, "Put what matters in the description.");
  return [
    !!model && modelInvocable && finding(
      "differs",
      'Its "model" applies when you type it, not when the model loads it.',
      "Type it to get that model.",
    ),
    profile.ignoredCommandFields.includes("handoffs") && handoffs !== undefined && onlyFirst("handoffs"),
    profile.ignoredCommandFields.includes("argument-hint") && !!argumentHint && onlyFirst("argument-hint"),
  ].filter((difference) => !!difference);
}

/** Agents, skills, commands and servers, which have names in OpenCode. */
function namedItems({ runtime, setup, catalogue, profile }: Examined): Item[] {
  const names = (map: Map<string, unknown>) => new Map([...map].reverse().map(([name, item]) => [item, name]));
  const [agents, commands, skills, servers] = [
    catalogue.agents,
    catalogue.commands,
    catalogue.skills,
    catalogue.servers,
  ]
    .map(names);
  const lost = new Set(catalogue.clashes.flatMap(({ item, name }) => name ? [] : [item]));
  const named = (kind: Item["kind"], item: Agent | Skill | Server, as: string | undefined, found: Finding[] = []) =>
    itemOf({ kind, name: item.name, nameInOpenCode: as, file: item.file }, [lost.has(item) && CLASH, ...found]);

  const checkServer = ({ transport }: Server) => {
    if (transport.type !== "stdio") return [];
    // An unset variable has a diagnostic of its own.
    const argv = transport.command.map((word) => word.includes("${") ? undefined : word);
    return checkProgram(runtime, argv, transport.cwd ?? setup.places.project, { ...runtime.env, ...transport.env }) ??
      [];
  };
  return [
    ...setup.agents.map((agent) => named("agent", agent, agents!.get(agent))),
    ...setup.skills.map((skill) => {
      const as = skill.userInvocable && commands!.has(skill) ? `/${commands!.get(skill)}` : skills!.get(skill);
      return named(skill.kind, skill, as, skillDifferences(skill, profile));
    }),
    ...setup.servers.map((server) =>
      named("server", server, servers!.get(server), lost.has(server) ? [] : [checkServer(server)].flat())
    ),
  ];
}

/** Everything that is in force, each with what would go wrong when it is used. */
export function itemsInForce(examined: Examined, memory: Memory | undefined): Item[] {
  const { runtime, setup, profile } = examined;
  const hooks = [...setup.hooks, ...[...setup.agents, ...setup.skills].flatMap(({ hooks }) => hooks)];
  return [
    ...hooks.map((hook) => itemOf({ kind: "hook", name: hookTitle(hook), file: hook.file }, checkHook(hook, examined))),
    ...(["deny", "ask", "allow"] as const).flatMap((list) =>
      setup.permissions[list].map((rule) =>
        itemOf({ kind: "rule", name: `${list} ${withoutSecrets(rule.text)}`, file: rule.file }, [
          checkRuleTool(rule, profile),
        ])
      )
    ),
    ...namedItems(examined),
    ...setup.languageServers.map(({ name, plugin, file, command, env }) =>
      !profile.runsLanguageServers
        ? itemOf({ kind: "lsp", name, file }, [NO_LANGUAGE_CLIENT])
        : itemOf({ kind: "lsp", name, nameInOpenCode: `${plugin?.name}:${name}`, file }, [
          checkProgram(runtime, command, setup.places.project, { ...runtime.env, ...env }),
        ])
    ),
    ...setup.plugins.map(({ id, root }) => itemOf({ kind: "plugin", name: id, file: root })),
    ...[...memory?.always ?? [], ...memory?.conditional ?? [], ...memory?.style ? [memory.style] : []]
      .map(({ file }) => itemOf({ kind: "memory", name: basename(file), file })),
  ];
}
