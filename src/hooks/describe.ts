import type { Hook } from "../setup/types.ts";

const LONGEST = 80;
const SECRETS: readonly [RegExp, string][] = [
  [/(:\/\/)[^\s/"']*@/g, "$1…@"],
  [/(https?:\/\/[^\s/?"']+)[^\s"']*/gi, "$1/…"],
  [/(\s(?:-u|--user)[ =]?["']?[^\s:]+:)\S+/g, "$1…"],
  [/(\b(?:mysql\w*|mariadb)\b[^|;&\n]{0,200}?\s-p)[^\s)]+/g, "$1…"],
  [/\b(Bearer|Basic)\s+[^\s"']+/gi, "$1 …"],
  [
    /((?:key|token|secret|pass(?:word|wd)?|auth)\w{0,20}["']?\s?[=:]\s?|--[\w-]{0,30}(?:key|token|secret|password) )("[^"]*"|'[^']*'|\S+)/gi,
    "$1…",
  ],
  [/\b(?:sk-|gh[pousr]_|github_pat_|xox[a-z]-|AKIA)[\w-]{8,}/g, "…"],
];

/** Takes out of a command line what commonly carries a secret: URL paths, header tokens and key-like values. */
export function withoutSecrets(text: string): string {
  return SECRETS.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text);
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
  const line = withoutSecrets(text.slice(0, 1000)).replace(/\s+/g, " ");
  return line.length > LONGEST ? `${line.slice(0, LONGEST - 1)}…` : line;
}
