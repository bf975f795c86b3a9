import type { Plugin } from "@opencode/plugin/tui";
import type { News } from "../../../bridge/mod.ts";
import { type ServiceReply, V2_CHANNEL } from "../channel.ts";
import type { Canvas } from "./canvas.ts";
import { outranking, type Scene, sceneOfReplies, type TerminalUi } from "./ui.ts";

function sceneOf({ ui, data, location: start }: Plugin.Context): Omit<Scene, "columns" | "rows"> {
  const route = ui.router.current();
  const session = route.type === "session" ? data.session.get(data.session.root(route.sessionID)) : undefined;
  const { directory } = session?.location ?? start ?? data.location.default();
  const { providerID, modelID } = ui.model.current() ?? {};
  const model = data.location.model.list({ directory })?.find((each) =>
    each.providerID === providerID && each.id === modelID
  );
  const replies = (session ? data.session.message.list(session.id) : []).filter((message) =>
    message.type === "assistant"
  );
  return {
    directory,
    sessionId: session?.id,
    model: model && { id: model.id, name: model.name, contextSize: model.limit.context },
    ...sceneOfReplies(replies.map(({ id, tokens, time }) => ({ id, tokens, time, answered: time.streamed }))),
    cost: session ? data.session.cost(session.id) : 0,
    busy: !!session && data.session.status(session.id) === "running",
  };
}

/** OpenCode 2's terminal UI. */
export function openCode2Ui(context: Plugin.Context, canvas: Canvas): TerminalUi {
  const { ui, ui: { dialog } } = context;
  const channel = context.client.rpc(V2_CHANNEL);
  /** Widens the dialog that has just been opened. */
  const wide = <T>(closed: Promise<T>) => (dialog.set({ size: "xlarge" }), closed);
  let directory = "";

  return {
    ...canvas,
    call: (call, signal) => channel.call(call, { location: { directory }, signal }) as Promise<ServiceReply>,
    onNews: (hear) => void channel.events.on("news", ({ data }) => hear(data as News)),
    mount(onScene) {
      const tones = () => ({ muted: context.theme.text.muted, warning: context.theme.text.feedback.warning.base });
      const watch = (size: Pick<Scene, "columns" | "rows">) => {
        const scene = { ...sceneOf(context), ...size };
        directory = scene.directory;
        onScene(scene);
      };
      ui.slot({ append: "app", render: () => canvas.render(watch, tones) });
    },
    choose: ({ title, options, searchable }) =>
      wide(dialog.select({
        title,
        options: options.map((option, value) => ({ ...option, value, truncateTitle: false })),
        search: searchable ? undefined : (_, all) => all,
      })),
    alert: (title, message) => wide(dialog.alert({ title, message })),
    toast: (message) => ui.toast.show({ title: "claude-bridge", message }),
    addCommand(name, title, run) {
      context.keymap.layer(() => ({
        mode: "global",
        commands: [{ id: name, title, palette: true, slash: { name: outranking(name) }, run }],
      }));
    },
  };
}
