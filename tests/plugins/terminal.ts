// Runs the real terminal part on a UI that only records, joined to the plugin in a fake OpenCode by that version's channel.
import { eventOfPacket, packetOfEvent } from "../../src/opencode/plugin/channel.ts";
import { startScreen } from "../../src/opencode/plugin/tui/screen.ts";
import { eventually } from "../project.ts";

const CHANNELS = {
  1: ({ client, listeners }) => ({
    call: (call) =>
      new Promise((resolve) => {
        const id = crypto.randomUUID();
        listeners.add((event) =>
          packetOfEvent(event)?.id === id && packetOfEvent(event).reply && resolve(packetOfEvent(event).reply)
        );
        client._client.post({ url: "/tui/publish", body: eventOfPacket({ kind: "call", id, call }) });
      }),
    onNews: (hear) => listeners.add((event) => packetOfEvent(event)?.news && hear(packetOfEvent(event).news)),
  }),
  2: ({ channel }) => ({
    call: (call) => channel.methods.call(JSON.parse(JSON.stringify(call))),
    onNews: (hear) => channel.listeners.push(({ data }) => hear(data)),
  }),
};

/** Opens the terminal part on an app's main session. Declare it with `await using`. */
export function attachScreen(app, first = {}) {
  const { call, onNews } = CHANNELS[app.major](app.internals);
  const calls = new Set();
  let scene = {
    directory: app.at("."),
    sessionId: app.internals.sessionId,
    cost: 0,
    modelMs: 0,
    busy: false,
    columns: 80,
    rows: 24,
    ...first,
  };
  let onScene;
  const screen = {
    /** The rows at the bottom, as text. */
    rows: [],
    /** The open list or alert, with `close(index)`. */
    dialog: undefined,
    toasts: [],
    show: (changes) => onScene(scene = { ...scene, ...changes }),
    shows: (pattern) => eventually(() => pattern.test(screen.rows.join("\n"))),
    async nextDialog() {
      await eventually(() => screen.dialog);
      return screen.dialog;
    },
    async [Symbol.asyncDispose]() {
      stop();
      await Promise.all(calls);
    },
  };
  const open = (dialog) =>
    new Promise((resolve) =>
      screen.dialog = { ...dialog, close: (index) => (screen.dialog = undefined, resolve(index)) }
    );
  const stop = startScreen({
    call: (given) => [...calls.add(call(given))].at(-1),
    onNews,
    mount: (hear) => (onScene = hear)(scene),
    draw: (rows) => screen.rows = rows.map((spans) => spans.map(({ text }) => text).join("")),
    widthOf: (text) => text.length,
    choose: open,
    alert: (title, message) => open({ title, message }),
    toast: (message) => screen.toasts.push(message),
    addCommand: (_, __, run) => screen.openPanel = run,
  });
  return screen;
}
