import { type News, PROVIDED_TOOLS } from "../../../bridge/start.ts";
import {
  type Folder,
  loadFolder,
  openFolder,
  optionsOf,
  STATUS_COMMAND,
  STATUS_DESCRIPTION,
} from "../../../catalogue/mod.ts";
import { createRuntime, fileLog } from "../../../runtime/start.ts";
import type { Fields } from "../../../setup/mod.ts";
import { idOfTool, OPENCODE_2 } from "../../profile.ts";
import { type ServiceCall, V2_CHANNEL } from "../channel.ts";
import { confirmToCompanion, type PluginCopy, reportUnusedAdapters, sharedByCopies } from "../copies.ts";
import type { V2Context } from "./api.ts";
import { createRegistry } from "./registry.ts";
import type { WiredV2 } from "./wiring.ts";

/** The first copy of the plugin in a folder, as later copies see it. */
interface Serving {
  folder: Folder;
  reload(): Promise<void>;
}

/** The hooks that are passed on to the wiring, which is loaded when the first of them is called. */
export const V2_HOOKS = [
  ["session", "prompt"],
  ["session", "context"],
  ["session", "title"],
  ["session", "generate"],
  ["session", "compaction"],
  ["session", "retry"],
  ["session", "experimental.idle"],
  ["tool", "execute.before"],
  ["tool", "execute.after"],
  ["permission", "evaluate"],
  ["shell", "create.before"],
] as const;

async function join(
  { folder: { registrations, runtime }, reload }: Serving,
  copy: PluginCopy,
): Promise<() => Promise<void>> {
  reportUnusedAdapters(copy, runtime);
  registrations.push(copy.registration);
  await reload();
  return async () => {
    registrations.splice(registrations.lastIndexOf(copy.registration), 1);
    await reload();
  };
}

/** Registers `/claude-bridge` and the tools that the bridge provides. A converted plugin by itself brings neither. */
async function addOurOwn(ctx: V2Context, folder: Folder, wire: () => Promise<WiredV2>): Promise<void> {
  const isWhole = () => optionsOf(folder.registrations).length > 0;
  await ctx.command.transform((editor) => {
    const execute = async ({ sessionID }: { sessionID: string }) => (await wire()).showStatus(sessionID);
    if (isWhole()) editor.add({ name: STATUS_COMMAND, description: STATUS_DESCRIPTION, execute });
  });
  await ctx.tool.transform((editor) => {
    for (const tool of isWhole() ? PROVIDED_TOOLS : []) {
      const name = idOfTool(OPENCODE_2, tool.name);
      if (editor.get(name)) continue;
      editor.add({
        name,
        description: tool.description,
        input: tool.schema,
        options: { codemode: false },
        execute: async (input, context) => await (await wire()).providedTool(tool, input as Fields, context) as never,
      });
    }
  });
}

/** OpenCode 2's `setup`. Gives the function that undoes it. */
export async function startV2(ctx: V2Context, copy: PluginCopy): Promise<() => Promise<void>> {
  const { directory } = ctx.location;
  const folders = sharedByCopies("served folders", () => new Map<string, Serving>());
  if (folders.has(directory)) return join(folders.get(directory)!, copy);

  const system = await createRuntime(copy.adapters);
  const runtime = { ...system, log: copy.adapters.log ?? fileLog(system) };
  const folder = openFolder({ runtime, directory, registrations: [copy.registration], taken: {} });
  const registry = await createRegistry(ctx, folder);
  let wired: WiredV2 | undefined;
  let wiring: Promise<WiredV2> | undefined;
  const wire = () =>
    wiring ??= Promise.all([import("./wiring.ts"), registry.complete()])
      .then(([{ wireV2 }]) => wired = wireV2(ctx, folder, registry, show));
  // A release that is too old to have channels must still load, to say so.
  const channel = await ctx.rpc?.register(V2_CHANNEL, {
    call: async (call) => (await wire()).screenCall(call as ServiceCall),
  });
  const show = (news: News) =>
    void channel?.events.emit("news", news).catch((error) => runtime.log("warn", String(error)));

  for (const [domain, name] of V2_HOOKS) {
    const hook = ctx[domain].hook as (name: string, callback: (event: never) => Promise<void>) => Promise<unknown>;
    await hook(name, async (event) => await (wired ?? await wire())[name](event));
  }
  await addOurOwn(ctx, folder, wire);

  const stop = new AbortController();
  (async () => {
    for await (const event of ctx.event.subscribe({ signal: stop.signal })) {
      // Wiring as soon as the plugins are loaded keeps the menus in step with the files, even before a first prompt.
      const isLoaded = event.type === "plugin.updated" && (event.location?.directory ?? directory) === directory;
      (isLoaded ? wire() : wired?.event(event))?.catch((error) => runtime.log("error", String(error)));
    }
  })().catch((error) => stop.signal.aborted || runtime.log("error", `OpenCode's events have stopped: ${error}`));

  const reload = () => wiring?.then((each) => each.reload()) ?? registry.update(loadFolder(folder));
  confirmToCompanion(runtime);
  folders.set(directory, { folder, reload });
  return async () => {
    folders.delete(directory);
    await (await wiring)?.close();
    stop.abort();
  };
}
