import { ASK_TOOL } from "../plugin/v1/api.ts";
import { secretsIn } from "../../runtime/secrets.ts";
import { type Api, type Rule, splitModel } from "./api.ts";
import type { Http } from "./http.ts";

type WireRule = { permission: string; pattern: string; action: Rule["effect"] };
type ModelRef = { providerID: string; modelID: string };
type WireAgent = { name: string; description?: string; hidden?: boolean; model?: ModelRef; permission: WireRule[] };
type Provider = { id: string; models: Record<string, { variants?: object }> };
type Message = {
  info: ModelRef & { finish?: string; error?: { name: string; data?: { message?: string } } };
  parts: { type: string; text?: string }[];
};
type Status = { type: string; attempt: number; next: number; message: string };

const nameOf = ({ providerID, modelID }: ModelRef) => `${providerID}/${modelID}`;
const toWire = ({ action, resource, effect }: Rule) => ({ permission: action, pattern: resource, action: effect });
const fromWire = (rule: WireRule) => ({ action: rule.permission, resource: rule.pattern, effect: rule.action });

/** OpenCode 1's HTTP API. */
export function apiV1({ send, find, wait }: Http, directory: string): Api {
  return {
    async catalog() {
      const { providers } = await send<{ providers: Provider[] }>("GET", "/config/providers");
      const { model } = await send<{ model?: string }>("GET", "/config");
      const models = providers.flatMap((provider) =>
        Object.entries(provider.models)
          .map(([id, { variants }]) => ({ name: `${provider.id}/${id}`, variants: Object.keys(variants ?? {}) }))
      );
      return { models, defaultModel: model, secrets: secretsIn(providers) };
    },
    async agents() {
      const agents = await send<WireAgent[]>("GET", "/agent");
      return agents.filter(({ hidden }) => !hidden).map(({ name, description, model, permission }) => (
        { name, description, model: model && nameOf(model), rules: permission.map(fromWire) }
      ));
    },
    // This version does not list the plugins that loaded, so the bridge is known by a tool of its own.
    hasBridge: async () => (await send<string[]>("GET", "/experimental/tool/ids")).includes(ASK_TOOL),
    async create(title, { rules }) {
      return (await send<{ id: string }>("POST", "/session", { title, permission: rules.map(toWire) })).id;
    },
    async resume(id, { rules }) {
      const session = await find<{ directory: string; permission?: WireRule[] }>("GET", `/session/${id}`);
      if (session?.directory !== directory) return false;
      // An update appends, which is enough: our first rule matches everything.
      const latest = session.permission?.slice(-rules.length).map(fromWire);
      if (JSON.stringify(latest) !== JSON.stringify(rules)) {
        await send("PATCH", `/session/${id}`, { permission: rules.map(toWire) });
      }
      return true;
    },
    async prompt(id, text, { model, agent, variant }) {
      const [providerID, modelID] = model ? splitModel(model) : [];
      const { info, parts } = await wait<Message>(`/session/${id}/message`, {
        model: model && { providerID, modelID },
        agent,
        variant,
        parts: [{ type: "text", text }],
      });
      if (info.error) throw new Error(`${nameOf(info)} failed: ${info.error.data?.message ?? info.error.name}`);
      const texts = parts.filter(({ type }) => type === "text").map((part) => part.text);
      return { text: texts.join("\n"), model: nameOf(info), cut: info.finish === "length" };
    },
    async refuseApprovals(message) {
      for (const { id } of await send<{ id: string }[]>("GET", "/permission")) {
        await send("POST", `/permission/${id}/reply`, { reply: "reject", message });
      }
    },
    async retrying(id) {
      const status = (await send<Record<string, Status>>("GET", "/session/status"))[id];
      return status?.type === "retry"
        ? { failures: status.attempt, at: status.next, message: status.message }
        : undefined;
    },
    interrupt: (id) => send("POST", `/session/${id}/abort`, {}),
    remove: (id) => find("DELETE", `/session/${id}`),
  };
}
