import { loadMemory } from "../../../setup/mod.ts";
import { OPENCODE_2 } from "../../profile.ts";
import { grantsOf } from "../../../bridge/guards/grants.ts";
import type { Host, Task } from "../../../bridge/host.ts";
import { addSession, dropSession } from "../../../bridge/sessions.ts";
import { policyFor } from "../../tools/own_policy.ts";
import { mcpToolId } from "../../tools/translate.ts";
import { type Effect, QUESTION_END, textOf } from "./api.ts";
import { historyOf } from "./history.ts";
import { notify } from "./notices.ts";
import type { V2 } from "./state.ts";

async function delegate(
  v2: V2,
  parentID: string,
  { agent, title, prompt, model: chosen, signal, forHook }: Task,
): Promise<string> {
  const { ctx, bridge } = v2;
  const parent = bridge.sessions.get(parentID);
  const wanted = chosen ?? parent?.model;
  const model = wanted && { providerID: wanted.provider, id: wanted.id };
  if (!agent) return (await ctx.experimental.generate.text({ prompt, model }, { signal })).text;

  const { id: sessionID } = await ctx.session.create({ parentID, title, agent, model });
  const child = addSession(bridge, sessionID, agent, parent, forHook);
  const interrupt = () => void ctx.session.interrupt({ sessionID }).catch(() => {});
  signal.addEventListener("abort", interrupt);
  try {
    await ctx.session.prompt({ sessionID, text: prompt });
    await ctx.session.wait({ sessionID });
    const answer = (await bridge.host.history(sessionID)).at(-1);
    if (answer?.type !== "text") throw new Error("the subagent gave no answer");
    return answer.text;
  } finally {
    signal.removeEventListener("abort", interrupt);
    dropSession(bridge, child);
    if (forHook) await ctx.session.remove({ sessionID });
  }
}

/** Runs `work`, and lets the permission checks of a made-up call through. */
async function withCheck<T>(
  { checks }: V2,
  key: string,
  hear: (effect: Effect) => void,
  work: () => Promise<T>,
): Promise<T> {
  checks.set(key, hear);
  try {
    return await work();
  } finally {
    checks.delete(key);
  }
}

/** OpenCode 2 as the bridge needs it. */
export function createHost(v2: V2): Host {
  const { ctx } = v2;
  const callIn = (sessionID: string, id: string) => {
    const { agent, reply } = v2.bridge.sessions.get(sessionID)!;
    return { sessionID, agent, source: { type: "tool" as const, messageID: reply.id.replace(/^ses/, "msg"), id } };
  };
  return {
    version: 2,
    async describe(sessionID) {
      const { parentID, agent } = await ctx.session.get({ sessionID });
      return { parentId: parentID, agent };
    },
    history: async (sessionID) => historyOf(v2, await ctx.session.context({ sessionID })),
    notify: (id, text) => notify(v2, id, text),
    async ask(sessionID, useId, question, signal) {
      const action = question + QUESTION_END;
      // An interrupt leaves the dialog on the screen unless it is answered.
      const close = () =>
        ctx.permission.list({ sessionID }).then(async (requests) => {
          const requestID = requests.find((request) => request.action === action)?.id;
          if (requestID) await ctx.permission.reply({ sessionID, requestID, decision: "reject" });
        }).catch(() => {});
      signal.addEventListener("abort", close);
      try {
        await ctx.permission.assert({ ...callIn(sessionID, useId.split("/")[0]!), action, resources: ["*"] });
        return undefined;
      } catch (error) {
        return (error as Error).message ?? "";
      } finally {
        signal.removeEventListener("abort", close);
      }
    },
    // Only a real check knows the user's saved approvals. It is let through once its outcome has been seen.
    policy: (sessionId, call) =>
      policyFor(v2.bridge, grantsOf(v2.bridge, v2.bridge.sessions.get(sessionId)!), call, async (action, resources) => {
        const id = crypto.randomUUID();
        let effect: Effect = "deny";
        const check = () => ctx.permission.assert({ ...callIn(sessionId, id), action, resources });
        await withCheck(v2, id, (heard) => effect = heard, check).catch(() => {});
        return [effect];
      }),
    models: async () =>
      (await ctx.model.list()).data.filter(({ enabled, status }) => enabled && status !== "deprecated")
        .map(({ providerID: provider, id, time }) => ({ provider, id, released: time.released })),
    delegate: (id, task) => delegate(v2, id, task),
    async callTool(sessionId, call, signal) {
      const tool = (await ctx.tool.list()).find(({ id }) => id === mcpToolId(call.tool));
      if (!tool) throw new Error(`OpenCode has no tool ${mcpToolId(call.tool)}`);
      const { source, ...caller } = callIn(sessionId, crypto.randomUUID());
      const context = { ...caller, ...source, signal, progress: () => Promise.resolve() };
      const { content, output } = await withCheck(
        v2,
        source.id,
        () => {},
        () => tool.execute(call.input, context as never),
      );
      return textOf(content) || (typeof output === "string" ? output : JSON.stringify(output));
    },
    async status() {
      const { runtime, setup, catalogue, options, recentRuns } = v2.bridge;
      const memory = options.memory === false ? undefined : loadMemory(runtime, setup);
      const { statusReport } = await import("../../../report/mod.ts");
      return statusReport({ runtime, setup, catalogue, profile: OPENCODE_2, memory }, recentRuns);
    },
    async wake(sessionID, text) {
      await ctx.session.synthetic({ sessionID, text, description: "Background hook" });
    },
  };
}
