import type { ModelReply, ReadyServer } from "../../opencode/client/mod.ts";
import { withLock } from "../../runtime/mod.ts";
import type { Companion, McpCall } from "../companion.ts";
import type { Attachment } from "../input/attachments.ts";
import { readDefaults } from "../store/defaults.ts";
import { storeLock } from "../store/files.ts";
import {
  changeSession,
  createSavedSession,
  hasSession,
  type SavedSession,
  timedName,
  timestamp,
} from "../store/sessions.ts";
import { accessFor, checkMaterial, rulesFor } from "./access.ts";
import { mapChunks } from "./map_chunks.ts";
import { divide, type Material } from "./material.ts";
import { resolveNames } from "./names.ts";
import {
  fileFacts,
  framing,
  LEAD_INS,
  numberedListing,
  paragraphs,
  recap,
  reviewInstructions,
  tagged,
} from "./prompts.ts";
import { type Asking, type Consultation, discardSession, runTurn } from "./turn.ts";

/** A message for the active session. */
export interface Inquiry {
  /** The tool that asks. */
  kind: keyof typeof LEAD_INS | "review";
  /** The caller's words. */
  text: string;
  /** What goes with them. */
  files: Attachment[];
  /** A hint at the field. */
  domain?: string;
  /** What the transcript shows in place of the text. */
  record?: string;
}

/** An answer, and what it changes in the session file. */
type Outcome = Pick<ModelReply, "text" | "model"> & { changes: Partial<SavedSession> };

/** The active session's id. With none, a session is started with the defaults. */
function activeSession(
  companion: Companion,
  opencode: ReadyServer,
  kind: string,
  { signal }: McpCall,
): Promise<string> {
  const { runtime, directory } = companion;
  // Under a lock, so that first questions which arrive together share one session.
  return withLock(runtime, storeLock(runtime, `@start-${runtime.pid}`), signal, async () => {
    // Another server may have ended it.
    if (companion.active && hasSession(runtime, companion.active)) return companion.active;
    const { values } = readDefaults(runtime);
    // A wrong default must not be saved in a session, where it would outlive its correction.
    resolveNames(opencode, values);
    const name = timedName(runtime, kind);
    for (let attempt = 1;; attempt++) {
      const id = attempt === 1 ? name : `${name}-${attempt}`;
      if (await createSavedSession(runtime, { id, ...values, directory }, signal)) return companion.active = id;
    }
  });
}

/** The settings of one turn. `plan` borrows its agent, and keeps the session's model. */
async function choose(asking: Asking, session: SavedSession, { kind, files }: Inquiry) {
  const { companion, opencode } = asking;
  const { agent: own, ...names } = resolveNames(opencode, session);
  const agent = kind === "plan" && opencode.agents.find(({ name }) => name === "plan") || own;
  await checkMaterial(asking, agent, files);
  return { ...names, agent: agent.name, rules: rulesFor(agent, accessFor(companion, opencode, kind === "discuss")) };
}

/**
 * Puts a prompt to the session's counterpart in OpenCode. Where there is none, or it is gone, or it belongs to another
 * project, a new one is made and told the transcript. The old one stays, as it holds more than the transcript does.
 */
async function converse(consultation: Consultation, session: SavedSession, question: Inquiry, body: string) {
  const { opencode: { api }, choice } = consultation;
  const { opencode_session_id: known, messages, unsent = 0 } = session;
  const resumed = !!known && await api.resume(known, choice);
  const id = resumed ? known : await api.create(`Companion: ${session.id}`, choice);
  const framed = resumed && !!session.framed;
  const { kind, domain, files } = question;
  const instructions = kind === "review"
    ? reviewInstructions(files)
    : paragraphs(framing(!framed, domain), LEAD_INS[kind]);
  const missed = resumed ? messages.slice(messages.length - unsent) : messages;

  const reply = await runTurn(consultation, id, paragraphs(recap(missed), instructions, body)).catch(async (error) => {
    if (!resumed) await discardSession(consultation, id);
    throw error;
  });
  return { ...reply, changes: { opencode_session_id: id, framed: framed || kind !== "review", unsent: 0 } };
}

/** Answers a question. The notes on chunks are merged inside the session, so that a follow-up knows them. */
async function answer(consultation: Consultation, session: SavedSession, question: Inquiry, material: Material) {
  const { call, choice } = consultation;
  const { kind, text, files, domain } = question;
  const request = paragraphs(fileFacts(files), tagged("request", text));
  const body = paragraphs(request, numberedListing(material.whole));
  if (material.chunks.length === 0) return await converse(consultation, session, question, body);

  // Readers work side by side, so none of them may write.
  const { rules } = await choose(consultation, session, { ...question, kind: "review" });
  const readers = { ...consultation, choice: { ...choice, rules } };
  const brief = paragraphs(domain && `The field is ${JSON.stringify(domain)}.`, request);
  const notes = await mapChunks(readers, material.chunks, brief, kind === "review");
  call.progress("Merging the parts");
  const merged = await converse(consultation, session, question, paragraphs(body, notes.prompt))
    .catch((error: Error): Outcome => {
      call.signal.throwIfAborted();
      const text = paragraphs(`The notes on the parts could not be merged. ${error.message}`, notes.unmerged);
      return { text, model: choice.model ?? "", changes: { unsent: (session.unsent ?? 0) + 2 } };
    });
  return { ...merged, text: paragraphs(merged.text, notes.warning) };
}

/** Asks the active session a question, and records the exchange. A failure leaves the session as it was. */
export function consult(companion: Companion, question: Inquiry, call: McpCall): Promise<string> {
  const { runtime, directory, server, secrets } = companion;
  const material = divide(question.files, question.kind === "review" ? "all" : "each");
  const message = (role: string, text: string) => ({
    role,
    content: secrets.redact(text),
    timestamp: timestamp(runtime),
  });

  return server.use(async (opencode) => {
    const id = await activeSession(companion, opencode, question.kind, call);
    return changeSession(runtime, id, call.signal, async (session) => {
      const asked = message("user", question.record ?? question.text);
      const choice = await choose({ companion, call, opencode }, session, question);
      call.progress(`Asking ${choice.model ?? "OpenCode"}`);
      const { text, model, changes } = await answer({ companion, call, opencode, choice }, session, question, material);
      return {
        changes: { ...changes, directory, model: session.model || model },
        added: [asked, message("assistant", text)],
        result: paragraphs(text, `(${[model, choice.variant, `session ${id}`].filter(Boolean).join(", ")})`),
      };
    });
  });
}
