import { secretsIn } from "../../runtime/secrets.ts";
import { type Api, type Choice, type Rule, splitModel } from "./api.ts";
import type { Http } from "./http.ts";

type ModelRef = { providerID: string; id: string; variant?: string };
type WireModel = ModelRef & { type?: string; enabled?: boolean; variants: { id: string }[] };
type WireAgent = { id: string; description?: string; hidden: boolean; model?: ModelRef; permissions: Rule[] };
type Session = { location: { directory: string }; agent?: string; model?: ModelRef; permissions?: Rule[] };
type Failure = { message: string };
type Answer = {
  type: "assistant";
  model: ModelRef;
  content: { type: string; text?: string }[];
  finish?: string;
  retry?: { attempt: number; at: number; error: Failure };
};
type Message = Answer | { type: "idle"; outcome: string; error?: Failure } | { type: "user" };

const nameOf = ({ providerID, id }: ModelRef) => `${providerID}/${id}`;

function refOf({ model, variant }: Choice): ModelRef | undefined {
  if (!model) return undefined;
  const [providerID, id] = splitModel(model);
  return { providerID, id, variant };
}

/** OpenCode 2's HTTP API. */
export function apiV2({ send, find, wait }: Http, directory: string): Api {
  const get = async <T>(path: string) => (await send<{ data: T }>("GET", `/api${path}`)).data;

  /** The end of the latest turn, newest message first. */
  async function latestTurn(id: string) {
    const messages = await get<Message[]>(`/session/${id}/message?limit=5`);
    const start = messages.findIndex(({ type }) => type === "user");
    const turn = start < 0 ? messages : messages.slice(0, start);
    return { end: turn.find((each) => each.type === "idle"), answer: turn.find((each) => each.type === "assistant") };
  }

  return {
    async catalog() {
      const [models, chosen, providers, credentials] = await Promise.all([
        get<WireModel[]>("/model"),
        get<ModelRef | null>("/model/default"),
        get<unknown>("/provider"),
        get<unknown>("/credential"),
      ]);
      return {
        models: models.filter(({ type = "chat", enabled = true }) => type === "chat" && enabled)
          .map((model) => ({ name: nameOf(model), variants: model.variants.map(({ id }) => id) })),
        defaultModel: chosen ? nameOf(chosen) : undefined,
        secrets: secretsIn([models, providers, credentials]),
      };
    },
    async agents() {
      const agents = await get<WireAgent[]>("/agent");
      return agents.filter(({ hidden }) => !hidden).map(({ id, description, model, permissions }) => (
        { name: id, description, model: model && nameOf(model), rules: permissions }
      ));
    },
    async hasBridge() {
      const plugins = await get<{ id?: string; state: { status: string } }[]>("/plugin");
      return plugins.some(({ id, state }) => id === "claude-bridge" && state.status === "active");
    },
    async create(title, choice) {
      const { agent, rules: permissions } = choice;
      const session = { location: { directory }, title, agent, model: refOf(choice), permissions };
      return (await send<{ data: { id: string } }>("POST", "/api/session", session)).data.id;
    },
    async resume(id, choice) {
      const path = `/api/session/${id}`;
      const session = (await find<{ data: Session }>("GET", path))?.data;
      if (session?.location.directory !== directory) return false;
      const { model, agent, variant = "default", rules } = choice;
      const sameModel = session.model && nameOf(session.model) === model &&
        (session.model.variant ?? "default") === variant;
      if (model && !sameModel) await send("POST", `${path}/model`, { model: refOf(choice) });
      if (session.agent !== agent) await send("POST", `${path}/agent`, { agent });
      if (JSON.stringify(session.permissions) !== JSON.stringify(rules)) {
        await send("PATCH", path, { permissions: rules });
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
      const texts = answer.content.filter(({ type }) => type === "text").map((part) => part.text);
      return { text: texts.join("\n"), model: nameOf(answer.model), cut: answer.finish === "length" };
    },
    async refuseApprovals(message) {
      for (const { id, sessionID } of await get<{ id: string; sessionID: string }[]>("/permission/request")) {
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
