import { join } from "node:path";
import type { TuiPluginApi } from "@opencode-ai/plugin/tui";
import { nodeFileSystem } from "../../../runtime/mod.ts";
import { eventOfPacket, packetOfEvent, type ServiceReply, type V1Packet } from "../channel.ts";
import type { Canvas } from "./canvas.ts";
import { outranking, type Scene, sceneOfReplies, type TerminalUi } from "./ui.ts";

/** The model that the user last picked, as `provider/id`. OpenCode 1 does not tell plugins which one is selected. */
function lastPickedModel({ path }: TuiPluginApi["state"]): string | undefined {
  try {
    const [{ providerID, modelID }] = JSON.parse(nodeFileSystem.readText(join(path.state, "model.json"))).recent;
    return `${providerID}/${modelID}`;
  } catch {
    return undefined;
  }
}

function sceneOf({ state, route }: TuiPluginApi): Omit<Scene, "columns" | "rows"> {
  let sessionId = (route.current as { params?: { sessionID?: string } }).params?.sessionID;
  for (let parent; sessionId && (parent = state.session.get(sessionId)?.parentID);) sessionId = parent;
  const replies = (sessionId ? state.session.messages(sessionId) : []).filter((message) =>
    message.role === "assistant"
  );
  const last = replies.at(-1);
  const [providerId, ...name] =
    (last ? `${last.providerID}/${last.modelID}` : state.config.model ?? lastPickedModel(state) ?? "")
      .split("/");
  const id = name.join("/");
  const model = state.provider.find((provider) => provider.id === providerId)?.models[id];
  const firstToolStart = (messageId: string) =>
    state.part(messageId).flatMap((part) =>
      part.type === "tool" && "time" in part.state ? part.state.time.start : []
    )[0];
  return {
    directory: state.path.directory,
    sessionId,
    model: id ? { id, name: model?.name ?? id, contextSize: model?.limit.context ?? 0 } : undefined,
    ...sceneOfReplies(
      replies.map(({ id, tokens, time }) => ({ id, tokens, time, answered: time.completed && firstToolStart(id) })),
    ),
    cost: state.session.get(sessionId ?? "")?.cost ?? 0,
    busy: (state.session.status(sessionId ?? "")?.type ?? "idle") !== "idle",
  };
}

/** OpenCode 1's terminal UI. */
export function openCode1Ui(api: TuiPluginApi, canvas: Canvas): TerminalUi {
  const { ui, ui: { dialog } } = api;
  const onPacket = (hear: (packet?: V1Packet) => void) =>
    api.event.on("tui.command.execute", (event) => hear(packetOfEvent(event)));

  return {
    ...canvas,
    call(call, signal) {
      const id = crypto.randomUUID();
      const { promise, resolve, reject } = Promise.withResolvers<ServiceReply>();
      const stop = onPacket((packet) => packet?.kind === "reply" && packet.id === id && resolve(packet.reply));
      signal.addEventListener("abort", () => reject(signal.reason));
      api.client.tui.publish({ body: eventOfPacket({ kind: "call", id, call }) as never }, { throwOnError: true })
        .catch(reject);
      return promise.finally(stop);
    },
    onNews: (hear) => void onPacket((packet) => packet?.kind === "news" && hear(packet.news)),
    mount(onScene) {
      const tones = () => ({ muted: api.theme.current.textMuted, warning: api.theme.current.warning });
      const render = () => canvas.render((size) => api.state.ready && onScene({ ...sceneOf(api), ...size }), tones);
      api.slots.register({ slots: { app_bottom: render } });
    },
    choose: ({ title, options, searchable }) =>
      new Promise((resolve) => {
        const onSelect = ({ value }: { value: number }) => {
          resolve(value);
          dialog.clear();
        };
        // Without `truncateTitle`, a title is cut at 61 characters however wide the list is.
        const rows = options.map((option, value) => ({ ...option, value, truncateTitle: false }));
        dialog.replace(() => ui.DialogSelect({ title, options: rows, skipFilter: !searchable, onSelect }), () =>
          resolve(undefined));
        dialog.setSize("xlarge");
      }),
    alert: (title, message) =>
      new Promise((resolve) => {
        dialog.replace(() => ui.DialogAlert({ title, message }), resolve);
        dialog.setSize("xlarge");
      }),
    toast: (message) => ui.toast({ title: "claude-bridge", message }),
    addCommand(name, title, run) {
      const slashName = outranking(name);
      api.keymap.registerLayer({ commands: [{ name, title, namespace: "palette", slashName, run }] });
    },
  };
}
