import { provide } from "./hosts.ts";
import { type Child, launch, waitForOutput } from "./process.ts";
import type { Stage } from "./stage.ts";

/** A running `opencode serve`. Declare it with `await using`, which stops it. */
export interface Server extends AsyncDisposable {
  url: string;
  child: Child;
  /**
   * Calls a route, such as `/agent` on version 1 or `/api/agent` on version 2, for the stage's folder. It posts when
   * given a body. Returns the reply, without version 2's `data` wrapper, and throws on an HTTP error.
   */
  api<T = unknown>(route: string, body?: unknown, method?: string): Promise<T>;
}

/** The password of every test server. */
export const PASSWORD = "placeholder";

/** Starts the stage's version of OpenCode as a server on loopback. It is ended after `seconds` at the latest. */
export async function startServer({ host, cwd, env }: Stage, seconds = 300): Promise<Server> {
  const isVersion2 = host === "opencode2";
  const argv = [provide(host), "serve", "--port", "0", ...(isVersion2 ? ["--stdio"] : ["--hostname", "127.0.0.1"])];
  const secrets = { [isVersion2 ? "OPENCODE_PASSWORD" : "OPENCODE_SERVER_PASSWORD"]: PASSWORD };
  const child = launch(argv, { cwd, env: { ...env, ...secrets }, seconds });
  const [url] = await waitForOutput(child, /http:\/\/[\w.]+:\d+(?=\D)/);
  const headers = {
    authorization: `Basic ${btoa(`opencode:${PASSWORD}`)}`,
    "content-type": "application/json",
    "x-opencode-directory": encodeURIComponent(cwd),
  };
  return {
    url,
    child,
    async api(route, body, method = body ? "POST" : "GET") {
      const response = await fetch(url + route, { method, headers, body: JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${route} answered ${response.status}: ${text}`);
      const reply = text ? JSON.parse(text) : undefined;
      return isVersion2 ? reply?.data ?? reply : reply;
    },
    async [Symbol.asyncDispose]() {
      // Version 2 runs its plugins' clean-up when its input closes. Version 1 has no such way out.
      if (isVersion2) child.end();
      else child.kill();
      await child.finished;
    },
  };
}
