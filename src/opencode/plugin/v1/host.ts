import { loadMemory } from "../../../setup/mod.ts";
import { OPENCODE_1 } from "../../profile.ts";
import { grantsOf } from "../../../bridge/guards/grants.ts";
import type { Host, Task } from "../../../bridge/host.ts";
import { addSession, dropSession, openSession } from "../../../bridge/sessions.ts";
import { rootOf, type Session } from "../../../bridge/state.ts";
import { consoleLog } from "../../../runtime/system.ts";
import { policyFor } from "../../tools/own_policy.ts";
import { mcpToolId } from "../../tools/translate.ts";
import { dataOf, JUDGE_AGENT } from "./api.ts";
import { openDialog } from "./dialog.ts";
import { historyOf } from "./history.ts";
import { answerOf, followUp } from "./parts.ts";
import { DEFAULT_RULES, evaluate, type HostRule, rulesOf } from "../../tools/rules.ts";
import { notesOf, type V1 } from "./state.ts";
import { settleSubagent } from "./stop_gate.ts";

const TOAST_MS = 8000;

/** What the SDK's type of a session leaves out. */
interface SessionInfo {
  parentID?: string;
  agent?: string;
  permission?: HostRule[];
}

const sessionInfo = ({ client }: V1, id: string) =>
  dataOf(client.session.get({ path: { id } })) as Promise<SessionInfo>;

/** The rules of the user's config for a session's agent. */
export function configRules({ config }: V1, session: Session | undefined): HostRule[] {
  return [...rulesOf(config.permission), ...rulesOf(config.agent?.[session?.agent ?? ""]?.permission)];
}

async function delegate(
  v1: V1,
  parentID: string,
  { agent = JUDGE_AGENT, title, prompt, model, signal, forHook }: Task,
): Promise<string> {
  const { client, bridge } = v1;
  // As with OpenCode's own subagents, the parent's denies hold in the child.
  const permission = (await sessionInfo(v1, parentID)).permission?.filter(({ action }) => action === "deny");
  const { id } = await dataOf(client.session.create({ body: { parentID, title, ...{ permission } } }));
  const parent = bridge.sessions.get(parentID);
  const child = addSession(bridge, id, agent, parent, forHook);
  const abort = () => void client.session.abort({ path: { id } }).catch(() => {});
  signal.addEventListener("abort", abort);
  try {
    const chosen = model ?? parent?.model;
    const body = {
      agent,
      model: chosen && { providerID: chosen.provider, modelID: chosen.id },
      parts: [{ type: "text" as const, text: prompt }],
    };
    const reply = await dataOf(client.session.prompt({ path: { id }, body }));
    if (reply.info.error) throw new Error(`the model call failed (${reply.info.error.name})`);
    return await settleSubagent(v1, child) ?? answerOf(reply);
  } finally {
    signal.removeEventListener("abort", abort);
    dropSession(bridge, child);
    if (forHook) await client.session.delete({ path: { id } });
  }
}

/** OpenCode 1 as the bridge needs it. */
export function createHost(v1: V1): Host {
  const { client, folder: { runtime } } = v1;
  let toasts: { text: string; time: number }[] = [];
  return {
    version: 1,
    async describe(id) {
      const { parentID, agent } = await sessionInfo(v1, id);
      return { parentId: parentID, agent };
    },
    history: async (id) => historyOf(v1, await dataOf(client.session.messages({ path: { id } }))),
    notify(_, text) {
      if (v1.headless) return consoleLog("warn", text);
      // A toast replaces the one before, so it repeats those that have not had their time.
      const time = runtime.now();
      toasts = [...toasts.filter((toast) => toast.text !== text && time - toast.time < TOAST_MS).slice(-3), {
        text,
        time,
      }];
      const message = toasts.map((toast) => toast.text).join("\n\n");
      client.tui.showToast({ body: { title: "claude-bridge", message, variant: "warning", duration: TOAST_MS } }).catch(
        () => {},
      );
    },
    ask: (id, _, question, signal) => openDialog(v1, id, question, signal),
    async policy(id, call) {
      const own = (await sessionInfo(v1, id)).permission ?? [];
      const session = await openSession(v1.bridge, id);
      const rules = [...DEFAULT_RULES, ...configRules(v1, session), ...own, ...v1.approved];
      return policyFor(
        v1.bridge,
        grantsOf(v1.bridge, session),
        call,
        (action, resources) => resources.map((each) => evaluate(rules, action, each)),
      );
    },
    async models() {
      const { providers } = await dataOf(client.config.providers());
      return providers.flatMap(({ id: provider, models }) =>
        Object.entries(models).filter(([, { status }]) => status !== "deprecated").map(([id, model]) => (
          { provider, id, released: Date.parse((model as { release_date?: string }).release_date ?? "") || 0 }
        ))
      );
    },
    delegate: (id, task) => delegate(v1, id, task),
    async callTool(id, { tool: name, input }, signal) {
      const root = rootOf(v1.bridge.sessions.get(id)!);
      const tool = mcpToolId(name);
      const action = evaluate(configRules(v1, undefined), tool) === "deny" ? "deny" : "allow";
      const permission: HostRule[] = [{ permission: tool, pattern: "*", action }];
      const state = await v1.ghost.call({
        parentId: root.id,
        turn: notesOf(v1, root).turn,
        tool,
        input,
        permission,
        signal,
      });
      if (state?.status === "completed" && state.title !== "Invalid Tool") return state.output;
      throw new Error(state?.status === "error" ? state.error : `OpenCode has no tool ${tool}`);
    },
    async status() {
      const { runtime, setup, catalogue, options, recentRuns } = v1.bridge;
      const memory = options.memory === false ? undefined : loadMemory(runtime, setup);
      const { statusReport } = await import("../../../report/mod.ts");
      return statusReport({ runtime, setup, catalogue, profile: OPENCODE_1, memory }, recentRuns);
    },
    async wake(id, text) {
      await followUp(client, id, notesOf(v1, v1.bridge.sessions.get(id)!), text);
    },
  };
}
