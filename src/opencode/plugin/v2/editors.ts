import { join, sep } from "node:path";
import { createCatalogue, listedSkills } from "../../../catalogue/catalogue.ts";
import type { Loaded } from "../../../catalogue/catalogue.ts";
import { xdgFolder } from "../../../runtime/folders.ts";
import type { Runtime } from "../../../runtime/ports.ts";
import type { Origin, Server } from "../../../setup/types.ts";
import { agentFields, startingAgent } from "../agents.ts";
import { connectionOf } from "../servers.ts";
import { skillInput } from "../../tools/table.ts";
import { type Context, QUESTION_END } from "./api.ts";

type EditorOf<Domain extends "agent" | "command" | "skill" | "mcp" | "tool"> = Parameters<
  Parameters<Context[Domain]["transform"]>[0]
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
export function addCommands(editor: EditorOf<"command">, runtime: Runtime, { catalogue }: Loaded, ctx: Context): void {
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
export function addAgents(editor: EditorOf<"agent">, runtime: Runtime, loaded: Loaded): void {
  addEach(runtime, loaded.catalogue.agents, (name, agent) => {
    editor.update(name, (entry) => Object.assign(entry, agentFields(agent, loaded), { system: agent.prompt }));
  });
}

/** Lets our dialogs open in an agent that denies whatever it does not list. */
export function allowQuestions(editor: EditorOf<"agent">): void {
  const rule = { action: `*${QUESTION_END}`, resource: "*", effect: "ask" as const };
  for (const { id, permissions } of editor.list()) {
    if (permissions.some(({ action, effect }) => action === "*" && effect === "deny")) {
      editor.update(id, (agent) => agent.permissions.push(rule));
    }
  }
}

/** Changes OpenCode's defaults as Claude's settings ask. The user's own OpenCode config comes later, and wins. */
export function setAgentDefaults(editor: EditorOf<"agent">, runtime: Runtime, loaded: Loaded): void {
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
export function addSkills(editor: EditorOf<"skill">, runtime: Runtime, { setup, catalogue }: Loaded): void {
  const files = new Set([...setup.skills, ...setup.shadowed].map(({ file }) => file));
  for (const { id, path } of editor.list()) if (files.has(path)) editor.remove(id);
  const { described } = listedSkills(catalogue);
  addEach(runtime, catalogue.skills, (name, { aliases, modelInvocable, description, file: path, body: content }) => {
    if (!modelInvocable || aliases.includes(name)) return;
    const skill = {
      id: name,
      name,
      description,
      autoinvoke: described.has(name),
      path,
      content,
    };
    editor.add(skill as Parameters<typeof editor.add>[0]);
  });
}

/** Lets the skill tool take arguments, as Claude's does. */
export function widenSkillTool(editor: EditorOf<"tool">, { catalogue }: Loaded): void {
  if (catalogue.skills.size > 0) editor.update("skill", (tool) => tool.input = skillInput("id"));
}

function serverConfig({ transport, timeout }: Server): object {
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
    ...timeout && { timeout: { execution: timeout } },
    ...oauth.length > 0 && { oauth: Object.fromEntries(oauth) },
  };
}

/** Adds Claude's servers. Gives the names of the user's own, which OpenCode has added before. */
export function addServers(editor: EditorOf<"mcp">, runtime: Runtime, { setup }: Loaded): string[] {
  const own = editor.list().map(([name]) => name);
  addEach(runtime, createCatalogue(setup, { servers: new Set(own) }).servers, (name, server) => {
    editor.set(name, serverConfig(server) as Parameters<typeof editor.set>[1]);
  });
  return own;
}
