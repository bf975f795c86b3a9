import { z } from "zod";
import { counted } from "../../text/mod.ts";
import type { Companion } from "../companion.ts";
import { checkChanges } from "../consult/names.ts";
import { paragraphs } from "../consult/prompts.ts";
import { type Consultant, readDefaults } from "../store/defaults.ts";
import {
  archiveSession,
  createSavedSession,
  hasSession,
  readSession,
  type SavedMessage,
  type SavedSession,
  sessionIds,
} from "../store/sessions.ts";
import { type CompanionTool, defineTool, NAME_PARAMETER, TOOL_EFFECTS } from "./tool.ts";

const session_id = NAME_PARAMETER.optional().describe("Default: the active session");

/** The id that a caller gave, or else the active session's. Throws when there is neither. */
export function chosenId({ active }: Companion, id?: string): string {
  const chosen = id || active;
  if (chosen) return chosen;
  throw new Error("No session is active. Use opencode_start, or opencode_switch with an id from opencode_sessions.");
}

/** Settings in words. */
export function describeConsultant({ model, agent, variant }: Consultant): string {
  return `model ${model || "(OpenCode's default)"}, agent ${agent}, variant ${variant || "(none)"}`;
}

const summary = (session: SavedSession) =>
  `${describeConsultant(session)}, ${counted(session.messages.length, "message")}`;
const entry = ({ role, content, timestamp }: SavedMessage) => `## ${role} (${timestamp.slice(0, 19)})\n\n${content}`;

function listSessions({ runtime, directory, active }: Companion): string {
  const groups = { "Sessions:": [] as string[], "In other projects:": [] as string[], "Unreadable:": [] as string[] };
  for (const id of sessionIds(runtime)) {
    try {
      const session = readSession(runtime, id);
      if (id === active || (session.directory ?? directory) === directory) {
        groups["Sessions:"].push(`- ${id}${id === active ? " (active)" : ""}: ${summary(session)}`);
      } else groups["In other projects:"].push(`- ${id}: ${session.directory}`);
    } catch (error) {
      groups["Unreadable:"].push(`- ${(error as Error).message}`);
    }
  }
  const sections = Object.entries(groups).map(([title, lines]) => lines.length > 0 && [title, ...lines].join("\n"));
  return paragraphs(...sections) || "There are no sessions.";
}

/** The tools that manage sessions. */
export const SESSION_TOOLS: Record<string, CompanionTool> = {
  start: defineTool({
    description: "Start a named session and make it the active one.",
    effect: { ...TOOL_EFFECTS.sets, idempotentHint: false },
    input: {
      session_id: NAME_PARAMETER.describe("Letters, digits, _ and -"),
      model: NAME_PARAMETER.optional().describe("provider/model"),
      agent: NAME_PARAMETER.optional(),
      variant: NAME_PARAMETER.optional().describe("Reasoning level"),
    },
    async run(companion, { session_id: id, model, agent, variant }, { signal }) {
      const { runtime, directory, server } = companion;
      const taken = new Error(`The session "${id}" already exists. Use opencode_switch to continue it.`);
      if (hasSession(runtime, id)) throw taken;
      const { values } = readDefaults(runtime);
      const given = { model: model || undefined, agent, variant };
      const named = Object.values(given).some((name) => name !== undefined);
      const settings = { ...values, ...named && await server.use((opencode) => checkChanges(opencode, values, given)) };
      if (!await createSavedSession(runtime, { id, ...settings, directory }, signal)) throw taken;
      companion.active = id;
      return `Started session ${id}: ${describeConsultant(settings)}.`;
    },
  }),
  sessions: defineTool({ description: "List the sessions.", effect: TOOL_EFFECTS.looks, input: {}, run: listSessions }),
  switch: defineTool({
    description: "Make another session the active one.",
    effect: TOOL_EFFECTS.sets,
    input: { session_id: NAME_PARAMETER },
    run(companion, { session_id: id }) {
      const session = readSession(companion.runtime, id);
      companion.active = id;
      return `Switched to session ${id}: ${summary(session)}.`;
    },
  }),
  history: defineTool({
    description: "Show a session's latest messages.",
    effect: TOOL_EFFECTS.looks,
    input: { session_id, last_n: z.int().min(0).default(20) },
    run(companion, { session_id, last_n }) {
      const { id, messages } = readSession(companion.runtime, chosenId(companion, session_id));
      const latest = messages.slice(Math.max(0, messages.length - last_n));
      return paragraphs(
        `Session ${id}: the last ${latest.length} of ${counted(messages.length, "message")}.`,
        ...latest.map(entry),
      );
    },
  }),
  export: defineTool({
    description: "Return a session's whole transcript. Writes no file.",
    effect: TOOL_EFFECTS.looks,
    input: { session_id, format: z.enum(["markdown", "json"]).default("markdown") },
    run(companion, { session_id, format }) {
      const session = readSession(companion.runtime, chosenId(companion, session_id));
      const { id, model, agent, variant, created, messages } = session;
      if (format === "json") return JSON.stringify({ id, model, agent, variant, created, messages }, null, 2);
      return paragraphs(
        `# Session ${id}`,
        `Created ${created.slice(0, 19)}: ${summary(session)}.`,
        ...messages.map(entry),
      );
    },
  }),
  end: defineTool({
    description: "End a session: archive its transcript and delete it from OpenCode.",
    effect: TOOL_EFFECTS.removes,
    input: { session_id },
    async run(companion, { session_id }, { signal }) {
      const id = chosenId(companion, session_id);
      const { session: { opencode_session_id: counterpart }, archive } = await archiveSession(
        companion.runtime,
        id,
        signal,
      );
      if (companion.active === id) companion.active = undefined;
      const problem = counterpart && await companion.server.use(({ api }) => api.remove(counterpart))
        .then(() => "", (error: Error) => `OpenCode's own session ${counterpart} was not deleted. ${error.message}`);
      return paragraphs(`Ended session ${id}. Its transcript is kept in ${archive}.`, problem || "");
    },
  }),
};
