import { withoutSecrets } from "../runtime/mod.ts";
import type { Hook } from "../setup/mod.ts";
import type { HookRun } from "./types.ts";

const LONGEST_NAME = 80;
/** Masking secrets in a longer text would be slow. */
const LONGEST_MASKED = 10_000;

/**
 * A text as one line of at most `longest` characters, without its secrets. The middle is what goes, because a command
 * tends to end with the name of its script.
 */
export function abridged(text: string, longest: number): string {
  const line = withoutSecrets(text.slice(0, LONGEST_MASKED)).replace(/\s+/g, " ");
  if (text.length > LONGEST_MASKED) return `${line.slice(0, longest - 1)}…`.toWellFormed();
  if (line.length <= longest) return line;
  const head = Math.floor(longest / 3);
  return `${line.slice(0, head)}…${line.slice(head + 1 - longest)}`.toWellFormed();
}

/** What a hook runs, as one line that is fit for the screen and the log. */
export function describeHook({ handler }: Hook): string {
  const text = handler.type === "command"
    ? [handler.command, ...handler.args ?? []].join(" ")
    : handler.type === "http"
    ? handler.url
    : handler.type === "mcp_tool"
    ? `${handler.server}: ${handler.tool}`
    : `${handler.type}: ${handler.prompt}`;
  return abridged(text, LONGEST_NAME);
}

/** A word or two for what a run came to. */
export function summarizeRun({ verdict, failure, background }: HookRun): string {
  const effects = [
    background && "background",
    failure && "failed",
    verdict.block !== undefined && "block",
    verdict.permission,
    verdict.halt !== undefined && "end turn",
    verdict.updatedInput && "new input",
    verdict.updatedOutput !== undefined && "new output",
    verdict.withheld !== undefined && "output withheld",
    verdict.context.length > 0 && "context",
  ];
  return effects.filter(Boolean).join(", ") || "no decision";
}
