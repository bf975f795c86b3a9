import { STATUS_COMMAND, STATUS_DESCRIPTION } from "../../../catalogue/catalogue.ts";
import type { Registration } from "../../../catalogue/options.ts";
import { optionsOf } from "../../../catalogue/registrations.ts";
import { fileLog } from "../../../runtime/file_log.ts";
import type { Runtime } from "../../../runtime/ports.ts";
import { createRuntime } from "../../../runtime/system.ts";
import { type Folder, shared } from "../folder.ts";
import type { Context } from "./api.ts";
import { createRegistry } from "./registry.ts";
import type { Wired } from "./wiring.ts";

/** The first copy of the plugin in a folder, as later copies see it. */
interface Served {
  registrations: Registration[];
  refresh(): Promise<unknown>;
}

/** The hooks that are passed on to the wiring, which is loaded when the first of them is called. */
export const LAZY_HOOKS = [
  ["session", "prompt"],
  ["session", "context"],
  ["session", "title"],
  ["session", "generate"],
  ["session", "compaction"],
  ["session", "experimental.idle"],
  ["tool", "execute.before"],
  ["tool", "execute.after"],
  ["permission", "evaluate"],
  ["shell", "create.before"],
] as const;

async function join(served: Served, registration: Registration): Promise<() => Promise<void>> {
  served.registrations.push(registration);
  await served.refresh();
  return async () => {
    served.registrations.splice(served.registrations.lastIndexOf(registration), 1);
    await served.refresh();
  };
}

/** OpenCode 2's `setup`. Gives the function that undoes it. */
export async function startV2(
  ctx: Context,
  registration: Registration,
  adapters: Partial<Runtime>,
): Promise<() => Promise<void>> {
  const { directory } = ctx.location;
  const folders = shared("folders", () => new Map<string, Served>());
  if (folders.has(directory)) return join(folders.get(directory)!, registration);

  const system = await createRuntime(adapters);
  const runtime = { ...system, log: adapters.log ?? fileLog(system) };
  const folder: Folder = { runtime, directory, registrations: [registration], taken: {} };
  const registry = await createRegistry(ctx, folder);
  let wired: Wired | undefined;
  let wiring: Promise<Wired> | undefined;
  const wire = () =>
    wiring ??= Promise.all([import("./wiring.ts"), registry.settle()])
      .then(([{ wireV2 }]) => wired = wireV2(ctx, folder, registry));

  for (const [domain, name] of LAZY_HOOKS) {
    const hook = ctx[domain].hook as (name: string, callback: (event: never) => Promise<void>) => Promise<unknown>;
    await hook(name, async (event) => await (wired ?? await wire())[name](event));
  }

  await ctx.command.transform((editor) => {
    if (optionsOf(folder.registrations).length === 0) return;
    const execute = async ({ sessionID }: { sessionID: string }) => (await wire()).showStatus(sessionID);
    editor.add({ name: STATUS_COMMAND, description: STATUS_DESCRIPTION, execute });
  });

  const stop = new AbortController();
  (async () => {
    for await (const event of ctx.event.subscribe({ signal: stop.signal })) {
      const isOurs = event.type === "plugin.updated" && (event.location?.directory ?? directory) === directory;
      (isOurs ? registry.settle() : wired?.event(event))?.catch((error) => runtime.log("error", String(error)));
    }
  })().catch((error) => stop.signal.aborted || runtime.log("error", `OpenCode's events have stopped: ${error}`));

  folders.set(directory, {
    registrations: folder.registrations,
    refresh: () => wired?.reload() ?? registry.reload(),
  });
  return async () => {
    folders.delete(directory);
    await wired?.close();
    stop.abort();
  };
}
