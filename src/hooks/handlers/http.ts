import type { Handler, Settings } from "../../setup/mod.ts";
import { matchesWildcard } from "../../text/mod.ts";
import { inheritedEnv } from "../environment.ts";
import { OUT_OF_RESOURCES } from "../load_limit.ts";
import type { HandlerOutput, HookContext, Payload } from "../types.ts";

type HttpHandler = Extract<Handler, { type: "http" }>;

const BODY_LIMIT = 8 * 1024 * 1024;

/** Whether the settings let an http hook post to a URL. */
export function mayPostTo(url: string, { allowedHttpHookUrls }: Settings): boolean {
  return allowedHttpHookUrls?.some((pattern) => matchesWildcard(pattern, url)) ?? true;
}

/** The list that keeps a variable out of an http hook's headers, if one does. */
export function listLacking(name: string, handler: HttpHandler, settings: Settings): string | undefined {
  if (!handler.allowedEnvVars?.includes(name)) return "allowedEnvVars";
  return settings.httpHookAllowedEnvVars?.includes(name) === false ? "httpHookAllowedEnvVars" : undefined;
}

function headersOf(handler: HttpHandler, context: HookContext): [string, string][] {
  const valueOf = (name: string) => !listLacking(name, handler, context.setup.settings) && inheritedEnv(context)[name];
  const fill = (text: string) =>
    text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced, bare) => valueOf(braced ?? bare) || "").replace(/[\r\n\0]/g, "");
  const own = Object.entries(handler.headers ?? {}).filter(([name]) => !/^content-type$/i.test(name));
  return [["content-type", "application/json"], ...own.map(([name, text]): [string, string] => [name, fill(text)])];
}

/** Runs an `http` handler: posts the payload, and reads a successful reply's JSON as the hook's output. */
export async function runHttp(
  handler: HttpHandler,
  payload: Payload,
  context: HookContext,
  signal: AbortSignal,
): Promise<HandlerOutput> {
  if (!mayPostTo(handler.url, context.setup.settings)) throw new Error("its URL is not in allowedHttpHookUrls");
  let response: Response;
  try {
    response = await context.runtime.fetch(handler.url, {
      method: "POST",
      headers: headersOf(handler, context),
      body: JSON.stringify(payload),
      // A redirect would carry the payload past the list of allowed URLs.
      redirect: "manual",
      signal,
    });
  } catch (error) {
    // The runtime's own message is not passed on, as it may quote the URL or a header.
    const { code, message, cause } = error as Error & { code?: string };
    const starved = OUT_OF_RESOURCES.test(`${code} ${message} ${cause}`);
    return { stdout: "", stderr: "its server could not be reached", starved };
  }

  let stdout = "";
  for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    if ((stdout += text).length > BODY_LIMIT) break;
  }
  if (!response.ok) throw new Error(`its server answered ${response.status}`);
  if (stdout.trim() && !stdout.trimStart().startsWith("{")) throw new Error("its reply is not JSON");
  return { code: 0, stdout, stderr: "", truncated: stdout.length > BODY_LIMIT };
}
