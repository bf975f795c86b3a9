import { removeSavedOutput } from "../../tools/output.ts";
import { toUse } from "../../tools/translate.ts";
import type { SessionHooks } from "./api.ts";
import { type V2, v2Notes } from "./state.ts";

// When a background shell ends, OpenCode stores its output as a message, and calls no hook. So hooks see it just before
// the first request that would carry it, and their version takes its place in every request.

/** How such a message starts. The groups are all of that, the shell's id, and its command. */
const OPENING = /(<shell id="([^"]+)" state="\w+" command="(.*?)">\n)/.source;
/** One with its output: by itself, or among the messages that a compaction has kept. */
const ALONE = new RegExp(`^${OPENING}(.*)(?=\\n</shell>$)`, "gs");
const KEPT = new RegExp(
  String.raw`(?<=\[Synthetic context\]: )${OPENING}(.*?)(?=\n</shell>\n+(?:\[[A-Z][^\]\n]*\]|</recent-context>))`,
  "gs",
);

/** Where the hooks' versions are stored, so that a resumed session neither shows the output nor runs them again. */
export const shellsKey = (sessionId: string): string => `shells/1/${sessionId}`;

/** What the model reads of one shell's output. */
async function shownOutput(v2: V2, sessionId: string, id: string, command: string, output: string): Promise<string> {
  const { bridge, ctx: { storage } } = v2;
  const shown = v2Notes(v2, sessionId).shellOutputs ??=
    await storage.get(shellsKey(sessionId)) as Record<string, string | null> | undefined ?? {};
  if (!Object.hasOwn(shown, id)) {
    const interrupt = bridge.session(sessionId)?.turn.interrupt;
    const use = toUse(v2, id, "shell", { command, background: true });
    const { replacement, context } = await bridge.afterBackgroundShell(sessionId, use, output);
    // An interrupt has ended the hooks, and this request with them. They get another go before the next.
    if (interrupt?.aborted) return "";
    if (replacement) removeSavedOutput(v2.folder, output);
    const text = [replacement?.text ?? output, ...context].join("\n\n");
    shown[id] = text === output ? null : text;
    await storage.set(shellsKey(sessionId), shown);
  }
  return shown[id] ?? output;
}

async function withShownOutputs(v2: V2, sessionId: string, text: string): Promise<string> {
  const pattern = text.startsWith("<shell") ? ALONE : KEPT;
  const shown: string[] = [];
  for (const [, opening, id = "", command = "", output = ""] of text.matchAll(pattern)) {
    shown.push(opening + await shownOutput(v2, sessionId, id, command, output));
  }
  return text.replace(pattern, () => shown.shift()!);
}

/** Puts the output of each background shell in a request through PostToolUse hooks, once. */
export async function screenBackgroundShells(v2: V2, { sessionID, messages }: SessionHooks["title"]): Promise<void> {
  for (const [index, message] of messages.entries()) {
    const [part, ...rest] = message.content;
    if (message.role !== "user" || part?.type !== "text" || !part.text.includes('<shell id="')) continue;
    const text = await withShownOutputs(v2, sessionID, part.text);
    messages[index] = { ...message, content: [{ ...part, text }, ...rest] } as typeof message;
  }
}
