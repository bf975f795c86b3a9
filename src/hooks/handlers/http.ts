import { matchesWildcard } from "../../text/wildcard.ts";
import type { Handler } from "../../setup/types.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";
import { inheritedEnv } from "./command.ts";

const BODY_LIMIT = 8 * 1024 * 1024;

/** Runs an `http` handler: posts the payload, and reads a successful reply's JSON as the hook's output. */
export async function runHttp(
  { url, headers = {}, allowedEnvVars = [] }: Extract<Handler, { type: "http" }>,
  payload: Payload,
  context: HookContext,
  signal: AbortSignal,
): Promise<HandlerOutput> {
  if (context.setup.settings.allowedHttpHookUrls?.some((pattern) => matchesWildcard(pattern, url)) === false) {
    throw new Error("its URL is not in allowedHttpHookUrls");
  }
  const env = inheritedEnv(context);
  const fill = (value: string) =>
    value
      .replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced, bare) =>
        allowedEnvVars.includes(braced ?? bare) && env[braced ?? bare] || "")
      .replace(/[\r\n\0]/g, "");

  const response = await context.runtime.fetch(url, {
    method: "POST",
    headers: [
      ["content-type", "application/json"],
      ...Object.entries(headers).flatMap(([name, value]) => /^content-type$/i.test(name) ? [] : [[name, fill(value)]]),
    ] as [string, string][],
    body: JSON.stringify(payload),
    // A redirect would carry the payload past the list of allowed URLs.
    redirect: "manual",
    signal,
  }).catch(() => {
    // The runtime's own message may quote the URL or a header.
    throw new Error("its server could not be reached");
  });

  let stdout = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if ((stdout += text).length > BODY_LIMIT) throw new Error("its reply is too large");
  }
  if (!response.ok) throw new Error(`its server answered ${response.status}`);
  if (stdout.trim() && !stdout.trimStart().startsWith("{")) throw new Error("its reply is not JSON");
  return { code: 0, stdout, stderr: "" };
}
