import type * as Sdk from "@opencode/client";
import { secretsIn } from "../../runtime/mod.ts";
import type { HostRule } from "../tools/rules.ts";
import { type ServerApi, splitModel, type TurnSettings } from "./api.ts";
import type { JsonClient } from "./http.ts";

const nameOf = ({ providerID, id }: Sdk.ModelRef) => `${providerID}/${id}`;

const toWire = ({ permission, pattern, action }: HostRule): Sdk.PermissionRule => (
  { action: permission, resource: pattern, effect: action }
);
const fromWire = ({ action, resource, effect }: Sdk.PermissionRule): HostRule => (
  { permission: action, pattern: resource, action: effect }
);

function refOf({ model, variant }: TurnSettings): Sdk.ModelRef | undefined {
  if (!model) return undefined;
  const [providerID, id] = splitModel(model);
  return { providerID, id, variant };
}

/** OpenCode 2's HTTP API. */
export function apiV2({ send, find, wait }: JsonClient, directory: string): ServerApi {
  const get = async <T>(path: string) => (await send<{ data: T }>("GET", `/api${path}`)).data;

  /** The end of the latest turn, newest message first. */
  async function latestTurn(id: string) {
    const messages = await get<Sdk.SessionMessageInfo[]>(`/session/${id}/message?limit=5`);
    const start = messages.findIndex(({ type }) => type === "user");
    const turn = start < 0 ? messages : messages.slice(0, start);
    return { end: turn.find((each) => each.type === "idle"), answer: turn.find((each) => each.type === "assistant") };
  }

  return {
    async catalog() {
      const [models, chosen, providers] = await Promise.all([
        get<Sdk.ModelInfo[]>("/model"),
        get<Sdk.ModelInfo | null>("/model/default"),
        get<Sdk.ProviderInfo[]>("/provider"),
      ]);
      return {
        models: models.filter(({ type = "chat", enabled = true }) => type === "chat" && enabled)
          .map((model) => ({ name: nameOf(model), variants: model.variants.map(({ id }) => id) })),
        defaultModel: chosen ? nameOf(chosen) : undefined,
        secrets: secretsIn([models, providers]),
      };
    },
    storedSecrets: async () => secretsIn(await get<Sdk.CredentialEntry[]>("/credential")),
    async agents() {
      const agents = await get<Sdk.AgentInfo[]>("/agent");
      return agents.filter(({ hidden }) => !hidden).map(({ id, description, model, permissions }) => (
        { name: id, description, model: model && nameOf(model), rules: permissions.map(fromWire) }
      ));
    },
    async hasBridge() {
      const plugins = await get<Sdk.PluginInfo[]>("/plugin");
      return plugins.some(({ id, state }) => id === "claude-bridge" && state.status === "active");
    },
    async create(title, choice) {
      const [agent, permissions] = [choice.agent, choice.rules.map(toWire)];
      const session: Sdk.SessionCreateInput = {
        location: { directory },
        title,
        agent,
        model: refOf(choice),
        permissions,
      };
      return (await send<{ data: Sdk.SessionInfo }>("POST", "/api/session", session)).data.id;
    },
    async resume(id, choice) {
      const path = `/api/session/${id}`;
      const session = (await find<{ data: Sdk.SessionInfo }>("GET", path))?.data;
      if (session?.location.directory !== directory) return false;
      const { model, agent, variant = "default" } = choice;
      const permissions = choice.rules.map(toWire);
      const sameModel = session.model && nameOf(session.model) === model &&
        (session.model.variant ?? "default") === variant;
      if (model && !sameModel) await send("POST", `${path}/model`, { model: refOf(choice) });
      if (session.agent !== agent) await send("POST", `${path}/agent`, { agent });
      if (JSON.stringify(session.permissions) !== JSON.stringify(permissions)) {
        await send("PATCH", path, { permissions });
      }
      return true;
    },
    async prompt(id, text, { model = "The model" }) {
      await send("POST", `/api/session/${id}/prompt`, { text });
      await wait(`/api/experimental/session/${id}/wait`);
      const { end, answer } = await latestTurn(id);
      if (end?.outcome !== "succeeded" || !answer) {
        throw new Error(`${model} failed: ${end?.error?.message ?? "the turn ended without an answer"}`);
      }
      const texts = answer.content.flatMap((part) => part.type === "text" ? part.text : []);
      return { text: texts.join("\n"), model: nameOf(answer.model), cut: answer.finish === "length" };
    },
    async refuseApprovals(message) {
      for (const { id, sessionID } of await get<Sdk.PermissionRequest[]>("/permission/request")) {
        await send("POST", `/api/session/${sessionID}/permission/${id}/reply`, { decision: "reject", message });
      }
    },
    async retrying(id) {
      const retry = (await latestTurn(id)).answer?.retry;
      return retry && { failures: retry.attempt - 1, at: retry.at, message: retry.error.message };
    },
    interrupt: (id) => send("POST", `/api/session/${id}/interrupt`),
    remove: (id) => find("DELETE", `/api/session/${id}`),
  };
}
