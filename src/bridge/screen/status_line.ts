import { join } from "node:path";
import { inheritedEnv, sessionsFolder } from "../../hooks/mod.ts";
import { type Outcome, shellCommand } from "../../runtime/mod.ts";
import { counted } from "../../text/mod.ts";
import type { Entry, Usage } from "../../transcript/mod.ts";
import { openSession } from "../session/sessions.ts";
import { type BridgeState, rootOf, type Session } from "../session/state.ts";

/** The release of Claude Code whose payload this follows. Scripts compare it to know which fields they get. */
const PAYLOAD_VERSION = "2.1.358";
const TIMEOUT_SECONDS = 30;
/** Characters of output after which a command is ended. Its beginning is still shown. */
const LONGEST_OUTPUT = 16_000;
/** The most differing lines that one edit is compared for. */
const LONGEST_EDIT = 2000;

/** What a terminal UI shows at the moment, as far as a status line depends on it. */
export interface Showing {
  /** Absent on the home screen. */
  sessionId?: string;
  model?: { id: string; name: string; contextSize: number };
  /** The latest reply that is complete. */
  reply?: { id: string; usage: Usage };
  /** Dollars so far. */
  cost: number;
  /** Time spent waiting for the model. */
  modelMs: number;
  busy: boolean;
  columns: number;
  rows: number;
}

/** What the `statusLine` command printed, and how to show it. */
export interface StatusOutput {
  /** It may hold any escape code. Empty when the command failed. */
  text: string;
  padding: number;
  /** Seconds after which to run it again, even if nothing has changed. */
  refreshInterval?: number;
}

/** What is known of a conversation since its status line first ran. */
interface Progress {
  since: number;
  /** Stands for the state of the conversation when it was last read. */
  read?: string;
  /** The keys of the edits that have been counted. They outlast a compaction, which the history does not. */
  counted: Set<string>;
  added: number;
  removed: number;
}

/** What stands in for a session on the home screen, where Claude Code already has one. */
const NO_SESSION = "00000000-0000-0000-0000-000000000000";
const progresses = new WeakMap<Session, Progress>();
const failures = new WeakMap<BridgeState, string | undefined>();

/** Why the status line's latest run showed nothing, if it failed. */
export const statusLineFailure = (bridge: BridgeState): string | undefined => failures.get(bridge);

async function countEdits(progress: Progress, history: Entry[]): Promise<void> {
  const succeeded = new Set(history.flatMap((entry) => entry.type === "result" && !entry.failed ? entry.id : []));
  for (const entry of history) {
    if (entry.type !== "call" || !succeeded.has(entry.id) || progress.counted.has(entry.key)) continue;
    const { old_string: before = "", new_string: replacement, content } = entry.input;
    const after = { Edit: replacement, Write: content }[entry.name];
    if (typeof before !== "string" || typeof after !== "string") continue;
    progress.counted.add(entry.key);
    const { diffLines } = await import("diff");
    const changes = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: LONGEST_EDIT }) ??
      [...diffLines(before, ""), ...diffLines("", after)];
    for (const { added, removed, count } of changes) {
      if (added || removed) progress[added ? "added" : "removed"] += count;
    }
  }
}

/** Brings the transcript and the counts up to date. The history is read only when the conversation has moved on. */
async function catchUp({ host, runtime }: BridgeState, session: Session, { reply, busy }: Showing): Promise<Progress> {
  const progress = progresses.get(session) ?? { since: runtime.now(), counted: new Set(), added: 0, removed: 0 };
  progresses.set(session, progress);
  const state = `${reply?.id} ${busy}`;
  if (progress.read === state) return progress;
  progress.read = state;
  const history = await host.history(session.id);
  // A line is written once, so text that may still grow has to wait.
  const settled = busy ? history.slice(0, history.findLastIndex(({ type }) => type !== "text") + 1) : history;
  session.hooks.transcript.invalidate();
  await Promise.all([session.hooks.transcript.update(() => Promise.resolve(settled)), countEdits(progress, history)]);
  return progress;
}

