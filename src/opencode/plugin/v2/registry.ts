import { createCatalogue, type Folder, type Loaded, type Taken } from "../../../catalogue/mod.ts";
import { logProblems } from "../../../report/start.ts";
import { isClaudeSkill } from "../../taken.ts";
import { runHeaderHelpers } from "../servers.ts";
import type { V2Context } from "./api.ts";
import * as editors from "./editors.ts";

/** A folder's agents, commands, skills and servers in OpenCode 2. */
export interface Registry {
  /**
   * Registers everything again, once the user's own definitions are known. OpenCode applies those after a plugin's
   * `setup`, so only a later registration can give way to them, or correct the skills that OpenCode found by itself.
   */
  complete(): Promise<void>;
  /** Replaces what is registered by a setup that has been read again. */
  update(loaded: Loaded): Promise<void>;
}

/** The names of what OpenCode has that we did not give it. */
async function namesInUse(ctx: V2Context, { runtime, loaded: { catalogue, setup } }: Folder): Promise<Taken> {
  const [agents, commands, skills] = await Promise.all([ctx.agent.list(), ctx.command.list(), ctx.skill.list()]);
  const files = new Set(setup.skills.map(({ file }) => file));
  const isOurAgent = ({ id, system, description }: typeof agents.data[number]) =>
    (system ?? "") === catalogue.agents.get(id)?.prompt && description === catalogue.agents.get(id)?.description;
  const isUsersCommand = ({ name, description }: typeof commands.data[number]) =>
    name !== "init" && name !== "review" && description !== catalogue.commands.get(name)?.description;
  const isUsersSkill = ({ path }: typeof skills.data[number]) =>
    !files.has(path) && !isClaudeSkill(runtime, setup.places, { path, real: runtime.fs.realPath(path) ?? path });
  return {
    agents: new Set(agents.data.filter((agent) => !isOurAgent(agent)).map(({ id }) => id)),
    commands: new Set(commands.data.filter(isUsersCommand).map(({ name }) => name)),
    skills: new Set(skills.data.filter(isUsersSkill).map(({ id }) => id)),
  };
}

/** Registers a folder's setup. */
export async function createRegistry(ctx: V2Context, folder: Folder): Promise<Registry> {
  const { runtime } = folder;
  const ownServers = new Set<string>();
  let completed: Promise<void> | undefined;

  // OpenCode replays every transform on each rebuild, so the first ones also follow a later setup. They must stay:
  // only an agent that exists before the user's config is applied gets the user's permission rules.
  const registerItems = () =>
    Promise.all([
      ctx.agent.transform((editor) => editors.addAgents(editor, folder)),
      ctx.command.transform((editor) => editors.addCommands(editor, folder, ctx)),
      ctx.skill.transform((editor) => editors.addSkills(editor, folder)),
    ]);

  async function complete(): Promise<void> {
    folder.taken = { ...await namesInUse(ctx, folder), servers: ownServers };
    const { setup } = folder.loaded;
    folder.loaded = { setup, catalogue: createCatalogue(setup, folder.taken) };
    logProblems(runtime, folder.loaded);
    await Promise.all([registerItems(), ctx.agent.transform((editor) => editors.addLastRules(editor, folder))]);
  }

  await runHeaderHelpers(runtime, folder.loaded);
  await registerItems();
  await ctx.agent.transform((editor) => editors.setAgentDefaults(editor, folder));
  await ctx.mcp.transform((editor) => editors.addServers(editor, folder).forEach((name) => ownServers.add(name)));
  await ctx.tool.transform((editor) => editors.widenSkillTool(editor, folder));

  return {
    complete: () => completed ??= complete(),
    async update(loaded) {
      await runHeaderHelpers(runtime, loaded);
      folder.loaded = loaded;
      await Promise.all([ctx.agent, ctx.command, ctx.skill, ctx.mcp, ctx.tool].map((domain) => domain.reload()));
    },
  };
}
