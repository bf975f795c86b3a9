import { withoutSecrets } from "../runtime/secrets.ts";
import type { Hook } from "../setup/types.ts";

const LONGEST = 80;

/** A text as one line of at most `longest` characters, without its secrets. */
export function brief(text: string, longest: number): string {
  const line = withoutSecrets(text.slice(0, 1000)).replace(/\s+/g, " ");
  return line.length > longest ? `${line.slice(0, longest - 1)}…` : line;
}

/** A one-line name for a hook, fit for the screen and the log. */
export function describeHook({ handler }: Hook): string {
  const text = handler.type === "command"
    ? [handler.command, ...handler.args ?? []].join(" ")
    : handler.type === "http"
    ? handler.url
    : handler.type === "mcp_tool"
    ? `${handler.server}: ${handler.tool}`
    : `${handler.type}: ${handler.prompt}`;
  return brief(text, LONGEST);
}
