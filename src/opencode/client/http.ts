import { stripVTControlCharacters } from "node:util";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "jsonc-parser";
import type { Loopback } from "../../runtime/loopback.ts";

/** The first request for a folder loads its config and plugins, which may install packages. */
const PATIENCE_MS = 120_000;

/** JSON requests to one OpenCode server. Each rejects with a sentence that names the cause. */
export interface JsonClient {
  /** Sends a request that OpenCode answers at once. */
  send<T = void>(method: string, path: string, body?: unknown): Promise<T>;
  /** The same, for something that may not exist. */
  find<T = void>(method: string, path: string): Promise<T | undefined>;
  /** Posts a request that lasts as long as the model works. */
  wait<T = void>(path: string, body?: unknown): Promise<T>;
}

type Failure = { name?: string; _tag?: string; message?: string; data?: { path?: string; message?: string } };

function explain(body: string): string {
  const { name, _tag, message, data }: Failure = parse(body) ?? {};
  return [name ?? _tag, data?.path ?? headline(message ?? data?.message ?? "")].filter(Boolean).join(": ");
}

/** Connects to the server on a port, for work in one folder. */
export function jsonClient(loopback: Loopback, port: number, password: string, directory: string): JsonClient {
  const headers = {
    "authorization": `Basic ${btoa(`opencode:${password}`)}`,
    "content-type": "application/json",
    "x-opencode-directory": encodeURIComponent(directory),
  };
  const request = (method: string, path: string, body: unknown, signal?: AbortSignal) =>
    loopback.request({ port, method, path, headers, body: JSON.stringify(body), signal }).catch((error: Error) => {
      throw new Error(`OpenCode stopped answering (${error.message}). The next call starts it again.`);
    });
  async function quick(method: string, path: string, body?: unknown) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (true) {
      const reply = await request(method, path, body, signal);
      // OpenCode 2 is "unavailable" while a folder's plugins load.
      if (reply.status !== 503 || method !== "GET") return reply;
      await sleep(100);
    }
  }
  const read = ({ status, body }: { status: number; body: string }) => {
    if (status >= 300) throw new Error(`OpenCode answered with HTTP ${status}. ${explain(body)}`.trim());
    return body ? JSON.parse(body) : undefined;
  };
  return {
    send: (method, path, body) => quick(method, path, body).then(read),
    find: (method, path) => quick(method, path).then((reply) => reply.status === 404 ? undefined : read(reply)),
    wait: (path, body) => request("POST", path, body).then(read),
  };
}

/**
 * The line that says what went wrong. The lines after it may quote OpenCode's config file, keys included, and when
 * that file is broken we cannot learn what they are.
 */
export function headline(report: string): string {
  return stripVTControlCharacters(report).trim().split("\n", 1)[0] ?? "";
}
