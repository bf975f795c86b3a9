import { sep } from "node:path";
import { createCatalogue } from "../../../catalogue/catalogue.ts";
import type { Loaded } from "../../../catalogue/catalogue.ts";
import { type Folder, loadFolder, logLoading } from "../folder.ts";
import { runHeaderHelpers } from "../servers.ts";
import type { Context } from "./api.ts";
import {
  addAgents,
  addCommands,
  addServers,
  addSkills,
  allowQuestions,
  setAgentDefaults,
  widenSkillTool,
} from "./editors.ts";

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

/** Reads a folder's setup and registers it. */
export async function createRegistry(ctx: Context, folder: Folder): Promise<Registry> {
  const { runtime } = folder;
  let loaded: Loaded;
  let settled: Promise<void> | undefined;
  const ownServers = new Set<string>();

  async function load(subfolders?: string[]): Promise<void> {
    loaded = loadFolder(folder, subfolders);
    await runHeaderHelpers(runtime, loaded);
  }

  // OpenCode replays every transform on each rebuild, so the first ones also follow a later `loaded`. They must stay:
  // only an agent that exists before the user's config is applied gets the user's permission rules.
  async function register(): Promise<void> {
    await Promise.all([
      ctx.agent.transform((editor) => addAgents(editor, runtime, loaded)),
      ctx.command.transform((editor) => addCommands(editor, runtime, loaded, ctx)),
      ctx.skill.transform((editor) => addSkills(editor, runtime, loaded)),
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
    logLoading(runtime, loaded);
    await Promise.all([register(), ctx.agent.transform(allowQuestions)]);
  }

  await load();
  await register();
  await ctx.agent.transform((editor) => setAgentDefaults(editor, runtime, loaded));
  await ctx.mcp.transform((editor) => addServers(editor, runtime, loaded).forEach((name) => ownServers.add(name)));
  await ctx.tool.transform((editor) => widenSkillTool(editor, loaded));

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
