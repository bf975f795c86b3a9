import { mcpSpelling } from "../../../claude/mod.ts";
import { noteStarting, timeLimitsOf, waitBriefly } from "../servers.ts";
import type { V2 } from "./state.ts";

/** A connected server's tools appear a moment later. One that has none is waited for this long. */
const TOOLS_MS = 1000;
const POLL_MS = 40;

async function until(now: () => number, limit: number, isDone: () => Promise<boolean>): Promise<void> {
  for (const end = now() + limit; !await isDone() && now() < end;) {
    await new Promise((done) => setTimeout(done, POLL_MS));
  }
}

/** Only where one server's name starts another's does a tool's id not tell its server. */
async function learnServerOfEachTool(v2: V2): Promise<void> {
  const names = v2.servers.map(mcpSpelling);
  if (!names.some((name) => names.some((other) => other.startsWith(`${name}_`)))) return;
  v2.serverOfTool = new Map(
    (await v2.ctx.tool.list()).flatMap(({ id, options }) =>
      names.includes(mcpSpelling(options?.namespace ?? "")) ? [[id, options!.namespace!]] : []
    ),
  );
}

/** Resolves once a server offers its tools, or has failed. */
async function followStart(v2: V2, name: string): Promise<void> {
  const { ctx, folder: { runtime, loaded } } = v2;
  const status = async () => (await ctx.mcp.list()).data.find((server) => server.name === name)?.status.status;
  await until(runtime.now, timeLimitsOf(runtime, loaded.setup).startup, async () => await status() !== "pending");
  if (await status() !== "connected") return;
  const hasTools = async () => (await ctx.tool.list()).some(({ id }) => id.startsWith(`${mcpSpelling(name)}_`));
  await until(runtime.now, TOOLS_MS, hasTools);
  await learnServerOfEachTool(v2);
}

/** Learns the names of OpenCode's servers, and gives them a moment to offer their tools, which OpenCode 2 does not. */
export async function awaitServers(v2: V2): Promise<void> {
  const { ctx, starting, folder: { runtime, loaded: { catalogue, setup } } } = v2;
  v2.servers = (await ctx.mcp.list()).data.map(({ name }) => name);
  if (v2.servers.length === 0 || (catalogue.servers.size === 0 && setup.hooks.length === 0)) return;
  if (!v2.serversReady) { for (const name of v2.servers) noteStarting(runtime, starting, name, followStart(v2, name)); }
  await (v2.serversReady ??= waitBriefly(starting));
  await learnServerOfEachTool(v2);
}
