import {
  describeHook,
  type Entry,
  EVENTS,
  foldVerdicts,
  type HookContext,
  type HookRun,
  type MatchTarget,
  type ModelQuestion,
  type Payload,
  runHooks,
  selectHooks,
  silence,
  summarizeRun,
  type Verdict,
} from "../../hooks/mod.ts";
import type { HookEvent } from "../../claude/mod.ts";
import type { Hook } from "../../setup/types.ts";
import type { ToolCall } from "../host.ts";
import { claudeAgentName, serverOf } from "../../catalogue/catalogue.ts";
import { resolveModel } from "../models.ts";
import { type Bridge, lineage, reminder, rootOf, type Session } from "../state.ts";
import { chosenMode } from "./grants.ts";

const RECENT_RUNS = 20;
/** Characters of the conversation's end that a model sees when it judges a stop. */
const CONVERSATION_LIMIT = 100_000;

/** The hooks that an event would run in a session. Finding none costs no I/O. */
export function hooksFor(bridge: Bridge, session: Session, event: HookEvent, subject: MatchTarget = {}): Hook[] {
  const active = bridge.setup.hooks.concat(
    bridge.catalogue.agents.get(session.agent)?.hooks ?? [],
    ...lineage(session).map(({ skillHooks }) => [...skillHooks]),
  );
  const hooks = selectHooks(active, event, subject);
  if (hooks.length === 0) return hooks;
  if ((session.forHook || bridge.runtime.env.CLAUDE_BRIDGE_COMPANION) && !EVENTS[event].tool) return [];
  // A hook's own agent must not set off further ones.
  return session.forHook ? hooks.filter(({ handler }) => handler.type !== "agent") : hooks;
}

/** A tool call as matchers and `if` see it. */
export function subjectOf(bridge: Bridge, call: ToolCall): MatchTarget {
  return { name: call.tool, aliases: call.aliases, satisfies: (rule) => bridge.policy.matches(rule, call) };
}

/** The payload fields that describe a tool call. */
export function callFields({ catalogue }: Bridge, { tool, input, cwd }: ToolCall): Record<string, unknown> {
  const name = serverOf(tool);
  const server = name && { mcp_server: { name, source: catalogue.servers.get(name)?.scope ?? "opencode" } };
  return { ...cwd && { cwd }, tool_name: tool, tool_input: input, ...server };
}

function spoken(entry: Entry): string {
  if (entry.type === "call") return `Tool call ${entry.name}: ${JSON.stringify(entry.input)}`;
  return `${
    { prompt: "User", text: "Assistant", result: "Tool result", summary: "Summary" }[entry.type]
  }: ${entry.text}`;
}

async function askModel(bridge: Bridge, session: Session, question: ModelQuestion): Promise<string> {
  const history = question.conversation ? await bridge.host.history(session.id) : undefined;
  const conversation = history?.map(spoken).join("\n\n").slice(-CONVERSATION_LIMIT).toWellFormed();
  return bridge.host.delegate(session.id, {
    agent: question.tools ? "explore" : undefined,
    title: "Hook",
    prompt: conversation ? `<conversation>\n${conversation}\n</conversation>\n\n${question.prompt}` : question.prompt,
    model: await resolveModel(bridge, question.model, session.model) ?? session.model,
    signal: question.signal,
    forHook: true,
  });
}

function record(bridge: Bridge, event: HookEvent, run: HookRun): void {
  // Only the shape of the verdict is kept, because its texts may be large.
  const { block, permission, halt } = run.verdict;
  const verdict = {
    ...silence(),
    block: block?.slice(0, 0),
    permission,
    halt,
    context: run.verdict.context.map(() => ""),
  };
  if (bridge.recentRuns.push({ ...run, verdict, event }) > RECENT_RUNS) bridge.recentRuns.shift();
  if (run.failure) bridge.runtime.log("warn", `${event} hook [${describeHook(run.hook)}]: ${summarizeRun(run)}`);
}

