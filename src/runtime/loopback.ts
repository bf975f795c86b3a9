import { request } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { text } from "node:stream/consumers";

/** The only address that the companion listens on or calls. */
export const LOOPBACK = "127.0.0.1";

/** An HTTP request to a program on this machine. */
export interface LocalRequest {
  /** The port that it listens on. */
  port: number;
  /** The HTTP method. */
  method: string;
  /** The path and query. */
  path: string;
  /** The headers. */
  headers: Record<string, string>;
  /** The body. */
  body?: string;
  /** Gives up when aborted. */
  signal?: AbortSignal;
}

/** HTTP on this machine. `fetch` will not do: Node's gives up on a reply after five minutes, and Deno's uses proxies. */
export interface Loopback {
  /** Finds a port that nothing listens on. */
  freePort(): Promise<number>;
  /** Sends a request and reads the whole reply. */
  request(request: LocalRequest): Promise<{ status: number; body: string }>;
}

/** The loopback port on `node:http`. */
export const nodeLoopback: Loopback = {
  freePort: () =>
    new Promise((resolve, reject) => {
      const server = createServer().on("error", reject).listen(0, LOOPBACK, () => {
        const { port } = server.address() as AddressInfo;
        server.close(() => resolve(port));
      });
    }),
  request: ({ body, ...options }) =>
    new Promise((resolve, reject) => {
      request({ ...options, host: LOOPBACK, agent: false }, (response) => {
        text(response).then((body) => resolve({ status: response.statusCode ?? 0, body }), reject);
      }).on("error", reject).end(body);
    }),
};
