import type { ModelReply, ReadyServer, TurnSettings } from "../../opencode/client/mod.ts";
import { settlesWithin } from "../../runtime/mod.ts";
import type { Companion, McpCall } from "../companion.ts";

const WATCH_MS = 250;
/** OpenCode retries a failing provider for a long time. We stop at this many failures, or at a longer pause. */
const MOST_FAILURES = 4;
const LONGEST_PAUSE_MS = 120_000;
/** How often the model is told to stop before we give up waiting for that. */
const INTERRUPTS = 20;
const NO_APPROVAL = "This needs the user's approval, and nobody can give it here. Answer without it.";

/** A tool call that has reached OpenCode. */
export interface Asking {
  /** The MCP server's state. */
  companion: Companion;
  /** The tool call. */
  call: McpCall;
  /** The running OpenCode. */
  opencode: ReadyServer;
}

/** The same, once it is known who is asked. */
export interface Consultation extends Asking {
  choice: TurnSettings;
}

/** Sends one prompt and gives the answer. Cancellation, the time limit and a failing provider stop the model. */
export async function runTurn(consultation: Consultation, session: string, prompt: string): Promise<ModelReply> {
  const { companion: { runtime, options, secrets }, call, opencode, choice } = consultation;
  const { api } = opencode;
  const model = choice.model ?? "The model";
  const deadline = runtime.now() + options.turnSeconds * 1000;

  async function reasonToStop(): Promise<string | undefined> {
    if (call.signal.aborted) return "The call was cancelled.";
    if (runtime.now() > deadline) {
      return `${model} gave no answer within ${options.turnSeconds} s. CLAUDE_BRIDGE_COMPANION_TIMEOUT sets that limit.`;
    }
    // Errors here mean that another turn answered the same request first, or that the prompt itself is about to fail.
    await api.refuseApprovals(NO_APPROVAL).catch(() => {});
    const retry = await api.retrying(session).catch(() => undefined);
    const hopeless = retry && (retry.failures >= MOST_FAILURES || retry.at - runtime.now() > LONGEST_PAUSE_MS);
    return hopeless ? `${model} keeps failing: ${retry.message}` : undefined;
  }

  call.signal.throwIfAborted();
  const answer = api.prompt(session, secrets.redact(prompt), choice);
  while (!await settlesWithin(answer, WATCH_MS)) {
    const reason = await reasonToStop();
    if (!reason) continue;
    // An interrupt does nothing before the turn has begun, so it is repeated until the turn ends.
    for (let tries = 0; tries < INTERRUPTS; tries++) {
      await api.interrupt(session);
      if (await settlesWithin(answer, WATCH_MS)) break;
    }
    throw new Error(reason);
  }

  // OpenCode may have renewed a token for this very turn, and an error may quote it as well as an answer.
  const reply = await answer.finally(() => opencode.learnSecrets());
  if (!reply.text.trim()) throw new Error(`${reply.model} gave an empty answer.`);
  const note = reply.cut ? "\n\n[The answer reached the model's output limit and is incomplete.]" : "";
  return { ...reply, text: secrets.redact(reply.text.trim()) + note };
}

/** Deletes an OpenCode session that is of no more use. Failing to costs some disk space, and is only logged. */
export function discardSession({ companion, opencode }: Consultation, session: string): Promise<void> {
  return opencode.api.remove(session)
    .catch(() => companion.runtime.log("warn", `OpenCode's session ${session} could not be deleted.`));
}

/** Asks one question in a session of its own, which is then deleted. */
export async function askOnce(consultation: Consultation, title: string, prompt: string): Promise<ModelReply> {
  consultation.call.signal.throwIfAborted();
  const session = await consultation.opencode.api.create(title, consultation.choice);
  try {
    return await runTurn(consultation, session, prompt);
  } finally {
    await discardSession(consultation, session);
  }
}
