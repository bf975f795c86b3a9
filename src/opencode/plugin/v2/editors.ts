import { join, sep } from "node:path";
import { createCatalogue, type Folder, hostAgentName } from "../../../catalogue/mod.ts";
import { type Runtime, xdgFolder } from "../../../runtime/mod.ts";
import type { Origin, Server } from "../../../setup/mod.ts";
import { OPENCODE_2, skillInput } from "../../profile.ts";
import { agentFields, startingAgent } from "../agents.ts";
import { connectionOf, type TimeLimits, timeLimitsOf } from "../servers.ts";
import { QUESTION_END, type V2Context } from "./api.ts";

type EditorOf<Domain extends "agent" | "command" | "skill" | "mcp" | "tool"> = Parameters<
  Parameters<V2Context[Domain]["transform"]>[0]
>[0];

/** One value that OpenCode rejects would make it switch the whole plugin off, guards and all. */
function addEach<Item extends Origin>(
  { log }: Runtime,
  items: Map<string, Item>,
  add: (name: string, item: Item) => void,
): void {
  for (const [name, item] of items) {
    try {
      add(name, item);
    } catch {
      log("error", `OpenCode did not accept "${name}" from ${item.file}.`);
    }
  }
}

/** Each command only sends what was typed. The prompt hook expands it, as it must for `opencode run` anyway. */
export function addCommands(
  editor: EditorOf<"command">,
  { runtime, loaded: { catalogue } }: Folder,
  ctx: V2Context,
): void {
  addEach(runtime, catalogue.commands, (name, { description, userInvocable }) => {
    if (!userInvocable) return;
    editor.add({
      name,
      description,
      async execute({ sessionID, prompt, delivery }) {
        await ctx.session.prompt({ ...prompt, sessionID, delivery, text: `/${name} ${prompt.text}`.trim() });
      },
    });
  });
}

/** Adds Claude's agents. Their tool lists are applied to each request instead. */
export function addAgents(editor: EditorOf<"agent">, { runtime, loaded }: Folder): void {
  addEach(runtime, loaded.catalogue.agents, (name, agent) => {
    editor.update(name, (entry) => Object.assign(entry, agentFields(agent, loaded), { system: agent.prompt }));
  });
}

/** The rules that must follow the user's own, because the last match wins. */
export function addLastRules(editor: EditorOf<"agent">, { loaded: { catalogue } }: Folder): void {
  // The agents that an agent may not call are kept off its list.
  for (const [name, { callableAgents }] of catalogue.agents) {
    const callable = callableAgents?.map((each) => hostAgentName(catalogue, each));
    const others = callable ? editor.list().filter(({ id }) => !callable.includes(id)) : [];
    const denies = others.map(({ id: resource }) => ({ action: "subagent", resource, effect: "deny" as const }));
    if (callable) editor.update(name, (agent) => agent.permissions.push(...denies));
  }
  // Our dialogs must also open in an agent that denies whatever it does not list.
  const rule = { action: `*${QUESTION_END}`, resource: "*", effect: "ask" as const };
  for (const { id, permissions } of editor.list()) {
    if (permissions.some(({ action, effect }) => action === "*" && effect === "deny")) {
      editor.update(id, (agent) => agent.permissions.push(rule));
    }
  }
}

/** Changes OpenCode's defaults as Claude's settings ask. The user's own OpenCode config comes later, and wins. */
export function setAgentDefaults(editor: EditorOf<"agent">, { runtime, loaded }: Folder): void {
  const starting = startingAgent(loaded);
  if (starting) editor.default(starting);

  // Whoever lists `additionalDirectories` expects other folders to need approval, but OpenCode 2 opens them all.
  if (loaded.setup.permissions.additionalDirectories.length === 0) return;
  const action = "external_directory";
  const savedOutput = join(xdgFolder(runtime, "data", "opencode"), "*").replaceAll(sep, "/");
  for (const { id } of editor.list()) {
    editor.update(id, ({ permissions }) => {
      permissions.push({ action, resource: "*", effect: "ask" }, { action, resource: savedOutput, effect: "allow" });
    });
  }
}

/** Adds Claude's skills and commands, in place of OpenCode's own reading of them. */
export function addSkills(editor: EditorOf<"skill">, { runtime, loaded: { setup, catalogue } }: Folder): void {
  const files = new Set([...setup.skills, ...setup.shadowed].map(({ file }) => file));
  for (const { id, path } of editor.list()) if (files.has(path)) editor.remove(id);
  addEach(runtime, catalogue.skills, (name, { aliases, modelInvocable, description, file: path, body: content }) => {
    if (!modelInvocable || aliases.includes(name)) return;
    // The bridge lists them for the model, within a budget that depends on that model.
    const skill = { id: name, name, description, autoinvoke: false, path, content };
    editor.add(skill as Parameters<typeof editor.add>[0]);
  });
}

/** Lets the skill tool take arguments, as Claude's does. */
export function widenSkillTool(editor: EditorOf<"tool">, { loaded: { catalogue } }: Folder): void {
  if (catalogue.skills.size > 0) editor.update("skill", (tool) => tool.input = skillInput(OPENCODE_2));
}

function serverConfig({ transport }: Server, { startup, call }: TimeLimits): object {
  const { clientId, clientSecret, scopes, callbackPort } = transport.type !== "stdio" && transport.oauth || {};
  const oauth = Object.entries({
    client_id: clientId,
    client_secret: clientSecret,
    scope: scopes,
    callback_port: callbackPort,
  })
    .filter(([, value]) => value !== undefined);
  return {
    ...connectionOf(transport),
    // Claude's prompts and rules take MCP tools for ordinary ones.
    codemode: false,
    timeout: { startup, catalog: startup, execution: call },
    ...oauth.length > 0 && { oauth: Object.fromEntries(oauth) },
  };
}

/** Adds Claude's servers. Gives the names of the user's own, which OpenCode has added before. */
export function addServers(editor: EditorOf<"mcp">, { runtime, loaded: { setup } }: Folder): string[] {
  const own = editor.list().map(([name]) => name);
  addEach(runtime, createCatalogue(setup, { servers: new Set(own) }).servers, (name, server) => {
    editor.set(name, serverConfig(server, timeLimitsOf(runtime, setup, server)) as Parameters<typeof editor.set>[1]);
  });
  return own;
}