function contextWindow({ model, reply }: Showing): Record<string, unknown> & { total_input_tokens: number } {
  const usage = reply?.usage;
  const input = usage ? usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens : 0;
  // Scripts divide by the size, which OpenCode does not know of every model.
  const size = model?.contextSize || 200_000;
  const used = usage ? Math.min(100, Math.round(input / size * 100)) : null;
  return {
    total_input_tokens: input,
    total_output_tokens: usage?.output_tokens ?? 0,
    context_window_size: size,
    current_usage: usage ?? null,
    used_percentage: used,
    remaining_percentage: used === null ? null : 100 - used,
  };
}

async function payloadOf(bridge: BridgeState, showing: Showing): Promise<{ session_id: string }> {
  const { runtime, setup: { places: { project }, settings, permissions } } = bridge;
  const { sessionId, model, cost, modelMs } = showing;
  const session = sessionId ? rootOf(await openSession(bridge, sessionId)) : undefined;
  const progress = session && await catchUp(bridge, session, showing).catch((error) => {
    runtime.log("warn", `Could not bring the status line's transcript up to date: ${error}`);
    return progresses.get(session);
  });
  const context = contextWindow(showing);
  const payload = {
    session_id: session?.id ?? NO_SESSION,
    transcript_path: session?.hooks.transcript.path ?? join(sessionsFolder(runtime), `${NO_SESSION}.jsonl`),
    cwd: project,
    prompt_id: session?.life.started ? session.turn.id : undefined,
    model: { id: model?.id ?? "", display_name: model?.name.replace(/^Claude | \(latest\)$/g, "") ?? "" },
    workspace: { current_dir: project, project_dir: project, added_dirs: permissions.additionalDirectories },
    version: PAYLOAD_VERSION,
    output_style: { name: settings.outputStyle ?? "default" },
    cost: {
      total_cost_usd: cost,
      total_duration_ms: progress ? runtime.now() - progress.since : 0,
      total_api_duration_ms: modelMs,
      total_lines_added: progress?.added ?? 0,
      total_lines_removed: progress?.removed ?? 0,
    },
    context_window: context,
    exceeds_200k_tokens: context.total_input_tokens > 200_000,
    fast_mode: false,
  };
  return payload;
}

function failureOf({ ending, code }: Outcome): string | undefined {
  if (ending === "timeout") return `It ran for more than ${counted(TIMEOUT_SECONDS, "second")}.`;
  if (ending === "failed") return "It could not start.";
  if (ending === "exited" && code !== 0) return code === null ? "A signal ended it." : `It exited with ${code}.`;
}

/** Runs the `statusLine` command, if there is one. */
export async function runStatusLine(bridge: BridgeState, showing: Showing): Promise<StatusOutput | undefined> {
  const { runtime, setup } = bridge;
  if (!setup.settings.statusLine) return void failures.delete(bridge);
  const { command, padding, refreshInterval } = setup.settings.statusLine;
  const payload = await payloadOf(bridge, showing);
  const flooded = new AbortController();
  let length = 0;
  const outcome = await runtime.spawn({
    argv: shellCommand(runtime, command, "sh"),
    cwd: setup.places.project,
    env: {
      ...inheritedEnv({ runtime, setup }),
      PWD: setup.places.project,
      CLAUDE_CODE_SESSION_ID: payload.session_id,
      COLUMNS: String(showing.columns),
      LINES: String(showing.rows),
    },
    stdin: `${JSON.stringify(payload)}\n`,
    timeout: TIMEOUT_SECONDS * 1000,
    signal: flooded.signal,
    onOutput: (text) => (length += text.length) > LONGEST_OUTPUT && flooded.abort(),
  });
  const failure = failureOf(outcome);
  failures.set(bridge, failure);
  return { text: failure ? "" : outcome.stdout.slice(0, LONGEST_OUTPUT).toWellFormed(), padding, refreshInterval };
}
