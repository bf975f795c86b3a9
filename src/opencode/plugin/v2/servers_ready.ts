import { mcpSpelling } from "../../../claude/mod.ts";
import type { V2 } from "./state.ts";

const STARTUP_MS = 30_000;
/** A connected server's tools appear a moment later. One that has none is waited for this long. */
const TOOLS_MS = 1000;
const POLL_MS = 20;

async function until(now: () => number, limit: number, isDone: () => Promise<boolean>): Promise<void> {
  for (const end = now() + limit; !await isDone() && now() < end;) {
    await new Promise((done) => setTimeout(done, POLL_MS));
  }
}

/** Learns the names of OpenCode's servers, and waits for Claude's to offer their tools, which OpenCode 2 does not. */
export async function awaitServers(v2: V2): Promise<void> {
  const { ctx, folder: { runtime, loaded: { catalogue, setup } } } = v2;
  const list = async () => (await ctx.mcp.list()).data;
  v2.servers = (await list()).map(({ name }) => name);
  if (v2.servers.length === 0 || (catalogue.servers.size === 0 && setup.hooks.length === 0)) return;

  await (v2.serversReady ??= (async () => {
    const limit = Number(setup.settings.env.MCP_TIMEOUT ?? runtime.env.MCP_TIMEOUT) || STARTUP_MS;
    await until(runtime.now, limit, async () => (await list()).every(({ status }) => status.status !== "pending"));
    const connected = (await list()).filter(({ status }) => status.status === "connected");
    await until(runtime.now, TOOLS_MS, async () => {
      const tools = await ctx.tool.list();
      return connected.every(({ name }) => tools.some(({ id }) => id.startsWith(`${mcpSpelling(name)}_`)));
    });
  })());
  // Only where one server's name starts another's does a tool's id not tell its server.
  const names = v2.servers.map(mcpSpelling);
  if (!names.some((name) => names.some((other) => other.startsWith(`${name}_`)))) return;
  v2.serverOfTool = new Map(
    (await ctx.tool.list()).flatMap(({ id, options }) =>
      names.includes(mcpSpelling(options?.namespace ?? "")) ? [[id, options!.namespace!]] : []
    ),
  );
}
