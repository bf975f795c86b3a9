import { join, sep } from "node:path";
import { createCatalogue, listedSkills } from "../../bridge/catalogue.ts";
import type { Loaded } from "../../bridge/state.ts";
import { xdgFolder } from "../../runtime/folders.ts";
import type { Server } from "../../setup/types.ts";
import { agentFields, startingAgent } from "../agents.ts";
import { type Folder, loadFolder, logLoading } from "../folder.ts";
import { connectionOf, runHeaderHelpers } from "../servers.ts";
import type { Context, Effect } from "./api.ts";

/** A folder's agents, commands, skills and servers in OpenCode 2. */
export interface Registry {
  loaded(): Loaded;
  /**
   * Registers everything again, once the user's own definitions are known. OpenCode applies those after a plugin's
   * `setup`, so only a later registration can give way to them, or correct the skills that OpenCode found by itself.
   */
  settle(): Promise<void>;
  /** Reads the setup again. */
  reload(subfolders?: string[]): Promise<Loaded>;
}

const CLAUDE_SKILLS = `${sep}.claude${sep}skills${sep}`;

function serverConfig({ transport, timeout }: Server): object {
  const oauth = transport.type === "stdio" ? undefined : transport.oauth;
  return {
    ...connectionOf(transport),
    // Claude's prompts and rules take MCP tools for ordinary ones.
    codemode: false,
    ...timeout && { timeout: { execution: timeout } },
    ...oauth &&
      {
        oauth: {
          client_id: oauth.clientId,
          client_secret: oauth.clientSecret,
          scope: oauth.scopes,
          callback_port: oauth.callbackPort,
        },
      },
  };
}

type EditorOf<Domain extends "agent" | "command" | "skill"> = Parameters<
  Parameters<Context[Domain]["transform"]>[0]
>[0];

/** Each command only sends what was typed. The prompt hook expands it, as it must for `opencode run` anyway. */
function addCommands(editor: EditorOf<"command">, ctx: Context, { catalogue }: Loaded): void {
  for (const [name, { description, userInvocable }] of catalogue.commands) {
    if (!userInvocable) continue;
    editor.add({
      name,
      description,
      async execute({ sessionID, prompt, delivery }) {
        await ctx.session.prompt({ ...prompt, sessionID, delivery, text: `/${name} ${prompt.text}`.trim() });
      },
    });
  }
}

function addAgents(editor: EditorOf<"agent">, loaded: Loaded): void {
  for (const [name, agent] of loaded.catalogue.agents) {
    editor.update(name, (entry) => Object.assign(entry, agentFields(agent, loaded), { system: agent.prompt }));
  }
}

function addSkills(editor: EditorOf<"skill">, { setup, catalogue }: Loaded): void {
  const files = new Set([...setup.skills, ...setup.shadowed].map(({ file }) => file));
  for (const { id, path } of editor.list()) if (files.has(path)) editor.remove(id);
  const listed = new Map(listedSkills(catalogue).map(({ name, description }) => [name, description]));
  for (const [name, { aliases, modelInvocable, file: path, body: content }] of catalogue.skills) {
    if (!modelInvocable || aliases.includes(name)) continue;
    const skill = { id: name, name, description: listed.get(name), autoinvoke: listed.has(name), path, content };
    editor.add(skill as Parameters<typeof editor.add>[0]);
  }
}

/**
 * Whoever lists `additionalDirectories` expects other folders to need approval, as they do in OpenCode 1.
 * OpenCode 2 opens them all, so this changes its default. The user's own OpenCode rules come later, and win.
 */
function boundaryRules({ runtime }: Folder, { setup }: Loaded): { action: string; resource: string; effect: Effect }[] {
  if (setup.permissions.additionalDirectories.length === 0) return [];
  const action = "external_directory";
  const savedOutput = join(xdgFolder(runtime, "data", "opencode"), "*").replaceAll(sep, "/");
  return [{ action, resource: "*", effect: "ask" }, { action, resource: savedOutput, effect: "allow" }];
}

/** Reads a folder's setup and registers it. */
export async function createRegistry(ctx: Context, folder: Folder): Promise<Registry> {
  let loaded: Loaded;
  let settled: Promise<void> | undefined;
  const ownServers = new Set<string>();

  async function load(subfolders?: string[]): Promise<void> {
    loaded = loadFolder(folder, subfolders);
    await runHeaderHelpers(folder.runtime, loaded);
  }

  // OpenCode replays every transform on each rebuild, so the first ones also follow a later `loaded`. They must stay:
  // only an agent that exists before the user's config is applied gets the user's permission rules.
  async function register(): Promise<void> {
    await Promise.all([
      ctx.agent.transform((editor) => addAgents(editor, loaded)),
      ctx.command.transform((editor) => addCommands(editor, ctx, loaded)),
      ctx.skill.transform((editor) => addSkills(editor, loaded)),
    ]);
  }

  async function settle(): Promise<void> {
    const [agents, commands, skills] = await Promise.all([ctx.agent.list(), ctx.command.list(), ctx.skill.list()]);
    const { catalogue, setup } = loaded;
    const files = new Set(setup.skills.map(({ file }) => file));
    const isOurAgent = ({ id, system, description }: typeof agents.data[number]) =>
      (system ?? "") === catalogue.agents.get(id)?.prompt && description === catalogue.agents.get(id)?.description;
    const isBuiltIn = (name: string) => name === "init" || name === "review";
    folder.taken = {
      agents: new Set(agents.data.filter((agent) => !isOurAgent(agent)).map(({ id }) => id)),
      commands: new Set(
        commands.data.filter(({ name, description }) =>
          !isBuiltIn(name) && description !== catalogue.commands.get(name)?.description
        )
          .map(({ name }) => name),
      ),
      skills: new Set(
        skills.data.filter(({ path }) => !files.has(path) && !path.includes(CLAUDE_SKILLS)).map(({ id }) => id),
      ),
      servers: ownServers,
    };
    loaded = { setup, catalogue: createCatalogue(setup, folder.taken) };
    logLoading(folder.runtime, loaded);
    await register();
  }

  await load();
  await register();
  await ctx.agent.transform((editor) => {
    const starting = startingAgent(loaded);
    if (starting) editor.default(starting);
    const rules = boundaryRules(folder, loaded);
    for (const { id } of rules.length > 0 ? editor.list() : []) {
      editor.update(id, (agent) => agent.permissions.push(...rules));
    }
  });
  // The user's servers come before a plugin's, so these need no second registration, which would restart them.
  await ctx.mcp.transform((editor) => {
    for (const [name] of editor.list()) ownServers.add(name);
    for (const [name, server] of createCatalogue(loaded.setup, { servers: ownServers }).servers) {
      editor.set(name, serverConfig(server) as Parameters<typeof editor.set>[1]);
    }
  });
  await ctx.tool.transform((editor) => {
    const properties = {
      id: { type: "string", description: "The ID of an available skill" },
      args: { type: "string", description: "Arguments for the skill, if it takes any" },
    };
    if (loaded.catalogue.skills.size > 0) {
      editor.update("skill", (tool) => tool.input = { type: "object", properties, required: ["id"] });
    }
  });

  return {
    loaded: () => loaded,
    settle: () => settled ??= settle(),
    async reload(subfolders) {
      await load(subfolders);
      await Promise.all([ctx.agent, ctx.command, ctx.skill, ctx.mcp, ctx.tool].map((domain) => domain.reload()));
      return loaded;
    },
  };
}
