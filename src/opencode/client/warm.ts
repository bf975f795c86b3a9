import type { Options } from "../../companion/options.ts";
import type { Secrets } from "../../runtime/secrets.ts";
import type { Agent, Catalog } from "./api.ts";
import type { Launch, Server } from "./launch.ts";

/** A server that has just answered, and what it offers. */
export interface OpenCode extends Server {
  /** Its agents, as of this use, because their rules follow the user's config. */
  agents: Agent[];
  /** Its models. */
  catalog: Catalog;
  /** Whether the bridge plugin is at work in it. */
  bridged: boolean;
}

/** One server, kept for as long as it is in use. */
export interface WarmServer {
  /** Does some work with the server, which is started first if none is running. `fresh` lists the models again. */
  use<T>(work: (opencode: OpenCode) => T | Promise<T>, options?: { fresh?: boolean }): Promise<T>;
  /** Ends the server for good. */
  close(): void;
}

type Started = Server & Pick<OpenCode, "catalog" | "bridged">;
type Running = { stop: AbortController; ready: Promise<Started> };

/** Keeps one server warm: started on first use, replaced when it dies, and ended when it has been idle. */
export function keepWarm(launch: Launch, secrets: Secrets, { idleSeconds, nested }: Options): WarmServer {
  let running: Running | undefined;
  let idle: ReturnType<typeof setTimeout> | undefined;
  let users = 0;
  let closed = false;

  function end(which = running): void {
    which?.stop.abort();
    if (running === which) running = undefined;
  }

  async function listModels({ api }: Server): Promise<Catalog> {
    const catalog = await api.catalog();
    // Local providers take any word as their key, and it is often their own name.
    secrets.add(catalog.secrets.filter((secret) => !catalog.models.some(({ name }) => name.includes(secret))));
    return catalog;
  }

  function start(): Running {
    const stop = new AbortController();
    const ready = launch(stop.signal).then(async (server) => {
      server.ended.then(() => end(started));
      return { ...server, catalog: await listModels(server), bridged: await server.api.hasBridge() };
    });
    const started = { stop, ready };
    return started;
  }

  async function reach(fresh: boolean): Promise<OpenCode> {
    if (nested) throw new Error("The companion cannot be consulted from inside one of its own consultations.");
    if (closed) throw new Error("The companion is shutting down.");
    const wasWarm = running !== undefined;
    const current = running ??= start();
    const server = await current.ready.catch((error) => {
      end(current);
      throw error;
    });
    try {
      if (fresh && wasWarm) server.catalog = await listModels(server);
      return { ...server, agents: await server.api.agents() };
    } catch (error) {
      // It may have died a moment ago, before we heard of it.
      end(current);
      if (wasWarm) return reach(fresh);
      throw error;
    }
  }

  return {
    async use(work, { fresh = false } = {}) {
      clearTimeout(idle);
      users++;
      try {
        return await work(await reach(fresh));
      } finally {
        if (--users === 0 && running) idle = setTimeout(() => end(), idleSeconds * 1000);
      }
    },
    close() {
      closed = true;
      clearTimeout(idle);
      end();
    },
  };
}