function hookContext(bridge: Bridge, session: Session, event: HookEvent): HookContext {
  const { runtime, setup, host } = bridge;
  const outlivesTurn = event === "Interrupt" || event === "SessionEnd" || !session.busy;
  return {
    runtime,
    setup,
    folder: session.folder,
    signal: outlivesTurn ? undefined : session.turn.abort.signal,
    backgroundSignal: event === "SessionEnd" ? undefined : rootOf(session).life.signal,
    onEnvFile: (file) => session.envFiles.push(file),
    askModel: (question) => askModel(bridge, session, question),
    callTool: (tool, input, signal) => host.callTool(session.id, { tool, input }, signal),
    onLater(run, wake) {
      const target = lineage(session).find(({ busy }) => busy) ?? rootOf(session);
      if (target.life.signal.aborted) return;
      record(bridge, event, run);
      target.queued.push(...run.verdict.context.map(reminder));
      if (wake === undefined) run.verdict.notices.forEach((text) => host.notify(rootOf(session).id, text));
      else if (target.busy) target.wakes.push(wake);
      else unawaited(bridge, host.wake(target.id, reminder(wake)));
    },
  };
}

/**
 * Fires an event in a session, shows the hooks' notices, and notes a request to end the turn.
 *
 * @param fields The event's own payload fields.
 * @param subject What `if` and matchers are tried on, when the event's matcher field does not say it all.
 */
export async function fire(
  bridge: Bridge,
  session: Session,
  event: HookEvent,
  fields: Record<string, unknown> = {},
  subject: MatchTarget = { name: fields[EVENTS[event].matchOn ?? ""] as string | undefined },
): Promise<Verdict> {
  const hooks = hooksFor(bridge, session, event, subject);
  if (hooks.length === 0) return silence();
  const { turn } = session;
  const root = rootOf(session);

  for (const { id, transcript } of new Set([root, session])) {
    if (!EVENTS[event].tool && event !== "PostToolBatch" && event !== "MessageDisplay") transcript.invalidate();
    try {
      await transcript.update(() => bridge.host.history(id).catch(() => []));
    } catch (error) {
      // A guard is worth more than its transcript.
      bridge.runtime.log("warn", `Could not write ${transcript.path}: ${(error as Error).message}`);
    }
  }

  const payload: Payload = {
    session_id: root.id,
    transcript_path: root.transcript.path,
    cwd: bridge.setup.places.project,
    prompt_id: root.started ? root.turn.id : undefined,
    permission_mode: root.agent === "plan" ? "plan" : chosenMode(bridge, session) ?? "default",
    model: session.model?.id,
    ...session.parent && { agent_id: session.id, agent_type: claudeAgentName(bridge.catalogue, session.agent) },
    hook_event_name: event,
    ...fields,
  };
  const runs = await runHooks(hooks, payload, hookContext(bridge, session, event));
  for (const run of runs) {
    record(bridge, event, run);
    const isSpent = run.hook.once && !run.failure && run.verdict.block === undefined;
    if (isSpent) lineage(session).forEach(({ skillHooks }) => skillHooks.delete(run.hook));
  }
  const verdict = foldVerdicts(runs.map((run) => run.verdict));

  const halts = verdict.halt !== undefined && (EVENTS[event].blocks || EVENTS[event].tool);
  if (halts) turn.halted = true;
  const notices = halts ? [...verdict.notices, verdict.halt || `A ${event} hook ended the turn.`] : verdict.notices;
  if (notices.length > 0 && !(session.busy && turn.abort.signal.aborted)) {
    bridge.host.notify(root.id, notices.join("\n"));
  }
  return verdict;
}

/** Lets work go on that nobody waits for. Its failure is logged, and an exiting OpenCode gives it a moment. */
export function unawaited(bridge: Bridge, work: Promise<unknown>): void {
  const tracked = work
    .catch((error) => bridge.runtime.log("error", String(error)))
    .finally(() => bridge.unawaited.delete(tracked));
  bridge.unawaited.add(tracked);
}
