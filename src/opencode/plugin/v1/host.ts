import type { Host, Task } from "../../../bridge/mod.ts";
import { idOfTool, tooOld } from "../../profile.ts";
import { outputFoldersOf } from "../../tools/output.ts";
import { checksFor, coversCall, defaultRules, type HostRule, strictestUnder } from "../../tools/rules.ts";
import { dataOf, JUDGE_AGENT, request } from "./api.ts";
import { openDialog } from "./dialog.ts";
import { v1History } from "./history.ts";
import { keepNotice } from "./kept_notices.ts";
import { answerOf, followUp } from "./parts.ts";
import { sendPacket } from "./screen_calls.ts";
import { callServerTool } from "./server_calls.ts";
import { configRules, type V1 } from "./state.ts";
import { finishSubagent } from "./stop_gate.ts";
import { retryRefused, turnChoice } from "./turn_model.ts";

/** What the SDK's type of a session leaves out. */
interface SessionInfo {
  parentID?: string;
  agent?: string;
  title?: string;
  permission?: HostRule[];
}

const sessionInfo = ({ client }: V1, id: string) =>
  dataOf(client.session.get({ path: { id } })) as Promise<SessionInfo>;

async function delegate(v1: V1, parentID: string, task: Task, adopt: (id: string) => void): Promise<string> {
  const { client } = v1;
  const { agent = JUDGE_AGENT, title, prompt, model, signal, forHook } = task;
  // As with OpenCode's own subagents, the parent's denies hold in the child.
  const permission = (await sessionInfo(v1, parentID)).permission?.filter(({ action }) => action === "deny");
  const { id } = await dataOf(client.session.create({ body: { parentID, title, ...{ permission } } }));
  adopt(id);
  const abort = () => void client.session.abort({ path: { id } }).catch(() => {});
  signal.addEventListener("abort", abort);
  try {
    const body = {
      ...model ? turnChoice(agent, model) : { agent },
      parts: [{ type: "text" as const, text: prompt }],
    };
    const first = await dataOf(client.session.prompt({ path: { id }, body }));
    const reply = first.info.error && await retryRefused(v1, id) || first;
    if ("error" in reply.info && reply.info.error) throw new Error(`the model call failed (${reply.info.error.name})`);
    return await finishSubagent(v1, id) ?? answerOf(reply);
  } finally {
    signal.removeEventListener("abort", abort);
    if (forHook) await client.session.delete({ path: { id } });
  }
}

/** OpenCode 1 as the bridge needs it. */
export function createV1Host(v1: V1): Host {
  const { client, folder, profile } = v1;
  let health: Promise<{ version?: string } | undefined> | undefined;
  async function unfit(): Promise<string | undefined> {
    health ??= request<{ version?: string }>(client, "get", "/global/health").catch(() => undefined);
    return tooOld(String((await health)?.version));
  }

  return {
    folder,
    profile,
    outputFolders: outputFoldersOf(folder),
    unfit,
    register: (loaded) => Promise.resolve(void (folder.loaded = loaded)),
    async describe(id) {
      const { parentID, agent, title } = await sessionInfo(v1, id);
      return { parentId: parentID, agent, title };
    },
    forget: (id) => v1.notes.delete(id),
    history: async (id) => v1History(v1, await dataOf(client.session.messages({ path: { id } }))),
    notify(id, text) {
      v1.notify(text);
      keepNotice(v1, id, text).catch((error) => folder.runtime.log("warn", `Could not keep a notice: ${error}`));
    },
    show: (news) => sendPacket(v1, { kind: "news", news }),
    async ask(id, question, signal) {
      // Older releases never show the dialog of a child session, and would wait for its answer for ever.
      const reason = await unfit();
      return reason ? { kind: "unanswered", reason } : await openDialog(v1, id, question, signal);
    },
    async policy(id, reach) {
      const { permission: own = [] } = await sessionInfo(v1, id);
      const rules = [...defaultRules(profile), ...configRules(v1, v1.bridge.session(id)?.agent), ...own];
      const checks = checksFor(profile, folder.loaded, reach);
      // In OpenCode an "always" outweighs even a deny, but never through us.
      return await strictestUnder(rules, checks) === "deny"
        ? "deny"
        : strictestUnder([...rules, ...v1.approved], checks);
    },
    hasOwnRule(id, reach) {
      // The rules of Claude's agents are ours, not the user's.
      const { agent = "" } = v1.bridge.session(id) ?? {};
      const rules = configRules(v1, folder.loaded.catalogue.agents.has(agent) ? undefined : agent);
      return Promise.resolve(coversCall(rules, checksFor(profile, folder.loaded, reach), reach));
    },
    async models() {
      const { providers } = await dataOf(client.config.providers());
      return providers.flatMap(({ id: provider, models }) =>
        Object.entries(models).filter(([, { status }]) => status !== "deprecated").map(([id, model]) => (
          {
            provider,
            id,
            free: !model.cost?.input,
            variants: Object.keys((model as { variants?: object }).variants ?? {}),
          }
        ))
      );
    },
    delegate: (id, task, adopt) => delegate(v1, id, task, adopt),
    startingServers: v1.starting,
    callTool: (id, { tool, input }, signal) => callServerTool(v1, id, idOfTool(profile, tool), input, signal),
    wake: async (id, text) => void await followUp(v1, id, text),
  };
}
