import type { Secrets } from "../../runtime/mod.ts";
import type { ModelList, OfferedAgent } from "./api.ts";
import type { Launch, LaunchedServer } from "./launch.ts";

/** A server that has just answered, and what it offers. */
export interface ReadyServer extends LaunchedServer {
  /** Its agents. They are listed anew for each use, since their rules change with the user's config. */
  agents: OfferedAgent[];
  /** Its models. */
  catalog: ModelList;
  /** Whether the bridge plugin is at work in it. */
  bridged: boolean;
  /** Adds the tokens that it holds now to the secrets. It never rejects. */
  learnSecrets(): Promise<void>;
}

/** One server, kept for as long as it is in use. */
export interface WarmServer {
  /** Does some work with the server, which is started first if none is running. `fresh` lists the models again. */
  use<T>(work: (opencode: ReadyServer) => T | Promise<T>, options?: { fresh?: boolean }): Promise<T>;
  /** Ends the server for good. */
  close(): void;
}

/** How a server is kept. */
export interface WarmOptions {
  /** How long it is kept after its last use. */
  idleSeconds: number;
  /** Learns the providers' keys. */
  secrets: Secrets;
  /** Sums up what the server must have loaded. When that changes, the next use gets a new server. */
  fingerprint(): string;
}

type Started = LaunchedServer & Pick<ReadyServer, "catalog" | "bridged">;
type Running = { stop: AbortController; fingerprint: string; users: number; ready: Promise<Started> };

/** Keeps one server warm: started on first use, replaced when it dies or is out of date, and ended when idle. */
export function keepWarm(launch: Launch, { idleSeconds, secrets, fingerprint }: WarmOptions): WarmServer {
  /** The server for the next use. */
  let current: Running | undefined;
  /** That one, and those that are out of date but still at work. */
  const alive = new Set<Running>();
  let idle: ReturnType<typeof setTimeout> | undefined;
  let closed = false;

  function end(running: Running): void {
    running.stop.abort();
    alive.delete(running);
    if (current === running) current = undefined;
  }

  /** A local provider takes any word as its key, often its own name, and redacting that would garble model names. */
  function learn({ models }: ModelList, found: string[]): void {
    secrets.add(found.filter((secret) => !models.some(({ name }) => name.includes(secret))));
  }

  async function listModels({ api }: LaunchedServer): Promise<ModelList> {
    const [catalog, stored] = await Promise.all([api.catalog(), api.storedSecrets()]);
    learn(catalog, [...catalog.secrets, ...stored]);
    return catalog;
  }

  function start(fingerprint: string): Running {
    const stop = new AbortController();
    const ready = launch(stop.signal).then(async (server) => {
      server.ended.then(() => end(running));
      return { ...server, catalog: await listModels(server), bridged: await server.isGuarded() };
    });
    const running = { stop, fingerprint, users: 0, ready };
    alive.add(running);
    return running;
  }

  async function reach(running: Running, listAgain: boolean): Promise<ReadyServer> {
    const server = await running.ready;
    if (listAgain) server.catalog = await listModels(server);
    const learnSecrets = () => server.api.storedSecrets().then((found) => learn(server.catalog, found), () => {});
    return { ...server, agents: await server.api.agents(), learnSecrets };
  }

  const use: WarmServer["use"] = async (work, options = {}) => {
    if (closed) throw new Error("The companion is shutting down.");
    clearTimeout(idle);
    const wanted = fingerprint();
    if (current?.fingerprint !== wanted && current?.users === 0) end(current);
    const warm = current?.fingerprint === wanted ? current : undefined;
    const running = current = warm ?? start(wanted);
    running.users++;
    try {
      const reached = await reach(running, !!warm && !!options.fresh).catch(async (error) => {
        end(running);
        // One that had started may have died a moment ago, before we heard of it, and is worth replacing.
        await running.ready;
        if (!warm) throw error;
      });
      return await (reached ? work(reached) : use(work, options));
    } finally {
      if (--running.users === 0) {
        if (running === current) idle = setTimeout(() => end(running), idleSeconds * 1000);
        else end(running);
      }
    }
  };

  return {
    use,
    close() {
      closed = true;
      clearTimeout(idle);
      alive.forEach(end);
    },
  };
}
