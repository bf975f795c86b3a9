import { type Host, isSameModel, type Task } from "../../../bridge/mod.ts";
import { fieldsOf, isString } from "../../../setup/mod.ts";
import { idOfTool, OPENCODE_1, tooOld } from "../../profile.ts";
import { outputFoldersOf } from "../../tools/output.ts";
import { checksFor, coversCall, type Effect, type HostRule, rulesOfConfig, strictest } from "../../tools/rules.ts";
import { startBehind } from "../servers.ts";
import { contentOf, textOfContent } from "./api.ts";
import { askInDialog } from "./dialog.ts";
import { v2History } from "./history.ts";
import { notify } from "./notices.ts";
import type { Registry } from "./registry.ts";
import { callIn, type V2 } from "./state.ts";
import { toModelId } from "./turn_model.ts";

/** Asks a bare model, or the session's own if that fails. OpenCode does not say whether the provider has refused it. */
async function generate({ ctx, bridge }: V2, sessionId: string, { prompt, model, signal }: Task): Promise<string> {
  const askOf = async (chosen: Task["model"]) =>
    (await ctx.experimental.generate.text({ prompt, model: chosen && toModelId(chosen) }, { signal })).text;
  const own = bridge.session(sessionId)?.model;
  return await askOf(model).catch((error) =>
    signal.aborted || isSameModel(model, own) ? Promise.reject(error) : askOf(own)
  );
}

async function delegate(v2: V2, parentID: string, task: Task, adopt: (id: string) => void): Promise<string> {
  const { ctx } = v2;
  const { agent, title, prompt, signal, forHook } = task;
  const model = task.model && toModelId(task.model);
  if (!agent) return await generate(v2, parentID, task);

  const { id: sessionID } = await ctx.session.create({ parentID, title, agent, model });
  adopt(sessionID);
  const interrupt = () => void ctx.session.interrupt({ sessionID }).catch(() => {});
  signal.addEventListener("abort", interrupt);
  try {
    await ctx.session.prompt({ sessionID, text: prompt });
    await ctx.session.wait({ sessionID });
    const answer = v2History(v2, await ctx.session.context({ sessionID })).at(-1);
    if (answer?.type !== "text") throw new Error("the subagent gave no answer");
    return answer.text;
  } finally {
    signal.removeEventListener("abort", interrupt);
    if (forHook) await ctx.session.remove({ sessionID });
  }
}

/** Runs `work` for a made-up call, whose permission checks are let through once `hear` has seen their outcome. */
async function asMadeUpCall<T>(v2: V2, hear: (effect: Effect) => void, work: (id: string) => Promise<T>): Promise<T> {
  const id = crypto.randomUUID();
  v2.checks.set(id, { outcome: (effect) => (hear(effect), "allow") });
  try {
    return await work(id);
  } finally {
    v2.checks.delete(id);
  }
}

/** The rules that the user has written for an agent. OpenCode's own list of them does not tell them from its defaults. */
async function writtenRules({ folder: { runtime, loaded }, profile }: V2, agent: string): Promise<HostRule[]> {
  const { allConfigs } = await import("../../install/config.ts");
  return allConfigs(runtime, loaded.setup.places, profile.config).flatMap(({ values }) =>
    [values, fieldsOf(values.agent)[agent], fieldsOf(values.agents)[agent]].map(fieldsOf).flatMap(rulesOfConfig)
  );
}

/** Why guards cannot be relied on here, by the release's number or by what it turns out to lack. */
function unfitness({ ctx, idleHook }: V2): string | undefined {
  const lacks = !ctx.permission.assert || !ctx.experimental?.generate || idleHook === "missing";
  const { version } = ctx.app ?? {};
  return tooOld(String(version)) ?? (lacks ? `OpenCode ${version} lacks a plugin hook that guards need.` : undefined);
}

/** OpenCode 2 as the bridge needs it. */
export function createV2Host(v2: V2, registry: Registry): Host {
  const { ctx, folder, profile } = v2;
  return {
    folder,
    profile,
    outputFolders: outputFoldersOf(folder),
    unfit: () => Promise.resolve(unfitness(v2)),
    async register(loaded) {
      v2.serversReady = undefined;
      await registry.update(loaded);
    },
    async describe(sessionID) {
      const { parentID, agent, title } = await ctx.session.get({ sessionID });
      return { parentId: parentID, agent, title };
    },
    forget: (id) => v2.notes.delete(id),
    history: async (sessionID) => v2History(v2, await ctx.session.context({ sessionID })),
    notify: (id, text) => notify(v2, id, text),
    ask: (id, question, signal) => askInDialog(v2, id, question, signal),
    // Only a real check knows the user's saved approvals. One that a rule denies never reaches our hook.
    policy: (sessionId, reach) =>
      strictest(checksFor(profile, folder.loaded, reach), async ({ permission: action, resources }) => {
        let effect: Effect = "deny";
        const check = (id: string) => ctx.permission.assert({ ...callIn(v2, sessionId, id), action, resources });
        await asMadeUpCall(v2, (heard) => effect = heard, check).catch(() => {});
        return [effect];
      }),
    async hasOwnRule(id, reach) {
      // Written rules go by OpenCode 1's names.
      const checks = checksFor({ ...profile, tools: OPENCODE_1.tools }, folder.loaded, reach);
      return coversCall(await writtenRules(v2, v2.bridge.session(id)?.agent ?? ""), checks, reach);
    },
    models: async () =>
      (await ctx.model.list()).data.filter(({ enabled, status }) => enabled && status !== "deprecated")
        .map(({ providerID: provider, id, cost, variants }) => ({
          provider,
          id,
          free: cost.every(({ input }) => !input),
          variants: variants.map((variant) => variant.id),
        })),
    delegate: (id, task, adopt) => delegate(v2, id, task, adopt),
    startingServers: v2.starting,
    async callTool(sessionId, call, signal) {
      const toolId = idOfTool(profile, call.tool);
      await startBehind(v2.starting, toolId);
      const tool = (await ctx.tool.list()).find(({ id }) => id === toolId);
      if (!tool) throw new Error(`OpenCode has no tool ${toolId}`);
      const result = await asMadeUpCall(v2, () => {}, (id) => {
        const { source, ...caller } = callIn(v2, sessionId, id);
        return tool.execute(call.input, { ...caller, ...source, signal, progress: () => Promise.resolve() } as never);
      });
      const { output } = result;
      return textOfContent(contentOf(result)) || (isString(output) ? output : JSON.stringify(output));
    },
    async wake(sessionID, text) {
      await ctx.session.synthetic({ sessionID, text, description: "Background hook" });
    },
  };
}
