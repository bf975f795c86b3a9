import type * as Sdk from "@opencode-ai/sdk/v2/types";
import { secretsIn } from "../../runtime/mod.ts";
import { ASK_TOOL } from "../plugin/v1/api.ts";
import { type ServerApi, splitModel } from "./api.ts";
import type { JsonClient } from "./http.ts";

const nameOf = ({ providerID, modelID }: { providerID: string; modelID: string }) => `${providerID}/${modelID}`;

/** OpenCode 1's HTTP API. */
export function apiV1({ send, find, wait }: JsonClient, directory: string): ServerApi {
  return {
    async catalog() {
      const { providers } = await send<Sdk.ConfigProvidersResponse>("GET", "/config/providers");
      const { model } = await send<Sdk.Config>("GET", "/config");
      const models = providers.flatMap((provider) =>
        Object.entries(provider.models)
          .map(([id, { variants }]) => ({ name: `${provider.id}/${id}`, variants: Object.keys(variants ?? {}) }))
      );
      return { models, defaultModel: model, secrets: secretsIn(providers) };
    },
    // This version keeps them all in `auth.json`.
    storedSecrets: () => Promise.resolve([]),
    async agents() {
      const agents = await send<Sdk.Agent[]>("GET", "/agent");
      return agents.filter(({ hidden }) => !hidden).map(({ name, description, model, permission }) => (
        { name, description, model: model && nameOf(model), rules: permission }
      ));
    },
    // This version does not list the plugins that loaded, so the bridge is known by a tool of its own.
    hasBridge: async () => (await send<Sdk.ToolIdsResponse>("GET", "/experimental/tool/ids")).includes(ASK_TOOL),
    async create(title, { rules }) {
      const body: Sdk.SessionCreateData["body"] = { title, permission: rules };
      return (await send<Sdk.Session>("POST", "/session", body)).id;
    },
    async resume(id, { rules }) {
      const session = await find<Sdk.Session>("GET", `/session/${id}`);
      if (session?.directory !== directory) return false;
      // An update adds to the session's rules. The old ones no longer count, as the first new one matches every call.
      const latest = session.permission?.slice(-rules.length);
      if (JSON.stringify(latest) !== JSON.stringify(rules)) {
        await send("PATCH", `/session/${id}`, { permission: rules });
      }
      return true;
    },
    async prompt(id, text, { model, agent, variant }) {
      const [providerID, modelID] = splitModel(model ?? "");
      const { info, parts } = await wait<Sdk.SessionPromptResponse>(
        `/session/${id}/message`,
        {
          model: model ? { providerID, modelID } : undefined,
          agent,
          variant,
          parts: [{ type: "text", text }],
        } satisfies Sdk.SessionPromptData["body"],
      );
      if (info.error) throw new Error(`${nameOf(info)} failed: ${info.error.data?.message ?? info.error.name}`);
      const texts = parts.flatMap((part) => part.type === "text" ? part.text : []);
      return { text: texts.join("\n"), model: nameOf(info), cut: info.finish === "length" };
    },
    async refuseApprovals(message) {
      for (const { id } of await send<Sdk.PermissionListResponse>("GET", "/permission")) {
        await send(
          "POST",
          `/permission/${id}/reply`,
          { reply: "reject", message } satisfies Sdk.PermissionReplyData["body"],
        );
      }
    },
    async retrying(id) {
      const status = (await send<Sdk.SessionStatusResponse>("GET", "/session/status"))[id];
      return status?.type === "retry"
        ? { failures: status.attempt, at: status.next, message: status.message }
        : undefined;
    },
    interrupt: (id) => send("POST", `/session/${id}/abort`, {}),
    remove: (id) => find("DELETE", `/session/${id}`),
  };
}
